/* The ranges that a kernel marks with TRACE_START and TRACE_STOP, from the lines of its end log. */
#pragma once

#include "client/op/simulator/core_run.h"

enum {
    MARK_COUNT = 10
};

/* All zeros is the start. */
struct marks {
    struct ARRAY_OF(struct execution) ranges;
    struct mark_state {
        unsigned depth;
        size_t range;
        bool nested;
    } states[MARK_COUNT];
    /* The pipes' no-ops that follow a mark say when all pipes have reached it. */
    enum {
        MARK_SETTLED,
        MARK_START_MOVES,
        MARK_END_MOVES
    } moving;
    size_t moving_range;
};

/* Whether an instruction with this detail writes a register that carries marks. */
bool marks_register_in(const char *detail);

/* The number of the mark that such a detail opens or closes, or -1. */
int marks_number_in(const char *detail, bool *opens);

/* `line` has the site, the detail and, in `end`, the tick. */
void marks_take(struct marks *marks, struct execution line, int number, bool opens,
                struct log_damage *damage);

/* For each other line, while `moving` is not MARK_SETTLED. */
void marks_follow(struct marks *marks, uint64_t tick, bool is_pipe_nop);

/* Adds the whole ranges to the executions, and frees. */
void marks_finish(struct marks *marks, struct core_run *run);
