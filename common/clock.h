/* Clocks, in integer nanoseconds. */
#pragma once

#include <stdint.h>
#include <time.h>

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)
#define US_PER_MS 1000
#define US_PER_S INT64_C(1000000)
#define MS_PER_S 1000

static inline int64_t clock_read(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

/* The clock of every host record that we collect. */
static inline int64_t clock_raw_ns(void)
{
    return clock_read(CLOCK_MONOTONIC_RAW);
}

/* For timeouts. */
static inline int64_t clock_monotonic_ns(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

static inline int64_t clock_wall_ns(void)
{
    return clock_read(CLOCK_REALTIME);
}

/* The processor's own counter, in ticks of a rate that differs by machine. */
static inline uint64_t clock_ticks(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    uint64_t ticks;

    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#endif
}

static inline struct timespec clock_timespec(int64_t ns)
{
    return (struct timespec){.tv_sec = ns / NS_PER_S, .tv_nsec = ns % NS_PER_S};
}

enum {
    CLOCK_DATE_SIZE = sizeof("YYYY-MM-DD hh:mm:ss"),
    CLOCK_STAMP_SIZE = sizeof("YYYYMMDDhhmmss"),
};

/* Local time, from seconds since the epoch. */
static inline void clock_format_date(time_t seconds, char text[CLOCK_DATE_SIZE])
{
    struct tm local;

    if (!localtime_r(&seconds, &local) || !strftime(text, CLOCK_DATE_SIZE, "%F %T", &local))
        text[0] = '\0';
}

/* The same in digits alone, for a file's name. */
static inline void clock_format_stamp(time_t seconds, char text[CLOCK_STAMP_SIZE])
{
    struct tm local;

    if (!localtime_r(&seconds, &local) || !strftime(text, CLOCK_STAMP_SIZE, "%Y%m%d%H%M%S", &local))
        text[0] = '\0';
}

/* A signal may cut it short. */
static inline void clock_sleep_ns(int64_t ns)
{
    struct timespec span = clock_timespec(ns);

    nanosleep(&span, NULL);
}
