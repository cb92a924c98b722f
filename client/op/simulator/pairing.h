/* Joins what the logs give apart: an instruction's start and end, a flag's set and wait. */
#pragma once

#include "client/op/simulator/core_run.h"

struct end_line {
    uint64_t tick;
    uint32_t group;
};

struct end_list ARRAY_OF(struct end_line);

/*
 * The executions come in the order of their start lines, with the number of a group, which is an
 * address or an id, in `end`. Those that find no end are removed and counted. `lost_ends` is how
 * many lines of the end log could not be read.
 */
void pair_instructions(struct core_run *run, const struct end_list *end_lines, size_t group_count,
                       uint64_t lost_ends);

/* The executions are in order of their ends. */
void pair_flags(struct core_run *run);
