/* From the clocks of the host, of CANN's components and of devices to nanoseconds since 1970. */
#pragma once

#include "client/probe/tap.h"

/* Follows the wall clock, in steps that are rare enough to leave times in order. */
void epoch_adjust(void);

/* CLOCK_MONOTONIC_RAW, at a fraction of its cost. */
int64_t epoch_raw_now(void);

uint64_t epoch_from_raw(int64_t raw_ns);

/* Finds out which clock CANN's components read, if CANN is loaded. */
void epoch_meet_components(void);

/* To CLOCK_MONOTONIC_RAW, from a component's record and from a device's. */
int64_t epoch_raw_from_component(uint64_t time);
int64_t epoch_raw_from_ticks(const struct tap_device *device, uint64_t ticks);
