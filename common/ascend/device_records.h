/* What a device logs about its tasks, and how the raw words in those records become ids. */
#pragma once

#include "common/ascend/chips.h"
#include "common/ascend/metrics.h"

#define DEVICE_NO_CONTEXT UINT32_MAX

enum {
    DEVICE_MAGIC = 0x6bd3,
    DEVICE_MAGIC_OFFSET = 2,
    DEVICE_COUNTER_MODULUS = 16,
    DEVICE_TRACK_SIZE = 40,
    DEVICE_STREAM_DESTROYED = 0xffff, /* as a flip number */
};

/* How records are to be read, which is the same throughout a capture. */
struct device_dialect {
    const struct chip *chip;
    bool expanded_ids; /* from the host's expand_stream_spec */
};

struct device_ids {
    uint32_t stream; /* 0 on V6 chips, whose task ids are unique on the device */
    uint32_t task;
};

/* Real ids from the two 16-bit words of a STARS record. */
struct device_ids device_ids_decode(uint16_t stream, uint16_t task, bool expanded);

/* The same for a cache or AI CPU record of any chip. A V6 chip gives half of the task's id. */
struct device_ids device_detail_ids(struct device_dialect dialect, uint16_t stream, uint16_t task);

enum device_decoded {
    DEVICE_DECODED,
    DEVICE_OTHER, /* a known record that says nothing about a task's time or counters */
    DEVICE_UNKNOWN,
};

/* The start or end of a task or sub-task. */
struct device_edge {
    uint64_t ticks;
    struct device_ids ids;
    uint32_t context;
    uint16_t thread; /* of a sub-task */
    uint8_t type;    /* the SQE type, or with a context the sub-task type */
    uint8_t counter; /* steps by one from record to record; set for every record */
    bool is_end;
};

/* `record` has chip->task_log_size bytes of stars_soc.data or hwts.data. */
enum device_decoded device_decode_edge(struct device_dialect dialect, const void *record,
                                       struct device_edge *edge);

/* Whether a task of this type runs on cube or vector cores. */
bool device_type_is_kernel(const struct chip *chip, const struct device_edge *edge);

enum device_pmu_scope {
    DEVICE_PMU_TASK,      /* all blocks on the cores that lead the task */
    DEVICE_PMU_FOLLOWERS, /* all blocks on the other kind of core, in a mixed task */
    DEVICE_PMU_FOLLOWER_BLOCK,
    DEVICE_PMU_LEADER_BLOCK,
};

struct device_pmu {
    struct device_ids ids;
    uint32_t context;
    enum device_pmu_scope scope;
    enum core_kind core;
    bool overflowed;
    uint64_t start_ticks; /* both 0 on HWTS chips */
    uint64_t end_ticks;
    uint64_t cycles;
    const void *counters; /* unaligned 64-bit values inside the record */
    uint32_t counter_count;
};

/* `record` has chip->task_pmu_size bytes of ffts_profile.data or aicore.data. */
enum device_decoded device_decode_pmu(struct device_dialect dialect, const void *record,
                                      struct device_pmu *pmu);

struct device_core_sample {
    uint64_t time; /* the device's monotonic clock; ticks on V6 chips */
    uint64_t cycles;
    const void *counters;
    uint32_t counter_count;
    uint32_t core;
};

uint32_t device_core_sample_size(const struct chip *chip);

/* False for the padding that ends a file. */
bool device_decode_core_sample(const struct chip *chip, const void *record,
                               struct device_core_sample *sample);

enum device_track_tag {
    DEVICE_TRACK_STEP = 10,
    DEVICE_TRACK_TASK_STATE = 12,
    DEVICE_TRACK_FLIP = 14,
    DEVICE_TRACK_BLOCK_DIM = 15,
};

enum device_task_state {
    DEVICE_TASK_STARTED = 1,
    DEVICE_TASK_ENDED = 2,
};

enum device_step_point {
    DEVICE_POINT_MODEL_START = 0,
    DEVICE_POINT_MODEL_END = 1,
    DEVICE_POINT_FORWARD_START = 2,
    DEVICE_POINT_BACKWARD_END = 3,
    DEVICE_POINT_ITERATION_END = 4,
    DEVICE_POINT_MARK = 11,
    DEVICE_POINT_RANGE = 12,
    DEVICE_POINT_FIRST_REDUCE = 10000, /* even ones start, odd ones end */
    DEVICE_POINT_FIRST_GET_NEXT = 20000,
    DEVICE_POINT_STEP_START = 60000,
    DEVICE_POINT_STEP_END = 60001,
};

/* A record of ts_track.data. */
struct device_track {
    enum device_track_tag tag;
    uint64_t ticks;
    struct device_ids ids;
    uint32_t value; /* the point, task state, flip number or block dim */
    uint32_t task_type;
    uint64_t index;
    uint32_t model;
};

enum device_decoded device_decode_track(struct device_dialect dialect, const void *record,
                                        struct device_track *track);

/* True if the record is the start or end of an AI CPU task, on a chip that times those there. */
bool device_track_edge(const struct chip *chip, const struct device_track *track,
                       struct device_edge *edge);
