/* One connection: its frames in, its queue out, and who it is. */
#pragma once

#include "daemon/account.h"
#include "daemon/identity.h"
#include "proto/frame.h"
#include "proto/protocol.h"

#include <sys/uio.h>

/* Decides which requests are in order. */
enum peer_phase {
    PEER_NEW = 1 << 0,
    PEER_GREETED = 1 << 1,
    PEER_ASKING = 1 << 2, /* an answer is being fetched */
    PEER_JOB = 1 << 3,
    PEER_PROBE = 1 << 4,
    PEER_TRACE = 1 << 5,
};

struct peer;

/* What a peer has become. Its functions are called from the loop, never within a peer_ call. */
struct peer_role {
    enum peer_phase phase;
    void (*closed)(void *owner);  /* the peer is freed after this */
    void (*drained)(void *owner); /* optional: queued output was written */
};

struct peer {
    struct identity identity;
    struct account *account;
    enum peer_phase phase;
    const struct peer_role *role;
    void *owner;

    int fd;
    struct event *readable;
    struct event *writable;
    struct event *deadline;
    struct frame_reader reader;
    struct evbuffer *output;
    size_t charged;
    bool closing;
    bool half_closed;
};

/* The handler owns the frame's descriptor. */
typedef void peer_handler(struct peer *peer, struct frame *frame);

/* Takes a newly accepted socket, or refuses it. */
void peer_adopt(int socket, peer_handler *handler);

/* Takes a newly accepted socket only to say why it is refused. */
void peer_turn_away(int socket, const struct error *error);

/* Called whenever the last peer has gone. */
void peer_on_none_left(void (*callback)(void));

/* The role must outlive the peer. */
void peer_take_role(struct peer *peer, const struct peer_role *role, void *owner);

/* For an owner that goes before its peer does. */
void peer_drop_role(struct peer *peer, enum peer_phase phase);

void peer_send(struct peer *peer, const Profd__Reply *reply);
void peer_send_refusal(struct peer *peer, const struct error *error);

/* Sends records as a batch, without a copy while the socket has room. */
void peer_send_batch(struct peer *peer, uint32_t process, const struct iovec pieces[2]);

size_t peer_backlog(const struct peer *peer);

/* Ends our direction, which tells a probe to stop. */
void peer_half_close(struct peer *peer);

/* Tells the peer why and closes it, on a later turn of the loop. */
void peer_expel(struct peer *peer, const struct error *error);
