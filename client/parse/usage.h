/*
 * What host sampling saw of one process and of the whole machine. Times are epoch nanoseconds; a
 * sample that covers a period has the time of its start. Tables are in the order recorded. A value
 * that the machine could not give is NaN.
 */
#pragma once

#include "client/parse/capture.h"

#define ALL_PROCESSORS UINT32_MAX

/* A thread's time counts for the processor that it ran on last. */
struct processor_usage {
    int64_t time;
    uint32_t processor; /* or ALL_PROCESSORS, for the mean over the machine's */
    double percent;
};

struct memory_usage {
    int64_t time;
    double resident_kib;
};

/* Bytes a second, to and from storage. */
struct disk_usage {
    int64_t time;
    double read_rate;
    double write_rate;
    double wait_percent;
};

/* Bytes a second, both ways together, of the process's network namespace. */
struct network_usage {
    int64_t time;
    double rate;
    double loopback_rate;
};

/* A system call, or a call of the thread library. */
struct os_call {
    int64_t start;
    int64_t end;
    uint32_t thread;
    string_id name;
};

/* In the order of /proc/stat. */
enum processor_state {
    STATE_USER,
    STATE_NICE,
    STATE_SYSTEM,
    STATE_IDLE,
    STATE_IO_WAIT,
    STATE_INTERRUPT,
    STATE_SOFT_INTERRUPT,
    STATE_STOLEN,
    STATE_COUNT
};

struct machine_ticks {
    int64_t time;
    double ticks[STATE_COUNT];
    double total; /* more than 0 */
};

enum memory_measure {
    MEMORY_TOTAL,
    MEMORY_FREE,
    MEMORY_BUFFERS,
    MEMORY_CACHED,
    MEMORY_SHARED,
    MEMORY_COMMIT_LIMIT,
    MEMORY_COMMITTED,
    MEMORY_HUGE_PAGES, /* this and the next count pages, the others KiB */
    MEMORY_HUGE_PAGES_FREE,
    MEMORY_MEASURES
};

struct machine_memory {
    int64_t time;
    double values[MEMORY_MEASURES];
};

enum process_measure {
    PROCESS_TICKS = 0, /* of a period: its own, and those of all processors */
    PROCESS_MACHINE_TICKS = 1,
    PROCESS_SIZE = 0, /* in pages of 4 KiB */
    PROCESS_RESIDENT = 1,
    PROCESS_SHARED = 2,
    PROCESS_MEASURES = 3,
};

struct process_sample {
    int64_t time;
    uint32_t pid;
    string_id name;
    float values[PROCESS_MEASURES];
};

struct process_samples ARRAY_OF(struct process_sample);

/* Empty when all zeros. */
struct usage {
    double processors; /* this and the next two are the machine's */
    double memory_kib;
    double link_rate;

    struct ARRAY_OF(struct processor_usage) cpu;
    struct ARRAY_OF(struct memory_usage) memory;
    struct ARRAY_OF(struct disk_usage) disk;
    struct ARRAY_OF(struct network_usage) network;
    struct ARRAY_OF(struct os_call) calls; /* by start */

    struct ARRAY_OF(struct machine_ticks) machine_cpu;
    struct ARRAY_OF(struct machine_memory) machine_memory;
    struct process_samples process_cpu;
    struct process_samples process_memory;
};

/* Adds to the capture's strings and findings. */
void usage_parse(struct usage *usage, struct capture *capture);
/* Drops what lies wholly outside `kept`. */
void usage_restrict(struct usage *usage, struct interval kept);
void usage_free(struct usage *usage);

static inline double usage_percent(double part, double whole)
{
    return PERCENT * part / whole;
}

static inline double usage_busy_percent(const struct machine_ticks *period)
{
    return usage_percent(period->total - period->ticks[STATE_IDLE] - period->ticks[STATE_IO_WAIT],
                         period->total);
}
