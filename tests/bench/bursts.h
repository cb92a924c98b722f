/* The same timing loop for our ring and for LTTng's. */
#pragma once

#include "common/clock.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    BURST_RECORDS = 20000
};

/* Prints each burst's nanoseconds a record. The pause lets the reader empty the buffers. */
static inline void time_bursts(void (*record)(void), uint64_t bursts)
{
    for (uint64_t burst = 0; burst < bursts; burst++) {
        int64_t began = clock_read(CLOCK_THREAD_CPUTIME_ID);

        for (int i = 0; i < BURST_RECORDS; i++)
            record();
        printf("burst %.2f\n",
               (double)(clock_read(CLOCK_THREAD_CPUTIME_ID) - began) / BURST_RECORDS);
        clock_sleep_ns(10 * NS_PER_MS);
    }
}
