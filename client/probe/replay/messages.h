/*
 * Between the replay library and the `msprof op` that preloaded it, which are always of one build.
 * A process has a connection for each device. msprof chooses the launches and writes the files.
 */
#pragma once

#include "proto/protocol.h"

#include <limits.h>
#include <stdbool.h>

#define REPLAY_SOCKET_VARIABLE "MSPROF_OP_SOCKET"
/* Set with --mstx=on: the messages of the ranges that count, joined by |, or empty for all. */
#define REPLAY_RANGES_VARIABLE "MSPROF_OP_RANGES"

enum replay_method {
    REPLAY_KERNEL,
    REPLAY_APPLICATION, /* each run of the application takes one step */
    REPLAY_RANGE,
    REPLAY_SIMULATE, /* a chosen kernel runs once and alone; there is no driver and no lease */
};

struct replay_terms {
    enum replay_method method;
    uint32_t metrics; /* of enum op_metric */
    uint32_t warm_up;
    uint32_t step; /* for REPLAY_APPLICATION */
    char job_socket[PATH_MAX];
    char job_token[PROTOCOL_TOKEN_LENGTH + 1];
};

/* Text or data follows a request in the same frame. */
enum replay_request_kind {
    REPLAY_HELLO,    /* answered with the terms */
    REPLAY_LAUNCH,   /* the kernel's name; answered with a ticket if it is chosen */
    REPLAY_CLAIM,    /* answered once no other process measures on the device */
    REPLAY_GO_ON,    /* answered with no after Ctrl+C */
    REPLAY_FILE,     /* a piece of a file of the ticket's dump; not answered */
    REPLAY_DONE,     /* ends the ticket and the claim */
    REPLAY_WARNING,  /* not answered */
    REPLAY_FAILURE,  /* not answered; it decides the exit status */
    REPLAY_LEFT_OUT, /* the device cannot be measured; answered, so no other rank starts alone */
};

enum {
    REPLAY_MAX_NAME = 64 << 10,
    REPLAY_MAX_PIECE = 1 << 20,
};

struct replay_request {
    enum replay_request_kind kind;
    uint32_t ticket;
    union {
        uint32_t device; /* the driver's number, as the process sees it */
        struct {
            uint32_t blocks;
            bool in_range;
            bool communicates;
        } launch;
        struct {
            char name[NAME_MAX + 1];
            bool continues;
            bool is_measurement; /* a dump without any is not kept */
        } file;
        uint32_t step_count; /* of a whole measurement */
        uint32_t error_code;
    };
};

struct replay_answer {
    bool yes;
    bool finished; /* no later launch on this device can be chosen */
    bool quit;     /* --kill */
    uint32_t ticket;
    union {
        struct replay_terms terms;
        char dump[PATH_MAX]; /* the ticket's directory */
    };
};
