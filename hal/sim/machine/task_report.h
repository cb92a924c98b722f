/*
 * What a device knows about a finished task. The process that ran the task writes it to its lane;
 * each process that holds a channel turns it into the records that the channel was set up for.
 */
#pragma once

#include "common/ascend/host_records.h"

#include <stdbool.h>
#include <stdint.h>

/* The quantities that the model derives from a kernel's instructions. */
enum activity {
    ACTIVITY_NONE,
    ACTIVITY_TOTAL_CYCLES,
    ACTIVITY_INSTRUCTIONS,
    ACTIVITY_ICACHE_MISSES,
    ACTIVITY_SCALAR_CYCLES,
    ACTIVITY_VECTOR_CYCLES,
    ACTIVITY_CUBE_CYCLES,
    ACTIVITY_MTE1_CYCLES,
    ACTIVITY_MTE2_CYCLES,
    ACTIVITY_MTE3_CYCLES,
    ACTIVITY_FIXPIPE_CYCLES,
    ACTIVITY_VECTOR_REPEATS,
    ACTIVITY_CUBE_FRACTALS,
    ACTIVITY_GM_TO_UB_BYTES,
    ACTIVITY_UB_TO_GM_BYTES,
    ACTIVITY_GM_TO_L1_BYTES,
    ACTIVITY_L1_TO_L0A_BYTES,
    ACTIVITY_L1_TO_L0B_BYTES,
    ACTIVITY_L0C_TO_GM_BYTES,
    ACTIVITY_VECTOR_READ_BYTES,
    ACTIVITY_VECTOR_WRITE_BYTES,
    ACTIVITY_COUNT
};

enum report_kind {
    REPORT_LOST,
    REPORT_TASK,
    REPORT_BLOCK, /* one block of the kernel task whose report follows */
};

/* The part of a device that a task occupies. */
enum device_unit {
    UNIT_NONE,
    UNIT_CUBE,
    UNIT_VECTOR,
    UNIT_AI_CPU,
    UNIT_COPY,
    UNIT_COUNT
};

struct task_report {
    uint64_t number;
    uint64_t process;  /* a random token: pids mean nothing across namespaces */
    uint64_t start_ns; /* host CLOCK_MONOTONIC_RAW */
    uint64_t end_ns;
    uint8_t kind;
    uint8_t unit;
    uint8_t core;
    uint8_t type; /* enum host_task_type */
    uint16_t stream;
    uint16_t task;
    uint16_t flip;
    uint16_t block;
    uint32_t reserved;
    uint64_t activity[ACTIVITY_COUNT];
    uint64_t seal;
};

/* A flip is a task to the runtime, but it appears in the TS track and not in the task log. */
static inline bool report_is_logged_task(const struct task_report *report)
{
    return report->kind == REPORT_TASK && report->type != HOST_TASK_FLIP;
}
