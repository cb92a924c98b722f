#include "hal/task_channels.h"

#include "common/ascend/channels.h"
#include "common/ascend/device_records.h"

#include <string.h>

enum {
    TS_TRACK_PERIOD_MS = 10
};

size_t task_channels_describe(const struct chip *chip, uint32_t id, uint32_t period_ms,
                              uint32_t record_size, const void *user_data, size_t size,
                              struct hal_channel *channel)
{
    if (!channel_exists_on(id, chip))
        return 0;
    *channel = (struct hal_channel){.id = id,
                                    .peripheral = channel_type_find(id)->peripheral,
                                    .period_ms = period_ms,
                                    .record_size = record_size,
                                    .user_data_size = (uint32_t)size};
    if (size > 0)
        memcpy(channel->user_data, user_data, size);
    return 1;
}

size_t task_channels_for_markers(const struct chip *chip, struct hal_channel *channels)
{
    struct channel_ts_track track = {.period = TS_TRACK_PERIOD_MS,
                                     .key_points = CHANNEL_SWITCH_ON,
                                     .task_states = CHANNEL_STATES_AI_CPU | CHANNEL_STATES_COPY,
                                     .block_dim = CHANNEL_SWITCH_ON};

    return task_channels_describe(chip, CHANNEL_TS_TRACK, TS_TRACK_PERIOD_MS, DEVICE_TRACK_SIZE,
                                  &track, sizeof(track), channels);
}

size_t task_channels_for_times(const struct chip *chip, struct hal_channel *channels)
{
    struct channel_stars_log stars = {.tasks = CHANNEL_SWITCH_ON, .sub_tasks = CHANNEL_SWITCH_ON};
    struct channel_hwts_log hwts = {0};
    size_t count = task_channels_for_markers(chip, channels);

    count += task_channels_describe(chip, CHANNEL_HWTS_LOG, 0, chip->task_log_size, &hwts,
                                    sizeof(hwts), channels + count);
    return count + task_channels_describe(chip, CHANNEL_STARS_LOG, 0, chip->task_log_size, &stars,
                                          sizeof(stars), channels + count);
}

bool task_channels_run_in_process(uint32_t id, bool samples_cores, bool tasks_in_process)
{
    const struct channel_type *type = channel_type_find(id);

    if (!type || (id == CHANNEL_AI_CORE && samples_cores))
        return false;
    return type->scope == CHANNEL_OF_PROCESS ||
           (type->scope == CHANNEL_OF_TASKS && tasks_in_process);
}
