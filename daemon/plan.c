#include "daemon/plan.h"

#include "common/ascend/channels.h"
#include "common/ascend/profapi_abi.h"
#include "common/text.h"

enum {
    TS_TRACK_PERIOD_MS = 10,
    TS_TRACK_RECORD_SIZE = 40,
};

/* State records of AI CPU tasks and of copies. */
#define TS_TRACK_TASK_STATES (0x82000001U | 0x84000001U)

/* Each level has the switches of those below it too. */
static const uint64_t level_switches[] = {
    [PROFD__TASK_LEVEL__TASK_LEVEL_OFF] = PROFAPI_ACL_API | PROFAPI_MODEL_LOAD,
    [PROFD__TASK_LEVEL__TASK_LEVEL_L0] =
        PROFAPI_TASK_TIME_L0 | PROFAPI_RUNTIME_TRACE | PROFAPI_TRAINING_TRACE,
    [PROFD__TASK_LEVEL__TASK_LEVEL_L1] = PROFAPI_TASK_TIME_L1,
    [PROFD__TASK_LEVEL__TASK_LEVEL_L2] = PROFAPI_TASK_TIME_L2,
    [PROFD__TASK_LEVEL__TASK_LEVEL_L3] = PROFAPI_TASK_TIME_L3,
};

bool plan_settings_from(const Profd__Settings *message, struct plan_settings *settings,
                        struct error *error)
{
    if (!message || (size_t)message->task_level >= COUNT_OF(level_switches))
        return error_set(error, ERROR_PROTOCOL, "The job's settings are missing or out of range.");
    if (message->base.n_unknown_fields > 0)
        return error_set(error, ERROR_PROTOCOL,
                         "The job asks for something that profd " MSPROF_VERSION
                         " does not know. Upgrade profd.");
    *settings = (struct plan_settings){.task_level = message->task_level, message->ai_core};
    return text_copy(settings->aic_metrics, sizeof(settings->aic_metrics), message->aic_metrics) ||
           error_set(error, ERROR_INVALID, "The value of --aic-metrics is too long.");
}

static void add_channel(struct plan *plan, enum channel_id id, uint32_t period_ms,
                        uint32_t record_size, const void *user_data, size_t size)
{
    struct hal_channel *channel = &plan->channels[plan->channel_count++];

    *channel = (struct hal_channel){.id = id,
                                    .peripheral = channel_type_find(id)->peripheral,
                                    .period_ms = period_ms,
                                    .record_size = record_size,
                                    .user_data_size = (uint32_t)size};
    memcpy(channel->user_data, user_data, size);
}

static void add_task_times(struct plan *plan, const struct chip *chip)
{
    struct channel_ts_track track = {.period = TS_TRACK_PERIOD_MS,
                                     .key_points = CHANNEL_SWITCH_ON,
                                     .task_states = TS_TRACK_TASK_STATES,
                                     .block_dim = CHANNEL_SWITCH_ON};
    struct channel_stars_log stars = {.tasks = CHANNEL_SWITCH_ON, .sub_tasks = CHANNEL_SWITCH_ON};
    struct channel_hwts_log hwts = {0};

    add_channel(plan, CHANNEL_TS_TRACK, TS_TRACK_PERIOD_MS, TS_TRACK_RECORD_SIZE, &track,
                sizeof(track));
    if (chip->family == CHIP_FAMILY_HWTS)
        add_channel(plan, CHANNEL_HWTS_LOG, 0, chip->task_log_size, &hwts, sizeof(hwts));
    else
        add_channel(plan, CHANNEL_STARS_LOG, 0, chip->task_log_size, &stars, sizeof(stars));
}

/* The two kinds of group differ only in how many events they have room for. */
#define FILL_GROUP(group, selected)                                                                \
    do {                                                                                           \
        (group).scope = CHANNEL_PMU_PER_TASK | CHANNEL_PMU_PER_SUB_TASK;                           \
        (group).event_count = MIN_OF((selected).count, COUNT_OF((group).events));                  \
        memcpy((group).events, (selected).events, (group).event_count * sizeof(uint16_t));         \
    } while (0)

static void add_counters(struct plan *plan, const struct chip *chip)
{
    const struct metrics_selection *counters = &plan->counters;
    uint32_t cores = CHANNEL_PMU_CUBE | (counters->vector.count ? CHANNEL_PMU_VECTOR : 0);

    plan->switches |=
        PROFAPI_AI_CORE_METRICS | (counters->vector.count ? PROFAPI_VECTOR_CORE_METRICS : 0);
    if (chip->family == CHIP_FAMILY_HWTS) {
        struct channel_ai_core core = {.event_count =
                                           MIN_OF(counters->cube.count, CHANNEL_PMU_EVENTS)};

        for (uint32_t i = 0; i < core.event_count; i++)
            core.events[i] = counters->cube.events[i];
        add_channel(plan, CHANNEL_AI_CORE, 0, chip->task_pmu_size, &core, sizeof(core));
    } else if (chip->family == CHIP_FAMILY_STARS) {
        struct channel_ffts ffts = {.cores = cores};

        FILL_GROUP(ffts.cube, counters->cube);
        FILL_GROUP(ffts.vector, counters->vector);
        add_channel(plan, CHANNEL_FFTS_TASK_PMU, 0, chip->task_pmu_size, &ffts, sizeof(ffts));
    } else {
        struct channel_acc acc = {.cores = cores};

        FILL_GROUP(acc.cube, counters->cube);
        FILL_GROUP(acc.vector, counters->vector);
        add_channel(plan, CHANNEL_FFTS_TASK_PMU, 0, chip->task_pmu_size, &acc, sizeof(acc));
    }
}

bool plan_make(const struct plan_settings *settings, const struct hal_device *device,
               struct plan *plan, struct error *error)
{
    const struct chip *chip = chip_find(device->chip);

    *plan = (struct plan){.has_counters = settings->ai_core};
    if (!chip)
        return error_set(error, ERROR_DEVICE,
                         "Device %u is a %s (chip %u), which profd " MSPROF_VERSION
                         " cannot profile.",
                         device->physical, device->soc, device->chip);
    if (settings->ai_core && !metrics_select(chip, settings->aic_metrics, &plan->counters, error))
        return false;

    for (size_t level = 0; level <= (size_t)settings->task_level; level++)
        plan->switches |= level_switches[level];
    if (settings->task_level != PROFD__TASK_LEVEL__TASK_LEVEL_OFF)
        add_task_times(plan, chip);
    if (settings->ai_core)
        add_counters(plan, chip);
    return true;
}
