/* The rows of a core's pipeline chart. */
#pragma once

#include "client/base/pool.h"

enum pipe {
    PIPE_SCALAR,
    PIPE_SCALAR_LOAD_STORE, /* in a core's own trace only */
    PIPE_VECTOR,
    PIPE_CUBE,
    PIPE_MTE1,
    PIPE_MTE2,
    PIPE_MTE3,
    PIPE_FIXP,
    PIPE_FLOW_CONTROL,
    PIPE_ALL,
    PIPE_CACHE_MISS,
    PIPE_USER_MARK,
    PIPE_EVENT,
    PIPE_RVEC_EXECUTE,
    PIPE_RVEC_LOOP,
    PIPE_RVEC_STORE,
    PIPE_RVEC_LOAD,
    PIPE_PUSH_QUEUE,
    PIPE_RVEC_SCALAR,
    PIPE_COUNT,
};

struct pipe_row {
    const char *name;
    const char *colour;
    unsigned process;    /* in a core's own trace */
    unsigned sort_index; /* in the merged trace */
    const char *aliases[3];
};

extern const struct pipe_row pipe_rows[PIPE_COUNT];

/* The pipe of an instruction, from the log's word for it and the instruction's name. */
enum pipe pipe_of(struct string word, const char *instruction);
