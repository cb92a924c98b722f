/*
 * The rows of a parsed capture. Times are nanoseconds since the epoch, text is an id in the
 * capture's string pool, and a reference to another table is a row number or NO_ROW.
 */
#pragma once

#include "client/base/pool.h"
#include "client/parse/intervals.h"
#include "common/ascend/metrics.h"

#define NO_CONTEXT UINT32_MAX
#define NO_MODEL UINT32_MAX
#define NO_CONNECTION 0

/* Ends the name of an AI CPU kernel that drives a collective. */
#define SCHEDULER_SUFFIX "AicpuKernel"

/* Every capture's pool begins with these. */
enum fixed_string {
    STRING_NA, /* "N/A" */
    STRING_EMPTY,
    STRING_ZERO,
    STRING_YES,
    STRING_NO,
    STRING_STATIC,
    STRING_DYNAMIC,
    STRING_COMMUNICATION,
    FIXED_STRING_COUNT,
};

/* What the calls of one level and type share. */
struct api_kind {
    uint32_t level;
    string_id level_name; /* acl, node ... */
    string_id mode;       /* ACL_RTS, launch ... */
    string_id function;   /* at the acl level, else "0" */
    string_id name;       /* NO_ROW where a call is named by its item */
    bool numbered_item;   /* the item is a number, not a hash */
    bool step_mark;
    bool event; /* records an event or waits for one */
    bool model_load;
    bool master;
};

/* A call on the host. */
struct api {
    int64_t start;
    int64_t end;
    uint32_t thread;
    string_id item;
    uint32_t connection; /* ascends with the row, from 1 */
    uint32_t kind : 31;
    uint32_t starts_flow : 1;
};

struct tensor_list {
    string_id shapes; /* "8,2048;8,2048", without quotes */
    string_id types;
    string_id formats;
};

/* What is known of an operator. Launches that agree in all of it share a row. */
struct operator_info {
    string_id name;
    string_id type;
    string_id task_type; /* AI_CORE, MIX_AIC ... */
    string_id state;
    string_id hf32;
    string_id attributes;
    string_id grid;
    string_id block;
    struct tensor_list inputs;
    struct tensor_list outputs;
    uint32_t blocks;
    uint32_t mix_blocks;
    bool listed;    /* belongs in op_summary */
    bool computes;  /* counts as computing in the overlap analysis */
    bool schedules; /* an AI CPU kernel that drives a collective */
};

/* A block dim has the blocks in its lower half, and in its upper those of the other cores for each.
 */
static inline void operator_set_blocks(struct operator_info *op, uint32_t block_dim)
{
    op->blocks = block_dim & UINT16_MAX;
    op->mix_blocks = op->blocks * (block_dim >> 16);
}

/* An operator that ran on the host, for a process that used no NPU. */
struct host_operator {
    int64_t start;
    int64_t end;
    uint32_t thread;
    uint32_t info;
};

struct copy {
    uint64_t bytes;
    uint32_t direction;
};

/* One task of a collective, as the host describes it. */
struct transfer_info {
    uint32_t collective; /* in capture.collective_infos */
    string_id name;
    string_id group;
    uint32_t plane;
    uint32_t local_rank;
    uint32_t remote_rank;
    uint32_t rank_size;
    uint32_t data_type; /* this and the next three: common/ascend/enums.h */
    uint32_t link;
    uint32_t transport;
    uint32_t rdma_type;
    uint64_t group_hash;
    uint64_t notify;
    uint64_t bytes;
    double estimated_us;
    bool described; /* false at level 0, where only `collective`, `group` and `master` are known */
    bool master;
};

struct collective_info {
    string_id name;
    string_id type;
    string_id group;
    string_id algorithm;
    uint64_t group_hash;
    uint64_t count;
    uint32_t data_type;
    uint32_t rank_size;
    uint32_t connection;
    uint32_t model;
    bool relay;
    bool retry;
};

enum launch_flag {
    LAUNCH_COPY = 1 << 0,
    LAUNCH_DEVICE_TYPED = 1 << 1, /* the device's task type says more than the host's */
    LAUNCH_IN_SPAN = 1 << 2,      /* widens the span of the overlap analysis */
    LAUNCH_SIMT = 1 << 3,
    LAUNCH_EXPECTED = 1 << 4, /* a sound capture has a device record of it */
    LAUNCH_ENDS_FLOW = 1 << 5,
    LAUNCH_RAN = 1 << 6,
    LAUNCH_LEFT_OUT = 1 << 7, /* none of its runs is in the chosen window or iteration */
};

struct task_key {
    uint32_t stream;
    uint32_t id;
    uint32_t context;
    uint32_t batch;
};

/* A task as the host handed it to a device. In a graph it runs many times. */
struct launch {
    int64_t time;
    struct task_key key;
    uint32_t connection; /* of the call behind it */
    uint32_t model;
    string_id type; /* KERNEL_AICORE, MEMCPY_ASYNC ... */
    string_id kernel;
    uint32_t op;       /* in capture.operators */
    uint32_t copy;     /* in capture.copies */
    uint32_t transfer; /* in capture.transfer_infos */
    uint16_t device;
    uint16_t flags;
};

/* The counters of one kind of core during one task. */
struct pmu_reading {
    double time_ns;
    uint64_t cycles;
    uint64_t counters[METRICS_MAX_EVENTS];
};

/* One run of a task on a device. */
struct task {
    int64_t start;
    int64_t end;
    struct task_key key;
    uint32_t launch;
    uint32_t pmu[CORE_KIND_COUNT]; /* in device.pmu */
    uint16_t device_type;          /* a string_id: SDMA_SQE, Notify Wait ... */
    bool encloses : 1;             /* its sub-tasks are rows of their own */
    bool on_cores : 1;             /* the device ran it as a kernel */
    bool measured : 1;             /* it has PMU data; a kind of core with no reading was idle */
    bool vector_leads : 1;
};

/* One run of a collective. */
struct collective {
    int64_t start;
    int64_t end;
    uint32_t info;
    string_id name; /* with its group, serial and run numbers */
    string_id group;
    uint32_t first_transfer;
    uint32_t transfer_count;
    uint32_t run; /* from 1 */
    bool has_master;
};

/* One run of a collective's task. */
struct transfer {
    int64_t start;
    int64_t end;
    double bytes_per_ns;
    uint32_t launch;
    uint32_t info;
    uint32_t collective;
};

/* A time that was not recorded is 0. */
struct iteration {
    uint32_t model;
    uint32_t number;
    int64_t start;
    int64_t end;
    int64_t forward_start;
    int64_t backward_end;
    int64_t data_wait; /* from the end of the iteration before to the forward start */
    uint32_t first_part;
    uint32_t part_count;
};

/* An all-reduce or a get-next within an iteration. */
struct iteration_part {
    int64_t start;
    int64_t end;
    uint32_t iteration;
    uint32_t stream;
    bool get_next;
};

/* A step trace point, as the device logged it. */
struct trace_point {
    int64_t time;
    uint64_t index; /* the iteration, or the id of a mark */
    uint32_t model;
    uint32_t stream;
    uint32_t task;
    uint32_t point;
};

struct clock_step {
    int64_t time;
    uint32_t megahertz;
};

/* Sample-based PMU data. */
struct core_sample {
    int64_t time;
    uint64_t cycles;
    uint64_t counters[METRICS_MAX_EVENTS];
    double usage; /* percent of the time since the core's sample before */
    uint32_t core;
    enum core_kind kind;
};

struct core_total {
    struct pmu_reading reading;
    uint32_t core;
    enum core_kind kind;
};

enum {
    FUSION_MEMORY_KINDS = 5 /* input, output, weight, workspace, total */
};

struct fusion {
    uint32_t model;
    string_id name;
    string_id originals; /* joined by ';' */
    uint64_t bytes[FUSION_MEMORY_KINDS];
};

/* The numbers are those of ENUM_OVERLAP_ANALYSIS_TYPE. */
enum overlap_kind {
    OVERLAP_COMPUTING,
    OVERLAP_COMMUNICATION,
    OVERLAP_EXPOSED, /* communication that no computing hides */
    OVERLAP_FREE,
    OVERLAP_KIND_COUNT,
};
