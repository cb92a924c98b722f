#include "hal/sim/driver/channel_setup.h"

#include "common/ascend/driver_abi.h"
#include "common/bytes.h"
#include "common/macros.h"

enum {
    TAG_DELAYED = 1,
    ALL_CORES = CHANNEL_PMU_CUBE | CHANNEL_PMU_VECTOR,
    ALL_SCOPES = CHANNEL_PMU_PER_TASK | CHANNEL_PMU_SAMPLED | CHANNEL_PMU_PER_BLOCK |
                 CHANNEL_PMU_PER_SUB_TASK,
};

/* Management, AI CPU and copy tasks. */
#define ALL_TASK_STATES UINT32_C(0x87000001)

static const enum channel_id offered[] = {CHANNEL_TS_TRACK, CHANNEL_STARS_LOG,
                                          CHANNEL_FFTS_TASK_PMU};

size_t channel_setup_offered(const enum channel_id **ids)
{
    *ids = offered;
    return COUNT_OF(offered);
}

static bool are_switches(const void *data, size_t from, size_t to)
{
    for (size_t at = from; at < to; at += sizeof(uint32_t)) {
        if (load_u32(data, at) > CHANNEL_SWITCH_OFF)
            return false;
    }
    return true;
}

/* Flips are reported whatever is switched on, as in real captures. */
static int read_ts_track(const void *data, size_t size)
{
    struct channel_ts_track track;

    if (size != sizeof(track))
        return DRIVER_BAD_ARGUMENT;
    memcpy(&track, data, size);
    bool valid = are_switches(&track, offsetof(struct channel_ts_track, task_track),
                              offsetof(struct channel_ts_track, task_states)) &&
                 (track.task_states & ~ALL_TASK_STATES) == 0 &&
                 track.block_dim <= CHANNEL_SWITCH_OFF;
    return valid ? DRIVER_OK : DRIVER_BAD_ARGUMENT;
}

/* Older callers leave out the last field, or the last two. */
static int read_stars_log(struct channel_setup *setup, const void *data, size_t size)
{
    const size_t switches_size = offsetof(struct channel_stars_log, tag);
    struct channel_stars_log log = {0};

    if (size < switches_size || size > sizeof(log) || size % sizeof(uint32_t) != 0)
        return DRIVER_BAD_ARGUMENT;
    memcpy(&log, data, size);
    if (!are_switches(&log, 0, switches_size) || log.tag > TAG_DELAYED ||
        log.block_shrink > CHANNEL_SWITCH_OFF)
        return DRIVER_BAD_ARGUMENT;
    setup->logs_tasks = log.tasks == CHANNEL_SWITCH_ON;
    setup->delayed = log.tag == TAG_DELAYED;
    return DRIVER_OK;
}

static bool is_pmu_group(const struct channel_pmu_group *group)
{
    return (group->scope & ~ALL_SCOPES) == 0 && group->event_count <= CHANNEL_PMU_EVENTS;
}

static int read_ffts(struct channel_setup *setup, const void *data, size_t size)
{
    struct channel_ffts ffts;

    if (size != sizeof(ffts))
        return DRIVER_BAD_ARGUMENT;
    memcpy(&ffts, data, size);
    if (ffts.cores & CHANNEL_PMU_CUBE)
        setup->cube = ffts.cube;
    if (ffts.cores & CHANNEL_PMU_VECTOR)
        setup->vector = ffts.vector;
    if (ffts.cores == 0 || ffts.cores > ALL_CORES || ffts.tag > TAG_DELAYED ||
        !is_pmu_group(&setup->cube) || !is_pmu_group(&setup->vector))
        return DRIVER_BAD_ARGUMENT;
    if (ffts.marked_ranges_only ||
        ((setup->cube.scope | setup->vector.scope) & CHANNEL_PMU_SAMPLED))
        return DRIVER_NOT_OFFERED;
    setup->delayed = ffts.tag == TAG_DELAYED;
    return DRIVER_OK;
}

int channel_setup_read(struct channel_setup *setup, unsigned channel, const void *data, size_t size)
{
    *setup = (struct channel_setup){.id = channel};
    if (size > DRIVER_MAX_USER_DATA)
        return DRIVER_USER_DATA_TOO_LONG;
    if (!data)
        size = 0;
    switch (channel) {
    case CHANNEL_TS_TRACK:
        return read_ts_track(data, size);
    case CHANNEL_STARS_LOG:
        return read_stars_log(setup, data, size);
    case CHANNEL_FFTS_TASK_PMU:
        return read_ffts(setup, data, size);
    default:
        return DRIVER_NOT_OFFERED;
    }
}

bool channel_setup_wants_blocks(const struct channel_setup *setup)
{
    return (setup->cube.scope | setup->vector.scope) & CHANNEL_PMU_PER_BLOCK;
}
