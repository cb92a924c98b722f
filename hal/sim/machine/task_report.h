/*
 * What a device knows about a finished task. The process that ran the task writes it to its lane;
 * each process that holds a channel turns it into the records that the channel was set up for.
 */
#pragma once

#include "common/ascend/host_records.h"
#include "common/ascend/metrics.h"

#include <stdbool.h>
#include <stdint.h>

/* The quantities that the model derives from a task's instructions or bytes. */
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
    ACTIVITY_SCALAR_WAIT_CYCLES,
    ACTIVITY_VECTOR_WAIT_CYCLES,
    ACTIVITY_CUBE_WAIT_CYCLES,
    ACTIVITY_MTE1_WAIT_CYCLES,
    ACTIVITY_MTE2_WAIT_CYCLES,
    ACTIVITY_MTE3_WAIT_CYCLES,
    ACTIVITY_CROSS_CORE_WAIT_CYCLES,
    ACTIVITY_VECTOR_STALL_CYCLES, /* the scalar pipe could not issue, since this queue was full */
    ACTIVITY_CUBE_STALL_CYCLES,
    ACTIVITY_MTE1_STALL_CYCLES,
    ACTIVITY_MTE2_STALL_CYCLES,
    ACTIVITY_MTE3_STALL_CYCLES,
    ACTIVITY_MTE1_INSTRUCTIONS,
    ACTIVITY_MTE2_INSTRUCTIONS,
    ACTIVITY_MTE3_INSTRUCTIONS,
    ACTIVITY_FIXPIPE_INSTRUCTIONS,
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
    ACTIVITY_GROUP_CONFLICTS,
    ACTIVITY_BANK_CONFLICTS,
    ACTIVITY_FIRST_BEYOND_CORES,
    ACTIVITY_CACHE_READ_HITS = ACTIVITY_FIRST_BEYOND_CORES,
    ACTIVITY_CACHE_READ_HIT_BYTES,
    ACTIVITY_CACHE_READ_MISSES,
    ACTIVITY_CACHE_WRITE_HITS,
    ACTIVITY_CACHE_WRITE_MISSES,
    ACTIVITY_CACHE_VICTIMS,
    ACTIVITY_MEMORY_READ_BYTES, /* HBM or DDR, behind the cache */
    ACTIVITY_MEMORY_WRITE_BYTES,
    ACTIVITY_FROM_HOST_BYTES,
    ACTIVITY_TO_HOST_BYTES,
    ACTIVITY_HCCS_BYTES, /* received, and as many sent */
    ACTIVITY_ROCE_BYTES,
    ACTIVITY_COUNT
};

enum report_kind {
    REPORT_LOST,
    REPORT_TASK,
    REPORT_BLOCK,   /* one block of the kernel task whose report follows */
    REPORT_TRAFFIC, /* a synchronous copy, which is no task: only samplers see it */
    REPORT_RANGE,   /* what a block did between its kernel's metrics start and stop */
    REPORT_TURN,    /* one all-reduce that the AI CPU served for a kernel */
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

/* What the runtime asks the device to record about a task, besides its time. */
enum report_detail {
    DETAIL_CACHE = 0x1,
    DETAIL_AI_CPU = 0x2,
    DETAIL_HAS_RANGE = 0x4, /* on a block: a REPORT_RANGE follows */
    DETAIL_SERVED = 0x8,    /* on a task: the AI CPU made it for a kernel, not the host */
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
    uint16_t flip;  /* on V6 chips, the upper half of the task id */
    uint16_t block; /* its index; in a task's report, how many there were */
    uint16_t details;
    union {
        struct {
            uint16_t point;
            uint64_t index;
            uint64_t model;
        }; /* a trace task's */
        uint16_t sub_block;
        struct {
            uint16_t turn;
            uint16_t turns;
            uint8_t rank;
            uint8_t peer;
            uint8_t ranks;
            uint64_t bytes;
        } served;
    };
    uint64_t activity[ACTIVITY_COUNT];
    uint64_t seal;
};

static inline bool report_is_of_block(const struct task_report *report)
{
    return report->kind == REPORT_BLOCK || report->kind == REPORT_RANGE;
}

/* A flip is a task to the runtime, but it appears in the TS track and not in the task log. */
static inline bool report_is_logged_task(const struct task_report *report)
{
    return report->kind == REPORT_TASK && report->type != HOST_TASK_FLIP;
}

static inline bool report_ran_on_cores(const struct task_report *report)
{
    return report->unit == UNIT_CUBE || report->unit == UNIT_VECTOR;
}

static inline enum core_kind report_core_kind(const struct task_report *report)
{
    return report->unit == UNIT_VECTOR ? CORE_VECTOR : CORE_CUBE;
}
