/* The messages, and the names that both ends must agree on. */
#pragma once

#include "proto/profd.pb-c.h"

#include <stdint.h>

#define PROTOCOL_DEFAULT_SOCKET "/run/profd/profd.sock"

/* How msprof tells the probe which job to join. */
#define PROTOCOL_SOCKET_VARIABLE "MSPROF_JOB_SOCKET"
#define PROTOCOL_TOKEN_VARIABLE "MSPROF_JOB_TOKEN"
/* Where to stand by if there is no token yet, and where to say that joining failed. */
#define PROTOCOL_GATE_VARIABLE "MSPROF_GATE"
/* The folder that holds the Python import hook; not set under --framework=off. */
#define PROTOCOL_PYTHON_HOOK_VARIABLE "MSPROF_PYTHON_HOOK"

/* How a probe starts an msprof for a job of the application's own. */
#define PROTOCOL_SERVE_ARGUMENT "--serve-probe"

/* How a refusal by profd, or by the lock on a result directory, ends. */
#define PROTOCOL_RANK_ADVICE                                                                       \
    " To give each rank its own directory, put %q{VAR}, %h or %p in the output path."
#define PROTOCOL_WAIT_ADVICE " Add --wait to queue."

enum {
    PROTOCOL_VERSION = 1,
    PROTOCOL_FEATURE_LEASE = 1 << 0,
    PROTOCOL_FEATURES = PROTOCOL_FEATURE_LEASE,
    PROTOCOL_TOKEN_LENGTH = 32,
    PROTOCOL_SIM_MACHINE_FD = 4, /* where VARIABLE_SIM_MACHINE_FD is set */
    PROTOCOL_MAX_TEXT = 2048,    /* longer commands, paths and notices are cut */
};

static inline uint64_t device_bit(uint32_t device)
{
    return UINT64_C(1) << device;
}

/* Removes the lowest device from a set that is not empty, and returns it. */
static inline uint32_t device_take(uint64_t *devices)
{
    uint32_t device = (uint32_t)__builtin_ctzll(*devices);

    *devices &= *devices - 1;
    return device;
}

/* A Request or Reply on the stack around `value`: PROTOCOL_REQUEST(JOIN, join, &join) */
#define PROTOCOL_REQUEST(NAME, name, value)                                                        \
    (&(Profd__Request){.base = PROTOBUF_C_MESSAGE_INIT(&profd__request__descriptor),               \
                       .body_case = PROFD__REQUEST__BODY_##NAME,                                   \
                       .name = (value)})
#define PROTOCOL_REPLY(NAME, name, value)                                                          \
    (&(Profd__Reply){.base = PROTOBUF_C_MESSAGE_INIT(&profd__reply__descriptor),                   \
                     .body_case = PROFD__REPLY__BODY_##NAME,                                       \
                     .name = (value)})
#define PROTOCOL_EMPTY (&(Profd__Empty)PROFD__EMPTY__INIT)
