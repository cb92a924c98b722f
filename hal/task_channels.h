/* The channels that time tasks and markers on streams, which every collector starts alike. */
#pragma once

#include "common/ascend/chips.h"
#include "hal/hal.h"

/* Each fills the first of `channels` with those that the chip has, and returns how many. */
size_t task_channels_for_markers(const struct chip *chip, struct hal_channel *channels);
size_t task_channels_for_times(const struct chip *chip, struct hal_channel *channels);

/* Any channel: 1, or 0 if the chip lacks it. */
size_t task_channels_describe(const struct chip *chip, uint32_t id, uint32_t period_ms,
                              uint32_t record_size, const void *user_data, size_t size,
                              struct hal_channel *channel);

/* Whether the application starts the channel, and not profd. False for one that is not known. */
bool task_channels_run_in_process(uint32_t id, bool samples_cores, bool tasks_in_process);
