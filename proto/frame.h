/* Length-prefixed frames on a Unix stream socket, each with at most one descriptor. */
#pragma once

#include "common/bytes.h"
#include "common/error.h"

#include <protobuf-c/protobuf-c.h>
#include <stdint.h>

enum frame_type {
    FRAME_CONTROL = 1,  /* a Request or a Reply */
    FRAME_BATCH = 2,    /* struct frame_batch, then records */
    FRAME_DOORBELL = 3, /* empty: a ring is filling */
};

enum {
    FRAME_MAX_LENGTH = 4 << 20,
    FRAME_QUEUED_DESCRIPTORS = 4,
};

struct frame_header {
    uint32_t length; /* of what follows */
    uint16_t type;
    uint16_t descriptors;
};

struct frame_batch {
    uint32_t process;
    uint32_t reserved;
};

/* `data` lasts until the reader is next filled. The receiver owns `fd`, which may be -1. */
struct frame {
    enum frame_type type;
    const uint8_t *data;
    size_t length;
    int fd;
};

/* Zeroed, it is ready. Without `discard`, unwanted descriptors are closed in place. */
struct frame_reader {
    uint8_t *buffer;
    size_t capacity;
    size_t start;
    size_t end;
    int fds[FRAME_QUEUED_DESCRIPTORS];
    size_t fd_count;
    void (*discard)(void *context, int fd);
    void *context;
};

enum frame_result {
    FRAME_READY,
    FRAME_AGAIN,
    FRAME_CLOSED,
    FRAME_FAILED,
};

/* Takes what the socket holds, without blocking. */
enum frame_result frame_reader_fill(struct frame_reader *reader, int socket, struct error *error);

/* FRAME_AGAIN until a whole frame is there. */
enum frame_result frame_reader_next(struct frame_reader *reader, struct frame *frame,
                                    struct error *error);

/* The length of the next frame, or 0 while its header is not there. */
size_t frame_reader_announced(const struct frame_reader *reader);

bool frame_reader_has_part(const struct frame_reader *reader);
void frame_reader_release(struct frame_reader *reader);

/* A whole control frame for the caller to free, or NULL if memory ran out. */
uint8_t *frame_pack(const ProtobufCMessage *message, bool with_descriptor, size_t *size);

/* Both send it all, with `fd` unless that is -1, and raise no SIGPIPE. False with errno. */
bool frame_send(int socket, const void *frame, size_t size, int fd);
bool frame_send_message(int socket, const ProtobufCMessage *message, int fd);

/* False unless the frame is a batch. `records` borrows from it. */
bool frame_open_batch(const struct frame *frame, uint32_t *process, struct cursor *records);
