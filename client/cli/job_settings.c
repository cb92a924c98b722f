#include "client/cli/job_settings.h"

#include "common/ascend/metrics.h"
#include "common/clock.h"
#include "common/log.h"
#include "common/marker_record.h"

#include <string.h>

enum {
    DEFAULT_CORE_HERTZ = 100,
    DEFAULT_MEMORY_HERTZ = 50,
    DEFAULT_IO_HERTZ = 100,
    DEFAULT_INTERCONNECTION_HERTZ = 50,
};

static const Profd__TaskLevel task_levels[] = {
    [OPTION_TASK_TIME_ON] = PROFD__TASK_LEVEL__TASK_LEVEL_L1,
    [OPTION_TASK_TIME_OFF] = PROFD__TASK_LEVEL__TASK_LEVEL_OFF,
    [OPTION_TASK_TIME_L0] = PROFD__TASK_LEVEL__TASK_LEVEL_L0,
    [OPTION_TASK_TIME_L1] = PROFD__TASK_LEVEL__TASK_LEVEL_L1,
    [OPTION_TASK_TIME_L2] = PROFD__TASK_LEVEL__TASK_LEVEL_L2,
    [OPTION_TASK_TIME_L3] = PROFD__TASK_LEVEL__TASK_LEVEL_L3,
};

/* profd checks again for the device's own chip. The last chip knows the most, so it explains. */
bool job_settings_check_metrics(const char *request, struct error *error)
{
    struct metrics_selection selection;

    for (uint32_t id = 0; id <= UINT8_MAX; id++) {
        if (chip_find(id) && metrics_select(chip_find(id), request, &selection, error))
            return true;
    }
    return false;
}

static void warn_useless(bool given, const char *option, const char *missing)
{
    if (given)
        log_warning("The argument --%s is useless without --%s.", option, missing);
}

/* 0 if the sampler is off. */
static uint32_t period_of(struct option_sampler sampler, unsigned default_hertz,
                          const char *rate_option, const char *on_option)
{
    warn_useless(sampler.hertz.given && !sampler.on, rate_option, on_option);
    return sampler.on ? MS_PER_S / (sampler.hertz.given ? sampler.hertz.value : default_hertz) : 0;
}

static void set_samplers(const struct option_sources *sources, Profd__Settings *settings)
{
    bool samples_cores = sources->core_mode == OPTION_CORES_SAMPLED;
    struct option_sampler cores = {samples_cores && settings->ai_core, sources->core_hertz};

    warn_useless(samples_cores && !settings->ai_core, "aic-mode", "ai-core=on");
    warn_useless(sources->llc_writes && !sources->memory.on, "llc-profiling",
                 "sys-hardware-mem=on");
    settings->llc_writes = sources->llc_writes && sources->memory.on;
    settings->core_period = period_of(cores, DEFAULT_CORE_HERTZ, "aic-freq",
                                      settings->ai_core ? "aic-mode=sample-based" : "ai-core=on");
    settings->memory_period = period_of(sources->memory, DEFAULT_MEMORY_HERTZ,
                                        "sys-hardware-mem-freq", "sys-hardware-mem=on");
    settings->io_period =
        period_of(sources->io, DEFAULT_IO_HERTZ, "sys-io-sampling-freq", "sys-io-profiling=on");
    settings->interconnection_period =
        period_of(sources->interconnection, DEFAULT_INTERCONNECTION_HERTZ,
                  "sys-interconnection-freq", "sys-interconnection-profiling=on");
}

static void set_task_sources(const struct option_sources *sources, Profd__Settings *settings)
{
    settings->without_acl_api = !sources->acl_api;
    settings->runtime_api = sources->runtime_api;
    settings->graph_api_levels = sources->graph_api;
    settings->ai_cpu = sources->ai_cpu;
    settings->hccl = sources->hccl;
    settings->l2_cache = sources->l2_cache;
    settings->task_memory = sources->task_memory;
    if (sources->hccl)
        log_warning("The argument --hccl is deprecated: --task-time=l1 collects the same.");
    if (sources->model_execution)
        log_warning("The argument --model-execution is deprecated and has no effect.");
}

static bool check_domains(const char *option, const char *list, struct error *error)
{
    size_t length;

    if (strlen(list) >= MARKER_DOMAIN_LIST_SIZE)
        return error_set(error, ERROR_INVALID,
                         "Argument --%s: the list is over %d bytes. Name fewer domains.", option,
                         MARKER_DOMAIN_LIST_SIZE - 1);
    return marker_next_domain(&list, &length) ||
           error_set(error, ERROR_INVALID,
                     "Argument --%s names no domain. Give names joined by commas.", option);
}

static bool set_markers(const struct options *options, Profd__Settings *settings,
                        struct error *error)
{
    bool exclude = options->mstx_domain_exclude != NULL;
    const char *option = exclude ? "mstx-domain-exclude" : "mstx-domain-include";
    const char *list = exclude ? options->mstx_domain_exclude : options->mstx_domain_include;

    settings->markers = options->msproftx;
    if (!list)
        return true;
    if (!options->msproftx)
        return error_set(error, ERROR_INVALID, "Argument --%s must be used with --msproftx=on.",
                         option);
    if (exclude && options->mstx_domain_include)
        return error_set(error, ERROR_INVALID,
                         "Arguments --mstx-domain-include and --mstx-domain-exclude cannot be used "
                         "at the same time. Keep one.");
    settings->marker_domains = (char *)list;
    settings->exclude_domains = exclude;
    return check_domains(option, list, error);
}

bool job_settings_from(const struct options *options, Profd__Settings *settings,
                       struct error *error)
{
    profd__settings__init(settings);
    if (!set_markers(options, settings, error))
        return false;
    settings->task_level =
        task_levels[options->mode == MODE_SYSTEM ? OPTION_TASK_TIME_OFF : options->task_time];
    /* A task's counters mean nothing without its times. */
    settings->ai_core = options->ai_core && (options->task_time != OPTION_TASK_TIME_OFF ||
                                             options->sources.core_mode == OPTION_CORES_SAMPLED);
    settings->wait_when_full = options->on_full == OPTION_ON_FULL_WAIT;
    if (options->mode == MODE_SYSTEM)
        settings->without_acl_api = true;
    else
        set_task_sources(&options->sources, settings);
    set_samplers(&options->sources, settings);
    warn_useless(options->host.pid.given && !options->host.sources, "host-sys-pid", "host-sys");
    warn_useless(options->host.usage_hertz.given && !options->host.usage, "host-sys-usage-freq",
                 "host-sys-usage");
    if (!options->aic_metrics)
        return true;
    settings->aic_metrics = (char *)options->aic_metrics;
    if (!settings->ai_core)
        log_warning("The argument --aic-metrics is useless with --ai-core=off or --task-time=off.");
    return job_settings_check_metrics(options->aic_metrics, error);
}
