/*
 * Correlation ids. Each interposed call takes one, and so does each launch that no such call has
 * one ready for. A record carries the latest id of its thread.
 */
#pragma once

#include "client/mspti/buffers.h"

struct correlation {
    uint64_t latest;
    bool unclaimed; /* it is the present call's, and no launch has used it */
    bool in_call;
};

extern PER_THREAD struct correlation correlation_current;

/* A new id, with the records that tie the thread's external ids to it. */
uint64_t correlation_take_id(void);

/* Gives the call its id. `outer` is for correlation_end_call. */
static inline uint64_t correlation_begin_call(struct correlation *outer)
{
    *outer = correlation_current;
    uint64_t id = correlation_take_id();
    correlation_current = (struct correlation){id, .unclaimed = true, .in_call = true};
    return id;
}

/*
 * An operator reports itself after the launch inside it has returned, so the last id stays. The
 * calls of a buffer callback, which may come in between, leave none.
 */
static inline void correlation_end_call(const struct correlation *outer)
{
    if (UNLIKELY(outer->in_call || buffers_in_callback))
        correlation_current = *outer;
    else
        correlation_current.unclaimed = correlation_current.in_call = false;
}

static inline uint64_t correlation_for_launch(void)
{
    if (!correlation_current.unclaimed)
        correlation_current.latest = correlation_take_id();
    correlation_current.unclaimed = false;
    return correlation_current.latest;
}
