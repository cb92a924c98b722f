#include "client/cli/job_settings.h"

#include "common/ascend/metrics.h"
#include "common/log.h"

static const Profd__TaskLevel task_levels[] = {
    [OPTION_TASK_TIME_ON] = PROFD__TASK_LEVEL__TASK_LEVEL_L1,
    [OPTION_TASK_TIME_OFF] = PROFD__TASK_LEVEL__TASK_LEVEL_OFF,
    [OPTION_TASK_TIME_L0] = PROFD__TASK_LEVEL__TASK_LEVEL_L0,
    [OPTION_TASK_TIME_L1] = PROFD__TASK_LEVEL__TASK_LEVEL_L1,
    [OPTION_TASK_TIME_L2] = PROFD__TASK_LEVEL__TASK_LEVEL_L2,
    [OPTION_TASK_TIME_L3] = PROFD__TASK_LEVEL__TASK_LEVEL_L3,
};

/* profd checks again for the device's own chip. The last chip knows the most, so it explains. */
static bool check_metrics(const char *request, struct error *error)
{
    struct metrics_selection selection;

    for (uint32_t id = 0; id <= UINT8_MAX; id++) {
        if (chip_find(id) && metrics_select(chip_find(id), request, &selection, error))
            return true;
    }
    return false;
}

bool job_settings_from(const struct options *options, Profd__Settings *settings,
                       struct error *error)
{
    profd__settings__init(settings);
    settings->task_level = task_levels[options->task_time];
    /* A task's counters mean nothing without its times. */
    settings->ai_core = options->ai_core && options->task_time != OPTION_TASK_TIME_OFF;
    settings->wait_when_full = options->on_full == OPTION_ON_FULL_WAIT;
    if (!options->aic_metrics)
        return true;
    settings->aic_metrics = (char *)options->aic_metrics;
    if (!settings->ai_core)
        log_warning("The argument --aic-metrics is useless with --ai-core=off or --task-time=off.");
    return check_metrics(options->aic_metrics, error);
}
