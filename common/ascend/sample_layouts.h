/* What a device's samplers write, and its reports of AI CPU phases and L2 cache counts. */
#pragma once

#include "common/ascend/host_records.h"

enum {
    HBM_BYTES_PER_EVENT = 32,
    DDR_BYTES_PER_EVENT_HWTS = 32,
    DDR_BYTES_PER_EVENT = 16,
    LLC_BYTES_PER_EVENT = 4096,
    LEVEL_STEPS_PER_RECORD = 55,
    CACHE_COUNTERS = 8,
};

/* hbm.data and llc.data. A time in microseconds counts from the start of the device's capture. */
struct PACKED unit_count_record {
    uint64_t time_us;
    uint64_t count;
    uint32_t event;
    uint32_t unit;
};

struct PACKED ddr_record {
    uint32_t time_us;
    uint32_t count;
    uint32_t event;
    uint32_t controller;
    uint32_t master;
};

/* In bytes a microsecond; the latency in nanoseconds. */
struct PACKED pcie_record {
    uint64_t device_ns;
    uint32_t device;
    struct PACKED pcie_figures {
        uint32_t min, max, average;
    } tx_posted, tx_non_posted, tx_completion, tx_latency, rx_posted, rx_non_posted, rx_completion;
};

struct PACKED memory_record {
    uint32_t time_us;
    uint32_t whole_device;
    uint64_t new_time_us; /* in captures of version 2.0 */
    uint64_t ddr;
    uint64_t hbm;
};

struct PACKED module_record {
    uint32_t module;
    uint32_t reserved;
    uint64_t host_ticks;
    uint64_t bytes;
};

/* Steps of the core clock or of a voltage. */
struct PACKED level_record {
    uint32_t count;
    uint32_t kind;
    struct PACKED {
        uint64_t ticks;
        uint32_t value;
        uint32_t reserved;
    } steps[LEVEL_STEPS_PER_RECORD];
};

struct PACKED cache_record {
    uint16_t task_type;
    uint16_t stream;
    uint16_t task;
    uint16_t reserved;
    uint64_t counters[CACHE_COUNTERS];
};

struct PACKED kernel_phases {
    uint64_t start_us;
    uint64_t start_ticks;
    uint64_t compute_us;
    uint64_t copy_us;
    uint64_t copied_us;
    uint64_t end_us;
    uint64_t end_ticks;
    uint32_t thread;
    uint32_t device;
    uint64_t submit_ticks;
    uint64_t schedule_ticks;
    uint64_t before_ticks;
    uint64_t after_ticks;
    uint32_t kernel_type;
    uint32_t dispatch_us;
};

enum ai_cpu_type {
    AI_CPU_KERNEL = 0,
    AI_CPU_QUEUE = 1,
    AI_CPU_GET_NEXT = 3,
    AI_CPU_LAST_KNOWN = 13,
};

/* Padded to HOST_ADDITIONAL_SIZE. */
struct PACKED ai_cpu_record {
    struct host_info info;
    union PACKED {
        struct PACKED {
            uint16_t stream;
            uint16_t task;
            uint32_t reserved;
            struct kernel_phases phases;
        } kernel;
        struct PACKED {
            char action[16];
            char source[64];
            uint64_t index;
            uint64_t size;
        } queue;
        struct PACKED {
            uint64_t kind;
            uint64_t size;
            uint64_t start_us;
            uint64_t end_us;
        } get_next;
    };
};

enum {
    OLD_AI_CPU_SIZE = 128,
    OLD_AI_CPU_TAG = 60,
};

/* What older drivers write for a kernel, padded to OLD_AI_CPU_SIZE. */
struct PACKED old_ai_cpu_record {
    uint16_t magic;
    uint16_t tag;
    uint16_t stream;
    uint16_t task;
    struct kernel_phases phases;
};

/* task_memory_info, which the host reports. */
struct PACKED allocation_record {
    struct host_info info;
    uint64_t address;
    int64_t change;
    uint64_t name;
    uint64_t total_allocated;
    uint64_t total_reserved;
    uint32_t device;
};

/* static_op_mem, which the host reports. */
struct PACKED plan_record {
    struct host_info info;
    int64_t bytes;
    uint64_t name; /* 0 in the record of a graph's total */
    uint64_t first_node;
    uint64_t last_node;
    uint64_t total_bytes;
    uint64_t model_name;
    uint32_t graph;
};

_Static_assert(sizeof(struct pcie_record) == 96, "pcie");
_Static_assert(sizeof(struct level_record) == 888, "lpmFreqConv");
