/* What `msprof op` and `msprof op simulator` take besides the options that all commands share. */
#pragma once

#include "client/cli/option_table.h"
#include "common/error.h"

/* --aic-metrics, in the order of its row in op_option_table.c. */
enum op_option_metric {
    OP_OPTION_ARITHMETIC_UTILIZATION = 1 << 0,
    OP_OPTION_L2_CACHE = 1 << 1,
    OP_OPTION_MEMORY = 1 << 2,
    OP_OPTION_MEMORY_L0 = 1 << 3,
    OP_OPTION_MEMORY_UB = 1 << 4,
    OP_OPTION_PIPE_UTILIZATION = 1 << 5,
    OP_OPTION_RESOURCE_CONFLICT_RATIO = 1 << 6,
    OP_OPTION_DEFAULT = 1 << 7,
    OP_OPTION_KERNEL_SCALE = 1 << 8,
    OP_OPTION_ROOFLINE = 1 << 9,
    OP_OPTION_TIMELINE_DETAIL = 1 << 10,
    OP_OPTION_OCCUPANCY = 1 << 11,
    OP_OPTION_MEMORY_DETAIL = 1 << 12,
    OP_OPTION_BASIC_INFO = 1 << 13,
    OP_OPTION_SOURCE = 1 << 14,
};

enum op_option_simulator_metric {
    OP_OPTION_SIMULATOR_PIPE_UTILIZATION = 1 << 0,
    OP_OPTION_SIMULATOR_RESOURCE_CONFLICT_RATIO = 1 << 1,
    OP_OPTION_SIMULATOR_PM_SAMPLING = 1 << 2,
};

enum op_option_replay_mode {
    OP_OPTION_REPLAY_KERNEL,
    OP_OPTION_REPLAY_APPLICATION,
    OP_OPTION_REPLAY_RANGE,
};

/* Checked, and with the defaults filled in. Texts are NULL and lists 0 when not given. */
struct op_options {
    const char *config;
    const char *export_directory;

    const char *kernel_name;
    struct option_number launch_count;
    struct option_number launch_skip;
    bool mstx;
    const char *mstx_include;

    unsigned metrics;           /* as given: nothing that a value implies is added */
    unsigned simulator_metrics; /* the same */
    unsigned replay_mode;
    struct option_number warm_up;
    bool kill;

    bool dump;
    const char *core_id_text;
    uint64_t core_ids; /* a bit for each */
    const char *soc_version;
    struct option_number timeout_minutes;
};

struct options;

/* The rules that join several options, and the defaults. */
bool op_options_finish(struct options *options, struct error *error);
