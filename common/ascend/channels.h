/* The driver's profiling channels, and the user data that starts each. */
#pragma once

#include "common/ascend/chips.h"

enum channel_id {
    CHANNEL_HBM = 1,
    CHANNEL_PCIE = 3,
    CHANNEL_NIC = 4,
    CHANNEL_DDR = 7,
    CHANNEL_LLC = 8,
    CHANNEL_HCCS = 9,
    CHANNEL_AI_CORE = 43,
    CHANNEL_TS_TRACK = 44,
    CHANNEL_HWTS_LOG = 45,
    CHANNEL_L2_CACHE = 47,
    CHANNEL_STARS_LOG = 50,
    CHANNEL_FFTS_TASK_PMU = 53,
    CHANNEL_FFTS_SAMPLED_PMU = 54,
    CHANNEL_ROCE = 129,
    CHANNEL_PROCESS_MEMORY = 130,
    CHANNEL_DEVICE_MEMORY = 131,
    CHANNEL_FREQUENCY = 132,
    CHANNEL_MODULE_MEMORY = 142,
    CHANNEL_AI_CPU = 143,
};

/* What a channel describes, which decides who can start it. */
enum channel_scope {
    CHANNEL_OF_DEVICE,  /* all that happens on it, whoever starts the channel */
    CHANNEL_OF_TASKS,   /* tied by the driver to its starter, on some chips at least */
    CHANNEL_OF_PROCESS, /* its starter and no other */
};

/* Where a 910B's CHANNEL_FREQUENCY goes: it has voltages too, and readers expect those here. */
#define CHANNEL_LEVELS_FILE "lpmInfoConv.data"

struct channel_type {
    enum channel_id id;
    const char *name; /* in the verdict */
    const char *file; /* device_<d>/data/<file>.<d>.slice_<n> */
    enum channel_scope scope;
    uint32_t chips; /* a bit for each chip id */
    bool peripheral;
    bool essential; /* a job cannot go on if the driver does not offer it */
};

/* NULL for a channel that we do not collect. */
const struct channel_type *channel_type_find(uint32_t id);

bool channel_exists_on(uint32_t id, const struct chip *chip);
const char *channel_file(const struct channel_type *type, uint32_t chip_id);

/* The raw stream that a reader finds the channel in. */
static inline const char *channel_stream(enum channel_id id)
{
    return channel_type_find(id)->file;
}

/* It carries the wraps of task ids, on which the names of later tasks depend. */
static inline bool channel_is_vital(uint32_t id)
{
    return id == CHANNEL_TS_TRACK;
}

/* Switches that are not used stay 0. */
enum channel_switch {
    CHANNEL_SWITCH_ON = 1,
    CHANNEL_SWITCH_OFF = 2,
};

struct channel_stars_log {
    uint32_t tasks;
    uint32_t accelerator_pmu;
    uint32_t cdqm;
    uint32_t vpc_blocks;
    uint32_t jpegd_blocks;
    uint32_t jpege_blocks;
    uint32_t sub_tasks;
    uint32_t ffts_blocks;
    uint32_t sdma;
    uint32_t tag;
    uint32_t block_shrink;
};

enum channel_pmu_scope {
    CHANNEL_PMU_PER_TASK = 0x1,
    CHANNEL_PMU_SAMPLED = 0x2,
    CHANNEL_PMU_PER_BLOCK = 0x4,
    CHANNEL_PMU_PER_SUB_TASK = 0x8,
};

enum channel_pmu_cores {
    CHANNEL_PMU_CUBE = 0x1,
    CHANNEL_PMU_VECTOR = 0x2,
};

enum {
    CHANNEL_PMU_EVENTS = 8,
    CHANNEL_ACC_EVENTS = 10,
};

struct channel_pmu_group {
    uint32_t scope;
    uint32_t period;
    uint32_t core_mask;
    uint32_t event_count;
    uint16_t events[CHANNEL_PMU_EVENTS];
};

struct channel_ffts {
    uint32_t cores;
    struct channel_pmu_group cube;
    struct channel_pmu_group vector;
    uint16_t tag;
    uint16_t marked_ranges_only;
};

struct channel_acc_group {
    uint32_t scope;
    uint32_t period;
    uint32_t core_mask;
    uint32_t event_count;
    uint16_t events[CHANNEL_ACC_EVENTS];
};

/* Takes the place of channel_ffts on chips with ten counters. */
struct channel_acc {
    uint32_t cores;
    struct channel_acc_group cube;
    struct channel_acc_group vector;
    uint32_t tag;
    uint32_t block_shrink;
    uint32_t marked_ranges_only;
};

struct channel_ai_core {
    uint32_t sampled;
    uint32_t almost_full;
    uint32_t period;
    uint32_t core_mask;
    uint32_t event_count;
    uint32_t events[CHANNEL_PMU_EVENTS];
    uint32_t tag;
};

struct channel_hwts_log {
    uint32_t tag;
};

struct channel_ts_track {
    uint32_t period;
    uint32_t task_track;
    uint32_t cpu_use;
    uint32_t ai_core_status;
    uint32_t timeline;
    uint32_t vector_core_status;
    uint32_t key_points;
    uint32_t task_states;
    uint32_t block_dim;
};

/* Bits of channel_ts_track.task_states. */
#define CHANNEL_STATES_MANAGEMENT UINT32_C(0x81000001)
#define CHANNEL_STATES_AI_CPU UINT32_C(0x82000001)
#define CHANNEL_STATES_COPY UINT32_C(0x84000001)

/* Only the events that are counted are sent. */
struct channel_l2_cache {
    uint32_t event_count;
    uint32_t events[CHANNEL_PMU_EVENTS];
};

/* The events from which this chip's hit and victim rates are made. */
struct channel_l2_cache channel_l2_events(const struct chip *chip);

/* What an event counts toward those rates. */
enum l2_role {
    L2_OTHER,
    L2_REQUEST,
    L2_HIT,
    L2_VICTIM,
    L2_ROLES,
};

enum l2_role channel_l2_role(const struct chip *chip, uint64_t event);

#define CHANNEL_ANY_MASTER UINT32_MAX

enum channel_bandwidth_event {
    CHANNEL_BANDWIDTH_READ = 0,
    CHANNEL_BANDWIDTH_WRITE = 1,
};

/* HBM and DDR. Only the events that are counted are sent. */
struct channel_bandwidth {
    uint32_t period;
    uint32_t master;
    uint32_t event_count;
    uint32_t events[2];
};

enum channel_llc_mode {
    CHANNEL_LLC_READ = 1,
    CHANNEL_LLC_WRITE = 2,
};

struct channel_llc {
    uint32_t period;
    uint32_t mode;
};

struct channel_memory {
    uint32_t period;
    uint32_t host_time_in_ticks; /* CHANNEL_MODULE_MEMORY only */
    uint32_t whole_device;       /* 1 on CHANNEL_DEVICE_MEMORY */
    uint32_t reserved;
};

struct channel_frequency {
    uint32_t period;
    uint32_t version;
};

_Static_assert(sizeof(struct channel_stars_log) == 44, "STARS log");
_Static_assert(sizeof(struct channel_ffts) == 72, "FFTS");
_Static_assert(sizeof(struct channel_acc) == 88, "ACC");
_Static_assert(sizeof(struct channel_ai_core) == 56, "AI core");
_Static_assert(sizeof(struct channel_ts_track) == 36, "TS track");
