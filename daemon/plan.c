#include "daemon/plan.h"

#include "common/ascend/channels.h"
#include "common/ascend/device_records.h"
#include "common/ascend/profapi_abi.h"
#include "common/ascend/sample_layouts.h"
#include "common/clock.h"
#include "common/text.h"
#include "hal/task_channels.h"

enum {
    AI_CPU_PERIOD_MS = 10,
    FREQUENCY_PERIOD_MS = 100,
    FREQUENCY_VERSION = 1,
    SHORTEST_PERIOD_MS = 10,
    CORES_ALMOST_FULL = 26214,
    TEXT_RECORDS = 0,
};

/* Each level has the switches of those below it too. */
static const uint64_t level_switches[] = {
    [PROFD__TASK_LEVEL__TASK_LEVEL_OFF] = PROFAPI_MODEL_LOAD,
    [PROFD__TASK_LEVEL__TASK_LEVEL_L0] =
        PROFAPI_TASK_TIME_L0 | PROFAPI_RUNTIME_TRACE | PROFAPI_TRAINING_TRACE,
    [PROFD__TASK_LEVEL__TASK_LEVEL_L1] = PROFAPI_TASK_TIME_L1,
    [PROFD__TASK_LEVEL__TASK_LEVEL_L2] = PROFAPI_TASK_TIME_L2,
    [PROFD__TASK_LEVEL__TASK_LEVEL_L3] = PROFAPI_TASK_TIME_L3,
};

static const uint64_t graph_api_switches[] = {0, PROFAPI_GE_API_L0,
                                              PROFAPI_GE_API_L0 | PROFAPI_GE_API_L1};

static uint64_t switches_of(const Profd__Settings *message)
{
    uint64_t switches = graph_api_switches[message->graph_api_levels];

    for (size_t level = 0; level <= (size_t)message->task_level; level++)
        switches |= level_switches[level];
    switches |= message->without_acl_api ? 0 : PROFAPI_ACL_API;
    switches |= message->runtime_api ? PROFAPI_RUNTIME_API : 0;
    switches |= message->ai_cpu ? PROFAPI_AI_CPU : 0;
    switches |= message->hccl ? PROFAPI_HCCL : 0;
    switches |= message->l2_cache ? PROFAPI_L2_CACHE : 0;
    switches |= message->task_memory ? PROFAPI_TASK_MEMORY : 0;
    switches |= message->markers ? PROFAPI_MSPROFTX : 0;
    return switches;
}

static bool is_in_range(const Profd__Settings *message)
{
    const uint32_t periods[] = {message->core_period, message->memory_period, message->io_period,
                                message->interconnection_period};

    for (size_t i = 0; i < COUNT_OF(periods); i++) {
        if (periods[i] != 0 && (periods[i] < SHORTEST_PERIOD_MS || periods[i] > MS_PER_S))
            return false;
    }
    return (size_t)message->task_level < COUNT_OF(level_switches) &&
           message->graph_api_levels < COUNT_OF(graph_api_switches);
}

bool plan_settings_from(const Profd__Settings *message, struct plan_settings *settings,
                        struct error *error)
{
    if (!message || !is_in_range(message))
        return error_set(error, ERROR_PROTOCOL, "The job's settings are missing or out of range.");
    if (message->base.n_unknown_fields > 0)
        return error_set(error, ERROR_PROTOCOL,
                         "The job asks for something that profd " MSPROF_VERSION
                         " does not know. Upgrade profd.");
    *settings = (struct plan_settings){
        .task_level = message->task_level,
        .ai_core = message->ai_core,
        .switches = switches_of(message),
        .llc_writes = message->llc_writes,
        .own_channels = message->own_channels,
        .core_period = message->core_period,
        .memory_period = message->memory_period,
        .io_period = message->io_period,
        .interconnection_period = message->interconnection_period,
    };
    return text_copy(settings->aic_metrics, sizeof(settings->aic_metrics), message->aic_metrics) ||
           error_set(error, ERROR_INVALID, "The value of --aic-metrics is too long.");
}

struct planner {
    struct plan *plan;
    const struct plan_settings *settings;
    const struct hal_device *device;
    const struct chip *chip;
};

/* A channel that the chip lacks is left out. */
static void add_channel(const struct planner *planner, enum channel_id id, uint32_t period_ms,
                        uint32_t record_size, const void *user_data, size_t size)
{
    struct plan *plan = planner->plan;

    plan->channel_count +=
        task_channels_describe(planner->chip, id, period_ms, record_size, user_data, size,
                               &plan->channels[plan->channel_count]);
}

/* Only a sampler names cores, and it can name the first 32. */
static uint32_t core_mask(const struct planner *planner, uint32_t cores)
{
    return planner->settings->core_period ? (uint32_t)((UINT64_C(1) << MIN_OF(cores, 32)) - 1) : 0;
}

static struct channel_acc_group group_of(const struct planner *planner,
                                         const struct metrics_events *events, uint32_t cores)
{
    uint32_t period = planner->settings->core_period;
    struct channel_acc_group group = {
        .scope = (period ? CHANNEL_PMU_SAMPLED : CHANNEL_PMU_PER_TASK) | CHANNEL_PMU_PER_SUB_TASK,
        .period = period,
        .core_mask = core_mask(planner, cores),
        .event_count = events->count,
    };

    memcpy(group.events, events->events, events->count * sizeof(*group.events));
    return group;
}

static void add_newer_counters(const struct planner *planner, uint32_t record_size)
{
    const struct metrics_selection *counters = &planner->plan->counters;
    enum channel_id id =
        planner->settings->core_period ? CHANNEL_FFTS_SAMPLED_PMU : CHANNEL_FFTS_TASK_PMU;
    struct channel_acc acc = {
        .cores = CHANNEL_PMU_CUBE | CHANNEL_PMU_VECTOR,
        .cube = group_of(planner, &counters->cube, planner->device->cube_cores),
        .vector = group_of(planner, &counters->vector, planner->device->vector_cores),
    };
    struct channel_ffts ffts = {.cores = acc.cores};

    /* The two kinds of group differ only in how many events they have room for. */
    memcpy(&ffts.cube, &acc.cube, sizeof(ffts.cube));
    memcpy(&ffts.vector, &acc.vector, sizeof(ffts.vector));
    if (planner->chip->family == CHIP_FAMILY_V6)
        add_channel(planner, id, 0, record_size, &acc, sizeof(acc));
    else
        add_channel(planner, id, 0, record_size, &ffts, sizeof(ffts));
}

static void add_hwts_counters(const struct planner *planner, uint32_t record_size)
{
    const struct metrics_events *events = &planner->plan->counters.cube;
    uint32_t period = planner->settings->core_period;
    struct channel_ai_core core = {
        .sampled = period != 0,
        .almost_full = period ? CORES_ALMOST_FULL : 0,
        .period = period,
        .core_mask = core_mask(planner, planner->device->cube_cores),
        .event_count = MIN_OF(events->count, CHANNEL_PMU_EVENTS),
    };

    for (uint32_t i = 0; i < core.event_count; i++)
        core.events[i] = events->events[i];
    add_channel(planner, CHANNEL_AI_CORE, period, record_size, &core, sizeof(core));
}

static void add_counters(const struct planner *planner)
{
    const struct chip *chip = planner->chip;
    struct channel_frequency frequency = {FREQUENCY_PERIOD_MS, FREQUENCY_VERSION};
    struct plan *plan = planner->plan;

    plan->samples_cores = planner->settings->core_period != 0;
    plan->switches |= PROFAPI_AI_CORE_METRICS | PROFAPI_VECTOR_CORE_METRICS;
    (chip->family == CHIP_FAMILY_HWTS ? add_hwts_counters : add_newer_counters)(
        planner, plan->samples_cores ? device_core_sample_size(chip) : chip->task_pmu_size);
    add_channel(planner, CHANNEL_FREQUENCY, FREQUENCY_PERIOD_MS, sizeof(struct level_record),
                &frequency, sizeof(frequency));
}

static void add_task_details(const struct planner *planner)
{
    struct channel_l2_cache cache = channel_l2_events(planner->chip);
    size_t cache_size =
        offsetof(struct channel_l2_cache, events) + cache.event_count * sizeof(*cache.events);

    if (planner->plan->switches & PROFAPI_L2_CACHE)
        add_channel(planner, CHANNEL_L2_CACHE, 0, sizeof(struct cache_record), &cache, cache_size);
    if (planner->plan->switches & PROFAPI_AI_CPU)
        add_channel(planner, CHANNEL_AI_CPU, AI_CPU_PERIOD_MS, HOST_ADDITIONAL_SIZE, NULL, 0);
}

/* Our host times are nanoseconds, so the modules' samples are not asked for in counter ticks. */
static void add_memory(const struct planner *planner, uint32_t period)
{
    struct channel_bandwidth both = {
        period, CHANNEL_ANY_MASTER, 2, {CHANNEL_BANDWIDTH_READ, CHANNEL_BANDWIDTH_WRITE}};
    struct channel_llc llc = {period,
                              planner->settings->llc_writes ? CHANNEL_LLC_WRITE : CHANNEL_LLC_READ};
    struct channel_memory process = {.period = period};
    struct channel_memory device = {.period = period, .whole_device = true};

    add_channel(planner, CHANNEL_HBM, period, sizeof(struct unit_count_record), &both,
                sizeof(both));
    add_channel(planner, CHANNEL_DDR, period, sizeof(struct ddr_record), &both, sizeof(both));
    add_channel(planner, CHANNEL_LLC, period, sizeof(struct unit_count_record), &llc, sizeof(llc));
    add_channel(planner, CHANNEL_DEVICE_MEMORY, period, sizeof(struct memory_record), &device,
                sizeof(device));
    add_channel(planner, CHANNEL_PROCESS_MEMORY, period, sizeof(struct memory_record), &process,
                sizeof(process));
    add_channel(planner, CHANNEL_MODULE_MEMORY, period, sizeof(struct module_record), &process,
                sizeof(process));
}

static void add_io(const struct planner *planner, uint32_t period)
{
    add_channel(planner, CHANNEL_NIC, period, TEXT_RECORDS, NULL, 0);
    add_channel(planner, CHANNEL_ROCE, period, TEXT_RECORDS, NULL, 0);
}

static void add_interconnection(const struct planner *planner, uint32_t period)
{
    add_channel(planner, CHANNEL_PCIE, period, sizeof(struct pcie_record), NULL, 0);
    add_channel(planner, CHANNEL_HCCS, period, TEXT_RECORDS, NULL, 0);
}

static bool add_samplers(const struct planner *planner, struct error *error)
{
    const struct {
        const char *option;
        uint32_t period;
        void (*add)(const struct planner *, uint32_t period);
    } groups[] = {
        {"sys-hardware-mem", planner->settings->memory_period, add_memory},
        {"sys-io-profiling", planner->settings->io_period, add_io},
        {"sys-interconnection-profiling", planner->settings->interconnection_period,
         add_interconnection},
    };
    struct plan *plan = planner->plan;

    plan->samples_device = plan->samples_cores;
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        size_t before = plan->channel_count;

        if (groups[i].period == 0)
            continue;
        groups[i].add(planner, groups[i].period);
        if (plan->channel_count == before)
            return error_set(error, ERROR_INVALID,
                             "Device %u is an %s, which has nothing for --%s. Remove that option.",
                             planner->device->physical, planner->chip->name, groups[i].option);
        plan->samples_device = true;
    }
    return true;
}

bool plan_make(const struct plan_settings *settings, const struct hal_device *device,
               struct plan *plan, struct error *error)
{
    const struct planner planner = {plan, settings, device, chip_find(device->chip)};

    *plan = (struct plan){.switches = settings->switches};
    if (!planner.chip)
        return error_set(error, ERROR_DEVICE,
                         "Device %u is a %s (chip %u), which profd " MSPROF_VERSION
                         " cannot profile.",
                         device->physical, device->soc, device->chip);
    if (settings->ai_core &&
        !metrics_select(planner.chip, settings->aic_metrics, &plan->counters, error))
        return false;

    if (settings->task_level != PROFD__TASK_LEVEL__TASK_LEVEL_OFF)
        plan->channel_count = task_channels_for_times(planner.chip, plan->channels);
    else if (settings->switches & PROFAPI_MSPROFTX)
        plan->channel_count = task_channels_for_markers(planner.chip, plan->channels);
    if (settings->ai_core)
        add_counters(&planner);
    add_task_details(&planner);
    return add_samplers(&planner, error);
}

size_t plan_select(const struct plan *plan, enum plan_side side, bool tasks_in_process,
                   struct hal_channel selected[HAL_MAX_CHANNELS])
{
    size_t count = 0;

    for (size_t i = 0; i < plan->channel_count; i++) {
        bool in_process = task_channels_run_in_process(plan->channels[i].id, plan->samples_cores,
                                                       tasks_in_process);

        if (in_process == (side == PLAN_IN_PROCESS))
            selected[count++] = plan->channels[i];
    }
    return count;
}
