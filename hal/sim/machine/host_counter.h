/* The host's cycle counter, which CANN uses for host times when the profiler asks for ticks. */
#pragma once

#include "common/clock.h"

static inline uint64_t host_counter_read(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;

    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return (uint64_t)clock_raw_ns();
#endif
}
