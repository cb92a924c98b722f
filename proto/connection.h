/* A client's blocking connection to profd. Replies are the caller's, for connection_free_reply. */
#pragma once

#include "proto/frame.h"
#include "proto/protocol.h"

enum {
    CONNECTION_TIMEOUT_MS = 10000,
    CONNECTION_FOREVER = -1,
};

struct connection {
    int fd;
    struct frame_reader reader;
    Profd__Reply *greeting;
    const Profd__Welcome *welcome;
};

/* Connects and shakes hands. ERROR_NOT_FOUND means that nothing listens at `path`. */
bool connection_open(struct connection *connection, const char *path, struct error *error);

/* Harmless after a failed open, and twice. */
void connection_close(struct connection *connection);

/* `fd` is sent along unless it is -1, and stays the caller's. */
bool connection_send(struct connection *connection, const Profd__Request *request, int fd,
                     struct error *error);

/* The next frame, whose descriptor is closed. */
bool connection_next_frame(struct connection *connection, int timeout_ms, struct frame *frame,
                           struct error *error);

/* The next reply. A Refusal becomes the error, with profd's code and words. */
Profd__Reply *connection_receive(struct connection *connection, int timeout_ms,
                                 struct error *error);

/* Sends, and insists on a reply of the `expected` kind. */
Profd__Reply *connection_call(struct connection *connection, const Profd__Request *request, int fd,
                              Profd__Reply__BodyCase expected, int timeout_ms, struct error *error);

/* For callers that take frames from the reader themselves; treats a Refusal as above. */
Profd__Reply *connection_decode(const struct frame *frame, struct error *error);

void connection_free_reply(Profd__Reply *reply);
