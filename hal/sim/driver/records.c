#include "hal/sim/driver/records.h"

#include "common/ascend/device_layouts.h"
#include "common/ascend/device_records.h"
#include "common/ascend/sample_layouts.h"
#include "common/bytes.h"
#include "hal/sim/driver/ai_cpu_records.h"
#include "hal/sim/driver/driver.h"
#include "hal/sim/driver/events.h"

enum {
    TRACK_MODE = 1,
    FFTS_MIX = 5,
};

static uint64_t start_ticks(const struct channel *channel, const struct task_report *report)
{
    return driver_ticks(channel->physical, report->start_ns);
}

static uint64_t end_ticks(const struct channel *channel, const struct task_report *report)
{
    return driver_ticks(channel->physical, report->end_ns);
}

/* A real 910B logs vector kernels as SQE_AI_CORE too. */
static unsigned sqe_type_of(const struct task_report *report)
{
    bool v6 = driver_facts()->family == CHIP_FAMILY_V6;

    switch (report->type) {
    case HOST_TASK_KERNEL_AICORE:
        return SQE_AI_CORE;
    case HOST_TASK_KERNEL_AIVEC:
        return v6 ? SQE_V6_VECTOR : SQE_AI_CORE;
    case HOST_TASK_KERNEL_AICPU:
        return v6 ? SQE_V6_AI_CPU : SQE_AI_CPU;
    case HOST_TASK_EVENT_RECORD:
        return v6 ? SQE_NOTIFY_RECORD : SQE_EVENT_RECORD;
    case HOST_TASK_EVENT_WAIT:
        return v6 ? SQE_NOTIFY_WAIT : SQE_EVENT_WAIT;
    case HOST_TASK_NOTIFY_RECORD:
        return SQE_NOTIFY_RECORD;
    case HOST_TASK_NOTIFY_WAIT:
        return SQE_NOTIFY_WAIT;
    case HOST_TASK_CMO:
    case HOST_TASK_MEMCPY_ASYNC:
        return driver_facts()->family == CHIP_FAMILY_HWTS ? SQE_HWTS_SDMA : SQE_SDMA;
    default:
        return SQE_PLACE_HOLDER;
    }
}

static struct stars_head head_of(const struct channel *channel, const struct task_report *report,
                                 unsigned function)
{
    /* V6 chips have one 32-bit task id in the two words. */
    bool v6 = driver_facts()->family == CHIP_FAMILY_V6;

    return (struct stars_head){
        .function = function,
        .counter = channel->totals.records % DEVICE_COUNTER_MODULUS,
        .sqe_type = sqe_type_of(report),
        .magic = DEVICE_MAGIC,
        .stream = v6 ? report->task : report->stream,
        .task = v6 ? report->flip : report->task,
    };
}

static struct hwts_log hwts_head_of(const struct channel *channel, const struct task_report *report)
{
    return (struct hwts_log){
        .counter = channel->totals.records % DEVICE_COUNTER_MODULUS,
        .sqe_type = sqe_type_of(report),
        .magic = DEVICE_MAGIC,
        .task = report->task,
        .stream = report->stream,
    };
}

static void write_edge(struct channel *channel, const struct task_report *report, unsigned function,
                       uint64_t ticks)
{
    if (driver_facts()->family == CHIP_FAMILY_HWTS) {
        struct hwts_log log = hwts_head_of(channel, report);

        log.kind = function;
        log.ticks = ticks;
        channel_append(channel, &log, sizeof(log), driver_facts()->task_log_size);
    } else {
        struct stars_log log = {.head = head_of(channel, report, function), .ticks = ticks};

        channel_append(channel, &log, sizeof(log), driver_facts()->task_log_size);
    }
}

static bool is_timed_by_track(const struct task_report *report)
{
    return report->unit == UNIT_AI_CPU && driver_facts()->tracks_ai_cpu;
}

static void write_log(struct channel *channel, const struct task_report *report)
{
    if (!channel->setup.logs_tasks || !report_is_logged_task(report) || is_timed_by_track(report))
        return;
    write_edge(channel, report, FUNCTION_TASK_START, start_ticks(channel, report));
    write_edge(channel, report, FUNCTION_TASK_END, end_ticks(channel, report));
}

static void append_track(struct channel *channel, enum device_track_tag tag, uint64_t ticks,
                         struct ts_track *track)
{
    track->mode = TRACK_MODE;
    track->tag = tag;
    track->size = DEVICE_TRACK_SIZE;
    track->ticks = ticks;
    channel_write(channel, track, sizeof(*track));
}

static void fill_step(struct ts_track *track, const struct task_report *report)
{
    track->step.index = report->index;
    track->step.model = report->model;
    if (driver_facts()->family == CHIP_FAMILY_V6) {
        track->step.v6.point = report->point;
        track->step.v6.stream = report->stream;
        track->step.v6.task = (uint32_t)report->flip << 16 | report->task;
    } else {
        track->step.narrow.point = report->point;
        track->step.narrow.stream = report->stream;
        track->step.narrow.task = report->task;
    }
}

static void write_track(struct channel *channel, const struct task_report *report)
{
    struct ts_track track;

    memset(&track, 0, sizeof(track));
    if (report->kind != REPORT_TASK)
        return;
    if (report->type == HOST_TASK_FLIP) {
        track.flip =
            (__typeof__(track.flip)){report->stream, report->flip, HOST_TASK_FLIP, report->task};
        append_track(channel, DEVICE_TRACK_FLIP, start_ticks(channel, report), &track);
    } else if (report->type == HOST_TASK_PROFILER_TRACE_EX && channel->setup.logs_key_points) {
        fill_step(&track, report);
        append_track(channel, DEVICE_TRACK_STEP, start_ticks(channel, report), &track);
    } else if (is_timed_by_track(report) && channel->setup.logs_ai_cpu_states) {
        track.task_state = (__typeof__(track.task_state)){report->stream, report->task,
                                                          report->type, DEVICE_TASK_STARTED};
        append_track(channel, DEVICE_TRACK_TASK_STATE, start_ticks(channel, report), &track);
        track.task_state.state = DEVICE_TASK_ENDED;
        append_track(channel, DEVICE_TRACK_TASK_STATE, end_ticks(channel, report), &track);
    }
}

void records_fill_counters(void *slots, const struct counter_setup *counters,
                           const uint64_t activity[ACTIVITY_COUNT])
{
    for (uint32_t slot = 0; slot < counters->count; slot++)
        store_u64(slots, slot * sizeof(uint64_t),
                  (counters->for_operator ? events_count_for_operator : events_count_on_core)(
                      driver_chip(), counters->events[slot], activity));
}

#define COUNTERS_IN(record) ((char *)&(record) + offsetof(__typeof__(record), counters))

static void write_hwts_pmu(struct channel *channel, const struct task_report *report,
                           const struct counter_setup *counters)
{
    struct hwts_log head = hwts_head_of(channel, report);
    struct hwts_pmu pmu = {.task = report->task,
                           .cycles = report->activity[ACTIVITY_TOTAL_CYCLES],
                           .stream = report->stream};

    memcpy(pmu.head, &head, sizeof(pmu.head));
    records_fill_counters(COUNTERS_IN(pmu), counters, report->activity);
    channel_append(channel, &pmu, sizeof(pmu), driver_facts()->task_pmu_size);
}

static void write_stars_pmu(struct channel *channel, const struct task_report *report,
                            const struct counter_setup *counters)
{
    bool is_block = report_is_of_block(report);
    bool on_vector = report->unit == UNIT_VECTOR;
    struct stars_pmu pmu;

    memset(&pmu, 0, sizeof(pmu));
    pmu.head = head_of(channel, report, is_block ? FUNCTION_BLOCK_PMU : FUNCTION_CONTEXT_PMU);
    pmu.ffts_type = !driver_facts()->split_cores ? FFTS_MIX
                    : on_vector                  ? FFTS_VECTOR_ONLY
                                                 : FFTS_CUBE_ONLY;
    pmu.on_vector_core = is_block && on_vector;
    pmu.core = report->core;
    pmu.block = is_block ? report->block : 0;
    pmu.sub_block = is_block ? report->sub_block : 0;
    pmu.cycles = report->activity[ACTIVITY_TOTAL_CYCLES];
    pmu.unused = UINT64_MAX;
    pmu.start = start_ticks(channel, report);
    pmu.end = end_ticks(channel, report);
    records_fill_counters(COUNTERS_IN(pmu), counters, report->activity);
    channel_write(channel, &pmu, sizeof(pmu));
}

static void write_v6_pmu(struct channel *channel, const struct task_report *report,
                         const struct counter_setup *counters)
{
    bool is_block = report_is_of_block(report);
    struct v6_pmu pmu;

    memset(&pmu, 0, sizeof(pmu));
    pmu.head = head_of(channel, report, is_block ? FUNCTION_BLOCK_PMU : FUNCTION_V6_TASK_PMU);
    pmu.leads = true;
    pmu.on_vector_core = report->unit == UNIT_VECTOR;
    pmu.core = report->core;
    pmu.block = is_block ? report->block : 0;
    pmu.sub_block = is_block ? report->sub_block : 0;
    pmu.cycles = report->activity[ACTIVITY_TOTAL_CYCLES];
    pmu.start = start_ticks(channel, report);
    pmu.end = end_ticks(channel, report);
    records_fill_counters(COUNTERS_IN(pmu), counters, report->activity);
    channel_write(channel, &pmu, sizeof(pmu));
}

/* A request for the blocks of tasks, but not of sub-tasks, gets no record of the whole task. */
static bool is_wanted(const struct channel_setup *setup, const struct counter_setup *counters,
                      const struct task_report *report)
{
    bool per_block = counters->scope & CHANNEL_PMU_PER_BLOCK;

    if (report->kind == REPORT_RANGE)
        return setup->counts_ranges && per_block;
    if (report->kind == REPORT_BLOCK)
        return per_block && !(setup->counts_ranges && report->details & DETAIL_HAS_RANGE);
    return counters->scope & CHANNEL_PMU_PER_TASK && !(per_block && counters->for_operator);
}

static void write_pmu(struct channel *channel, const struct task_report *report)
{
    static void (*const writers[])(struct channel *, const struct task_report *,
                                   const struct counter_setup *) = {
        [CHIP_FAMILY_HWTS] = write_hwts_pmu,
        [CHIP_FAMILY_STARS] = write_stars_pmu,
        [CHIP_FAMILY_V6] = write_v6_pmu,
    };
    const struct counter_setup *counters = &channel->setup.cores[report_core_kind(report)];

    if (!report_ran_on_cores(report) || !is_wanted(&channel->setup, counters, report))
        return;
    struct task_report counted = *report;
    if (channel->setup.counts_ranges && report->kind == REPORT_BLOCK)
        memset(counted.activity, 0, sizeof(counted.activity));
    writers[driver_facts()->family](channel, &counted, counters);
}

static void write_cache(struct channel *channel, const struct task_report *report)
{
    struct cache_record record = {
        .task_type = report->type, .stream = report->stream, .task = report->task};

    if (report->kind != REPORT_TASK || !report_ran_on_cores(report) ||
        !(report->details & DETAIL_CACHE))
        return;
    for (uint32_t slot = 0; slot < channel->setup.cache.count; slot++)
        record.counters[slot] =
            events_count_on_cache(channel->setup.cache.events[slot], report->activity);
    channel_write(channel, &record, sizeof(record));
}

void records_write(struct channel *channel, const struct task_report *report)
{
    static void (*const writers[DRIVER_MAX_CHANNELS])(struct channel *,
                                                      const struct task_report *) = {
        [CHANNEL_AI_CORE] = write_pmu,           [CHANNEL_TS_TRACK] = write_track,
        [CHANNEL_HWTS_LOG] = write_log,          [CHANNEL_L2_CACHE] = write_cache,
        [CHANNEL_STARS_LOG] = write_log,         [CHANNEL_FFTS_TASK_PMU] = write_pmu,
        [CHANNEL_AI_CPU] = ai_cpu_records_write,
    };

    writers[channel->setup.id](channel, report);
}
