/* What an instruction's name says about it. The 310P has the lower-case names. */
#pragma once

#include <stdbool.h>

enum opcode_role {
    ROLE_PLAIN,
    ROLE_SET_FLAG,
    ROLE_WAIT_FLAG,
    ROLE_BARRIER,
    ROLE_PIPE_NOP,
    ROLE_SET_MASK,

    /* Scalar instructions, by the registers that they write. */
    ROLE_WRITES_FIRST,
    ROLE_WRITES_SECOND,
    ROLE_WRITES_TWO,
    ROLE_WRITES_FOUR,

    /* Data moves, by how their size is given. */
    ROLE_MOVE_BURSTS,
    ROLE_MOVE_BYTES,
    ROLE_MOVE_FRACTALS,
    ROLE_MOVE_IMAGE,
    ROLE_MOVE_SPARSE_MASK,
    ROLE_MOVE_MATRIX,
    ROLE_MOVE_RESULT,

    /* Vector instructions, by how their strides and repeats are given. */
    ROLE_VECTOR_UNARY,
    ROLE_VECTOR_BINARY,
    ROLE_VECTOR_REDUCE,
    ROLE_VECTOR_SORT,
    ROLE_VECTOR_ONCE,
    ROLE_VECTOR_OTHER,
};

enum opcode_role opcode_role(const char *name);

static inline bool opcode_is_310p(const char *name)
{
    return name[0] >= 'a' && name[0] <= 'z';
}

static inline bool role_is_flag(enum opcode_role role)
{
    return role == ROLE_SET_FLAG || role == ROLE_WAIT_FLAG;
}

/* Whether it waits for a flag, of its own core or another. */
bool opcode_waits(const char *name);

/* Whether it waits or signals, and does no work. */
bool opcode_synchronises(const char *name);
