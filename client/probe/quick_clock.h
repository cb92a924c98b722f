/*
 * clock_raw_ns at a fraction of its cost. Readings that follow a real one closely are extrapolated
 * from the processor's counter, and lag by no more than that real reading took.
 */
#pragma once

#include "common/clock.h"
#include "common/macros.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    QUICK_CLOCK_FRACTION_BITS = 32
};

/* One for each thread; starts zeroed. */
struct quick_clock {
    uint64_t anchor_ticks;
    int64_t anchor_ns;
    uint64_t window_ticks; /* how long the anchor serves; 0 until the counter's rate is known */
    uint64_t ns_per_tick;  /* fixed point */
    int64_t window_ns;
    int64_t latest_ns;
    uint64_t first_ticks;
    int64_t first_ns;
};

/* Whether the kernel keeps time by the counter, which then is the same on every processor. */
bool quick_clock_counter_is_steady(void);

/* Where it is, lets this library's anchors serve up to ten times as long. */
void quick_clock_trust_if_steady(void);

/* Reads the real clock and makes that reading the anchor. */
int64_t quick_clock_anchor(struct quick_clock *clock);

/* Always later than the previous reading, so that calls on a thread nest without ties. */
static inline int64_t quick_clock_ns(struct quick_clock *clock)
{
    uint64_t ticks = clock_ticks() - clock->anchor_ticks;
    int64_t ns =
        LIKELY(ticks < clock->window_ticks)
            ? clock->anchor_ns + (int64_t)(ticks * clock->ns_per_tick >> QUICK_CLOCK_FRACTION_BITS)
            : quick_clock_anchor(clock);

    clock->latest_ns = MAX_OF(ns, clock->latest_ns + 1);
    return clock->latest_ns;
}
