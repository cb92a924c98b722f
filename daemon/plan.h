/* What a job's settings mean on one device: its channels and the CANN components' switches. */
#pragma once

#include "common/ascend/metrics.h"
#include "hal/hal.h"
#include "proto/protocol.h"

struct plan_settings {
    Profd__TaskLevel task_level;
    bool ai_core;
    char aic_metrics[METRICS_NAME_SIZE];
};

struct plan {
    uint64_t switches;
    struct hal_channel channels[HAL_MAX_CHANNELS];
    size_t channel_count;
    bool has_counters;
    struct metrics_selection counters;
};

bool plan_settings_from(const Profd__Settings *message, struct plan_settings *settings,
                        struct error *error);
bool plan_make(const struct plan_settings *settings, const struct hal_device *device,
               struct plan *plan, struct error *error);
