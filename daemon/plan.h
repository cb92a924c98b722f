/* What a job's settings mean on one device: its channels and the CANN components' switches. */
#pragma once

#include "common/ascend/metrics.h"
#include "hal/hal.h"
#include "proto/protocol.h"

struct plan_settings {
    Profd__TaskLevel task_level;
    bool ai_core;
    char aic_metrics[METRICS_NAME_SIZE];
    uint64_t switches; /* those that do not depend on the chip */
    bool llc_writes;
    bool own_channels;
    /* In milliseconds; 0 is not sampled. */
    uint32_t core_period;
    uint32_t memory_period;
    uint32_t io_period;
    uint32_t interconnection_period;
};

struct plan {
    uint64_t switches;
    struct hal_channel channels[HAL_MAX_CHANNELS];
    size_t channel_count;
    bool samples_device; /* it would show what other users do there */
    bool samples_cores;
    struct metrics_selection counters;
};

enum plan_side {
    PLAN_IN_DAEMON,
    PLAN_IN_PROCESS,
};

bool plan_settings_from(const Profd__Settings *message, struct plan_settings *settings,
                        struct error *error);
bool plan_make(const struct plan_settings *settings, const struct hal_device *device,
               struct plan *plan, struct error *error);

/* Copies the channels that one side has to run, and returns how many. */
size_t plan_select(const struct plan *plan, enum plan_side side, bool tasks_in_process,
                   struct hal_channel selected[HAL_MAX_CHANNELS]);
