/* From the clocks of the host, of CANN's components and of devices to nanoseconds since 1970. */
#pragma once

#include "client/probe/quick_clock.h"
#include "client/probe/tap.h"

#include <stdatomic.h>

extern _Atomic int64_t epoch_offset_ns;
extern PER_THREAD struct quick_clock epoch_clock;

/* Follows the wall clock, in steps that are rare enough to leave times in order. */
void epoch_adjust(void);

/* CLOCK_MONOTONIC_RAW, at a fraction of its cost. */
static inline int64_t epoch_raw_now(void)
{
    return quick_clock_ns(&epoch_clock);
}

static inline uint64_t epoch_from_raw(int64_t raw_ns)
{
    return (uint64_t)(raw_ns + atomic_load_explicit(&epoch_offset_ns, memory_order_relaxed));
}

/* Finds out which clock CANN's components read, if CANN is loaded. */
void epoch_meet_components(void);

/* To CLOCK_MONOTONIC_RAW, from a component's record and from a device's. */
int64_t epoch_raw_from_component(uint64_t time);
int64_t epoch_raw_from_ticks(const struct tap_device *device, uint64_t ticks);
