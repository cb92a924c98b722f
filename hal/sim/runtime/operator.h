/* The node records that name a launch, for single operators and for graphs. */
#pragma once

#include "hal/sim/runtime/reporting.h"
#include "sim/operator.h"

bool operator_is_valid(const struct sim_operator *op);

/* A launch lies between these two. Both times are 0 if it is not reported. */
struct node_trace {
    uint64_t begin;
    uint64_t info_time;
};

struct node_trace operator_node_begins(void);
void operator_node_ends(const struct node_trace *trace, const struct sim_operator *op,
                        enum aging aging);
