/*
 * Turns the clocks of one raw directory into nanoseconds since the epoch, in integers. Every result
 * lies in [0, TIME_LIMIT], so the difference of two never overflows, whatever the records hold.
 */
#pragma once

#include "common/clock.h"

#include <stdbool.h>
#include <stdint.h>

#define TIME_LIMIT (INT64_C(1) << 62)

/* Nanoseconds per tick, as a whole part and 64 bits of fraction. */
struct tick_rate {
    uint64_t whole;
    uint64_t fraction;
};

struct timebase {
    struct tick_rate rate;
    uint64_t anchor_ticks;    /* the directory's counter: the host's, or the device's */
    uint64_t anchor_device;   /* the device's monotonic clock at that moment */
    int64_t anchor_monotonic; /* the host's monotonic clock at that moment */
    int64_t wall_offset;      /* epoch minus host monotonic */
};

/* From a decimal number of MHz such as "49.999001". False if it is none, or 0. */
bool tick_rate_parse(const char *megahertz, struct tick_rate *rate);
struct tick_rate tick_rate_from_hertz(uint64_t hertz);

static inline int64_t time_clamp(__int128 time)
{
    return time < 0 ? 0 : time > TIME_LIMIT ? TIME_LIMIT : (int64_t)time;
}

static inline int64_t tick_rate_span(struct tick_rate rate, uint64_t ticks)
{
    unsigned __int128 wide = ticks;

    return time_clamp((__int128)(wide * rate.whole + (wide * rate.fraction >> 64)));
}

static inline int64_t timebase_from_monotonic(const struct timebase *base, __int128 monotonic)
{
    return time_clamp(monotonic + base->wall_offset);
}

/* From nanoseconds since the directory's anchor, which for a device is its start. */
static inline int64_t timebase_from_elapsed(const struct timebase *base, __int128 elapsed)
{
    return timebase_from_monotonic(base, elapsed + base->anchor_monotonic);
}

static inline int64_t timebase_from_ticks(const struct timebase *base, uint64_t ticks)
{
    return timebase_from_elapsed(base,
                                 ticks >= base->anchor_ticks
                                     ? tick_rate_span(base->rate, ticks - base->anchor_ticks)
                                     : -tick_rate_span(base->rate, base->anchor_ticks - ticks));
}

static inline int64_t timebase_from_device_monotonic(const struct timebase *base, uint64_t time)
{
    return timebase_from_elapsed(base, (__int128)time - base->anchor_device);
}
