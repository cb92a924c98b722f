/* Records of tasks and cores as they lie in memory, for the decoders and the software device. */
#pragma once

#include "common/macros.h"

#include <stdint.h>

/* The function, in the low bits of a STARS or V6 record's first word. */
enum {
    FUNCTION_TASK_START = 0,
    FUNCTION_TASK_END = 1,
    FUNCTION_FIRST_OTHER = 22, /* fusion tasks, then samples */
    FUNCTION_LAST_OTHER = 29,
    FUNCTION_SUB_TASK_START = 34,
    FUNCTION_SUB_TASK_END = 35,
    FUNCTION_BLOCK_START = 36,
    FUNCTION_BLOCK_END = 37,
    FUNCTION_CONTEXT_PMU = 40,
    FUNCTION_BLOCK_PMU = 41,
    FUNCTION_V6_TASK_PMU = 42,
};

enum {
    SQE_AI_CORE = 0,
    SQE_AI_CPU = 1,
    SQE_V6_VECTOR = 1,
    SQE_VECTOR = 2,
    SQE_PLACE_HOLDER = 3,
    SQE_EVENT_RECORD = 4,
    SQE_EVENT_WAIT = 5,
    SQE_V6_AI_CPU = 5,
    SQE_NOTIFY_RECORD = 6,
    SQE_NOTIFY_WAIT = 7,
    SQE_HWTS_SDMA = 9,
    SQE_SDMA = 11,
    SUB_TASK_CUBE = 0,
    SUB_TASK_VECTOR = 1,
    SUB_TASK_MIX_CUBE = 6,
    SUB_TASK_MIX_VECTOR = 7,
    FFTS_CUBE_ONLY = 0,
    FFTS_VECTOR_ONLY = 1,
    FFTS_PLUS = 4,
};

struct PACKED stars_head {
    uint16_t function : 6;
    uint16_t counter : 4;
    uint16_t sqe_type : 6;
    uint16_t magic;
    uint16_t stream; /* on V6 these two are the task id */
    uint16_t task;
};

/* A V6 record ends with these fields. */
struct PACKED stars_log {
    struct stars_head head;
    uint64_t ticks;
    uint8_t sub_task_type;
    uint8_t reserved;
    uint16_t context;
    uint16_t ffts_type;
    uint16_t thread;
};

struct PACKED stars_pmu {
    struct stars_head head;
    uint64_t reserved;
    uint16_t sub_task_type : 8;
    uint16_t : 2;
    uint16_t overflowed : 1;
    uint16_t : 5;
    uint16_t context;
    uint16_t on_vector_core : 1;
    uint16_t core : 7;
    uint16_t : 5;
    uint16_t ffts_type : 3;
    uint8_t gap[6];
    uint16_t sub_block;
    uint16_t block;
    uint64_t cycles;
    uint64_t unused;
    uint64_t counters[8];
    uint64_t start;
    uint64_t end;
};

struct PACKED v6_pmu {
    struct stars_head head;
    uint64_t cycles;
    uint8_t context_type;
    uint8_t leads : 1;
    uint8_t mixed : 1;
    uint8_t overflowed : 1;
    uint8_t : 5;
    uint16_t reserved;
    uint8_t on_vector_core : 1;
    uint8_t : 7;
    uint8_t core;
    uint8_t gap[2];
    uint16_t sub_block;
    uint16_t block;
    uint32_t spare;
    uint64_t counters[10];
    uint64_t start;
    uint64_t end;
};

struct PACKED hwts_log {
    uint8_t kind : 3; /* 0 start, 1 end */
    uint8_t : 1;
    uint8_t counter : 4;
    uint8_t sqe_type;
    uint16_t magic;
    uint16_t reserved;
    uint16_t task;
    uint64_t ticks;
    uint32_t stream;
};

struct PACKED hwts_pmu {
    uint8_t head[6];
    uint16_t task;
    uint64_t reserved;
    uint64_t cycles;
    uint64_t unused;
    uint64_t counters[8];
    uint32_t stream;
};

/* Follows a mode word and the counters. */
struct PACKED core_sample_tail {
    uint64_t cycles;
    uint64_t time;
    uint8_t counter_count;
    uint8_t core;
    uint8_t reserved[6];
};

struct PACKED ts_track {
    uint8_t mode;
    uint8_t tag;
    uint16_t size;
    uint32_t reserved;
    uint64_t ticks;
    union {
        struct PACKED {
            uint64_t index;
            uint64_t model;
            union {
                struct PACKED {
                    uint16_t stream, task, point;
                } narrow;
                struct PACKED {
                    uint16_t point, stream;
                    uint32_t task;
                } v6;
            };
        } step;
        struct PACKED {
            uint16_t stream, task, type;
            uint8_t state;
        } task_state;
        struct PACKED {
            uint16_t stream, number, type, task;
        } flip;
        struct PACKED {
            uint16_t stream, task;
            uint32_t value;
        } block_dim;
    };
};
