/*
 * Correlation ids. Each interposed call takes one, and so does each launch that no such call has
 * one ready for. A record carries the latest id of its thread.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct correlation {
    uint64_t latest;
    bool unclaimed; /* it is the present call's, and no launch has used it */
    bool in_call;
};

/* Gives the call its id. `outer` is for correlation_end_call. */
uint64_t correlation_begin_call(struct correlation *outer);
void correlation_end_call(const struct correlation *outer);

uint64_t correlation_for_launch(void);
uint64_t correlation_latest(void);
