#include "hal/sim/driver/channel_setup.h"

#include "common/bytes.h"
#include "common/macros.h"
#include "hal/sim/driver/driver.h"

enum {
    TAG_DELAYED = 1,
    ALL_CORES = CHANNEL_PMU_CUBE | CHANNEL_PMU_VECTOR,
    ALL_SCOPES = CHANNEL_PMU_PER_TASK | CHANNEL_PMU_SAMPLED | CHANNEL_PMU_PER_BLOCK |
                 CHANNEL_PMU_PER_SUB_TASK,
    OPERATOR_SCOPE = CHANNEL_PMU_PER_TASK | CHANNEL_PMU_PER_BLOCK,
};

#define ALL_TASK_STATES (CHANNEL_STATES_MANAGEMENT | CHANNEL_STATES_AI_CPU | CHANNEL_STATES_COPY)

/* A copy of the user data, padded with zeros. */
struct request {
    size_t size;
    uint32_t period_ms;
    union {
        unsigned char bytes[DRIVER_MAX_USER_DATA];
        struct channel_ts_track track;
        struct channel_stars_log stars;
        struct channel_hwts_log hwts;
        struct channel_ffts ffts;
        struct channel_acc acc;
        struct channel_ai_core ai_core;
        struct channel_l2_cache cache;
        struct channel_bandwidth bandwidth;
        struct channel_llc llc;
        struct channel_memory memory;
    };
};

static bool are_switches(const struct request *request, size_t from, size_t to)
{
    for (size_t at = from; at < to; at += sizeof(uint32_t)) {
        if (load_u32(request->bytes, at) > CHANNEL_SWITCH_OFF)
            return false;
    }
    return true;
}

static bool read_tag(struct channel_setup *setup, uint32_t tag)
{
    setup->delayed = tag == TAG_DELAYED;
    return tag <= TAG_DELAYED;
}

static bool read_period(struct channel_setup *setup, uint32_t period_ms)
{
    setup->period_ms = period_ms;
    return period_ms > 0;
}

static bool read_events(struct counter_setup *counters, uint32_t scope, uint32_t count,
                        const uint32_t events[CHANNEL_PMU_EVENTS])
{
    *counters = (struct counter_setup){scope, .count = count};
    memcpy(counters->events, events, CHANNEL_PMU_EVENTS * sizeof(*events));
    return count <= CHANNEL_PMU_EVENTS;
}

/* Flips are reported whatever is switched on, as in real captures. */
static bool read_ts_track(struct channel_setup *setup, const struct request *request)
{
    const struct channel_ts_track *track = &request->track;

    setup->logs_key_points = track->key_points == CHANNEL_SWITCH_ON;
    setup->logs_ai_cpu_states =
        (track->task_states & CHANNEL_STATES_AI_CPU) == CHANNEL_STATES_AI_CPU;
    return request->size == sizeof(*track) &&
           are_switches(request, offsetof(struct channel_ts_track, task_track),
                        offsetof(struct channel_ts_track, task_states)) &&
           (track->task_states & ~ALL_TASK_STATES) == 0 && track->block_dim <= CHANNEL_SWITCH_OFF;
}

/* Older callers leave out the last field, or the last two. */
static bool read_stars_log(struct channel_setup *setup, const struct request *request)
{
    const size_t switches_size = offsetof(struct channel_stars_log, tag);
    const struct channel_stars_log *log = &request->stars;

    setup->logs_tasks = log->tasks == CHANNEL_SWITCH_ON;
    return request->size >= switches_size && request->size <= sizeof(*log) &&
           request->size % sizeof(uint32_t) == 0 && are_switches(request, 0, switches_size) &&
           log->block_shrink <= CHANNEL_SWITCH_OFF && read_tag(setup, log->tag);
}

static bool read_hwts_log(struct channel_setup *setup, const struct request *request)
{
    setup->logs_tasks = true;
    return request->size == sizeof(request->hwts) && read_tag(setup, request->hwts.tag);
}

/* Tasks are counted on one channel and cores are sampled on another. */
static bool read_pmu_group(struct channel_setup *setup, enum core_kind kind,
                           const struct channel_acc_group *group, unsigned most_events)
{
    bool sampled = setup->id == CHANNEL_FFTS_SAMPLED_PMU;
    struct counter_setup *counters = &setup->cores[kind];

    *counters = (struct counter_setup){group->scope, group->event_count,
                                       .for_operator = group->scope == OPERATOR_SCOPE};
    for (unsigned slot = 0; slot < most_events; slot++)
        counters->events[slot] = group->events[slot];
    return (group->scope & ~ALL_SCOPES) == 0 && group->event_count <= most_events &&
           (!setup->counts_ranges || counters->for_operator) &&
           sampled == !!(group->scope & CHANNEL_PMU_SAMPLED) &&
           (!sampled || read_period(setup, group->period));
}

static struct channel_acc widen(const struct channel_ffts *ffts)
{
    struct channel_acc acc = {
        .cores = ffts->cores, .tag = ffts->tag, .marked_ranges_only = ffts->marked_ranges_only};

    memcpy(&acc.cube, &ffts->cube, sizeof(ffts->cube));
    memcpy(&acc.vector, &ffts->vector, sizeof(ffts->vector));
    return acc;
}

static bool read_ffts(struct channel_setup *setup, const struct request *request)
{
    bool wide = driver_facts()->family == CHIP_FAMILY_V6;
    unsigned most_events = wide ? CHANNEL_ACC_EVENTS : CHANNEL_PMU_EVENTS;
    struct channel_acc acc = wide ? request->acc : widen(&request->ffts);

    setup->counts_ranges = acc.marked_ranges_only;
    return request->size == (wide ? sizeof(request->acc) : sizeof(request->ffts)) &&
           acc.cores != 0 && acc.cores <= ALL_CORES && acc.marked_ranges_only <= 1 &&
           read_tag(setup, acc.tag) &&
           (!(acc.cores & CHANNEL_PMU_CUBE) ||
            read_pmu_group(setup, CORE_CUBE, &acc.cube, most_events)) &&
           (!(acc.cores & CHANNEL_PMU_VECTOR) ||
            read_pmu_group(setup, CORE_VECTOR, &acc.vector, most_events));
}

static bool read_ai_core(struct channel_setup *setup, const struct request *request)
{
    const struct channel_ai_core *core = &request->ai_core;
    uint32_t scope = core->sampled ? CHANNEL_PMU_SAMPLED : CHANNEL_PMU_PER_TASK;
    bool has_events = read_events(&setup->cores[CORE_CUBE], scope, core->event_count, core->events);

    /* Only `msprof op` names more cores than the chip has. */
    setup->cores[CORE_CUBE].for_operator =
        !core->sampled && (uint64_t)core->core_mask >> driver_chip()->cube_cores;
    return request->size == sizeof(*core) && core->sampled <= 1 && read_tag(setup, core->tag) &&
           has_events && (!core->sampled || read_period(setup, core->period));
}

static bool ends_with_events(const struct request *request, size_t offset, uint32_t count)
{
    return count > 0 && request->size == offset + count * sizeof(uint32_t);
}

static bool read_cache(struct channel_setup *setup, const struct request *request)
{
    const struct channel_l2_cache *cache = &request->cache;

    return ends_with_events(request, offsetof(struct channel_l2_cache, events),
                            cache->event_count) &&
           read_events(&setup->cache, CHANNEL_PMU_PER_TASK, cache->event_count, cache->events);
}

static bool read_bandwidth(struct channel_setup *setup, const struct request *request)
{
    const struct channel_bandwidth *bandwidth = &request->bandwidth;

    if (bandwidth->event_count > COUNT_OF(bandwidth->events) ||
        bandwidth->master != CHANNEL_ANY_MASTER)
        return false;
    for (uint32_t i = 0; i < bandwidth->event_count; i++) {
        if (bandwidth->events[i] > CHANNEL_BANDWIDTH_WRITE)
            return false;
        setup->samples_reads |= bandwidth->events[i] == CHANNEL_BANDWIDTH_READ;
        setup->samples_writes |= bandwidth->events[i] == CHANNEL_BANDWIDTH_WRITE;
    }
    return ends_with_events(request, offsetof(struct channel_bandwidth, events),
                            bandwidth->event_count) &&
           read_period(setup, request->period_ms);
}

static bool read_llc(struct channel_setup *setup, const struct request *request)
{
    setup->samples_reads = request->llc.mode == CHANNEL_LLC_READ;
    setup->samples_writes = request->llc.mode == CHANNEL_LLC_WRITE;
    return request->size == sizeof(request->llc) &&
           (setup->samples_reads || setup->samples_writes) &&
           read_period(setup, request->period_ms);
}

static bool read_memory(struct channel_setup *setup, const struct request *request)
{
    setup->host_time_in_ticks = request->memory.host_time_in_ticks;
    return request->size == sizeof(request->memory) &&
           request->memory.whole_device == (setup->id == CHANNEL_DEVICE_MEMORY) &&
           read_period(setup, request->period_ms);
}

/* The clock never changes, so there is nothing to say after the first sample. */
static bool read_frequency(struct channel_setup *setup, const struct request *request)
{
    return request->size == sizeof(struct channel_frequency) && read_period(setup, UINT32_MAX);
}

static bool read_link(struct channel_setup *setup, const struct request *request)
{
    return request->size == 0 && read_period(setup, request->period_ms);
}

static bool read_nothing(UNUSED struct channel_setup *setup, const struct request *request)
{
    return request->size == 0;
}

static bool (*const readers[DRIVER_MAX_CHANNELS])(struct channel_setup *,
                                                  const struct request *) = {
    [CHANNEL_HBM] = read_bandwidth,
    [CHANNEL_PCIE] = read_link,
    [CHANNEL_NIC] = read_link,
    [CHANNEL_DDR] = read_bandwidth,
    [CHANNEL_LLC] = read_llc,
    [CHANNEL_HCCS] = read_link,
    [CHANNEL_AI_CORE] = read_ai_core,
    [CHANNEL_TS_TRACK] = read_ts_track,
    [CHANNEL_HWTS_LOG] = read_hwts_log,
    [CHANNEL_L2_CACHE] = read_cache,
    [CHANNEL_STARS_LOG] = read_stars_log,
    [CHANNEL_FFTS_TASK_PMU] = read_ffts,
    [CHANNEL_FFTS_SAMPLED_PMU] = read_ffts,
    [CHANNEL_ROCE] = read_link,
    [CHANNEL_PROCESS_MEMORY] = read_memory,
    [CHANNEL_DEVICE_MEMORY] = read_memory,
    [CHANNEL_FREQUENCY] = read_frequency,
    [CHANNEL_MODULE_MEMORY] = read_memory,
    [CHANNEL_AI_CPU] = read_nothing,
};

int channel_setup_read(struct channel_setup *setup, unsigned channel,
                       const struct driver_start *start)
{
    struct request request = {.period_ms = start->period_ms};

    *setup = (struct channel_setup){.id = channel};
    if (start->user_data_size > DRIVER_MAX_USER_DATA)
        return DRIVER_USER_DATA_TOO_LONG;
    if (start->user_data) {
        request.size = start->user_data_size;
        memcpy(request.bytes, start->user_data, request.size);
    }
    return readers[channel](setup, &request) ? DRIVER_OK : DRIVER_BAD_ARGUMENT;
}

bool channel_setup_wants_blocks(const struct channel_setup *setup)
{
    return setup->period_ms == 0 &&
           (setup->cores[CORE_CUBE].scope | setup->cores[CORE_VECTOR].scope) &
               CHANNEL_PMU_PER_BLOCK;
}
