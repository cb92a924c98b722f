#include "client/op/pipes.h"

const struct pipe_row pipe_rows[PIPE_COUNT] = {
    [PIPE_SCALAR] = {"SCALAR", "startup", 10, 1, {0}},
    [PIPE_SCALAR_LOAD_STORE] = {"SCALARLDST", "startup", 20, 10, {0}},
    [PIPE_VECTOR] = {"VECTOR", "cq_build_failed", 30, 7, {"VEC", "VEC0", "VECTOR0"}},
    [PIPE_CUBE] = {"CUBE", "background_memory_dump", 40, 4, {0}},
    [PIPE_MTE1] = {"MTE1", "thread_state_running", 50, 3, {0}},
    [PIPE_MTE2] = {"MTE2", "thread_state_iowait", 60, 6, {0}},
    [PIPE_MTE3] = {"MTE3", "rail_response", 70, 8, {0}},
    [PIPE_FIXP] = {"FIXP", "thread_state_unknown", 80, 5, {"FIX_PIPE"}},
    [PIPE_FLOW_CONTROL] = {"FLOWCTRL", "cq_build_passed", 90, 2, {"FC"}},
    [PIPE_ALL] = {"ALL", "good", 100, 11, {0}},
    [PIPE_CACHE_MISS] = {"CACHEMISS", "thread_state_runnable", 110, 9, {0}},
    [PIPE_USER_MARK] = {"USERMARK", "rail_load", 120, 12, {0}},
    [PIPE_EVENT] = {"EVENT", "rail_animation", 0, 13, {"ISSUE"}},
    [PIPE_RVEC_EXECUTE] = {"RVECEX", "thread_state_running", 130, 18, {0}},
    [PIPE_RVEC_LOOP] = {"RVECLP", "thread_state_iowait", 140, 19, {0}},
    [PIPE_RVEC_STORE] = {"RVECST", "thread_state_runnable", 150, 20, {0}},
    [PIPE_RVEC_LOAD] = {"RVECLD", "startup", 160, 21, {0}},
    [PIPE_PUSH_QUEUE] = {"PUSHQ", "thread_state_unknown", 170, 22, {0}},
    [PIPE_RVEC_SCALAR] = {"RVECSU", "yellow", 180, 23, {0}},
};

enum pipe pipe_of(struct string word, const char *instruction)
{
    for (enum pipe pipe = 0; pipe < PIPE_COUNT; pipe++) {
        const struct pipe_row *row = &pipe_rows[pipe];
        bool named = string_is(word, row->name);

        for (size_t i = 0; i < COUNT_OF(row->aliases); i++)
            named |= row->aliases[i] && string_is(word, row->aliases[i]);
        /* These rows are of our making, and no instruction runs on them. */
        if (named && pipe != PIPE_CACHE_MISS && pipe != PIPE_USER_MARK &&
            pipe != PIPE_SCALAR_LOAD_STORE)
            return pipe;
    }
    return strstr(instruction, "scalar_ld") || strstr(instruction, "scalar_st") ? PIPE_SCALAR
                                                                                : PIPE_ALL;
}
