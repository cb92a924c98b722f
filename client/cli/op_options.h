/* What `msprof op` and `msprof op simulator` take besides the options that all commands share. */
#pragma once

#include "client/cli/option_table.h"
#include "common/error.h"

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

    unsigned metric_choices;
    uint32_t metrics; /* of enum op_metric, with those that the choices imply */
    unsigned simulator_metrics;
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
