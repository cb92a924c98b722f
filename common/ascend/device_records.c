#include "common/ascend/device_records.h"

#include "common/ascend/device_layouts.h"
#include "common/ascend/host_records.h"
#include "common/bytes.h"

#include <stddef.h>

enum {
    PLAIN_STREAM_MASK = 0x7ff,
    PLAIN_HIGH_TASK_FLAG = 0x1000,
    PLAIN_SWAPPED_FLAG = 0x2000,
    EXPANDED_STREAM_MASK = 0x7fff,
    EXPANDED_SWAPPED_FLAG = 0x8000,
};

_Static_assert(sizeof(struct stars_pmu) == 128 && sizeof(struct v6_pmu) == 128, "task PMU");
_Static_assert(offsetof(struct hwts_pmu, stream) == 96, "HWTS PMU");
_Static_assert(sizeof(struct ts_track) == DEVICE_TRACK_SIZE, "ts_track");

#define COUNTERS_OF(pmu, raw)                                                                      \
    ((pmu)->counters = (const char *)(raw) + offsetof(__typeof__(*(raw)), counters),               \
     (pmu)->counter_count = COUNT_OF((raw)->counters))

struct device_ids device_ids_decode(uint16_t stream, uint16_t task, bool expanded)
{
    /* The scheduler moves bits between the words, and flags in the stream's say which. */
    uint32_t moved = expanded ? EXPANDED_STREAM_MASK : PLAIN_HIGH_TASK_FLAG - 1;
    uint32_t mask = expanded ? EXPANDED_STREAM_MASK : PLAIN_STREAM_MASK;

    if (!expanded && stream & PLAIN_HIGH_TASK_FLAG) {
        uint32_t low = PLAIN_SWAPPED_FLAG - 1;
        return (struct device_ids){stream & mask, (task & low) | (stream & ~low)};
    }
    if (stream & (expanded ? EXPANDED_SWAPPED_FLAG : PLAIN_SWAPPED_FLAG))
        return (struct device_ids){task & mask, (stream & moved) | (task & ~moved)};
    return (struct device_ids){stream & mask, task};
}

struct device_ids device_detail_ids(struct device_dialect dialect, uint16_t stream, uint16_t task)
{
    if (dialect.chip->family == CHIP_FAMILY_V6)
        return (struct device_ids){stream, task};
    if (dialect.chip->family == CHIP_FAMILY_HWTS)
        return (struct device_ids){stream & PLAIN_STREAM_MASK, task};
    return device_ids_decode(stream, task, dialect.expanded_ids);
}

static struct device_ids head_ids(struct device_dialect dialect, const struct stars_head *head)
{
    if (dialect.chip->family == CHIP_FAMILY_V6)
        return (struct device_ids){0, (uint32_t)head->task << 16 | head->stream};
    return device_ids_decode(head->stream, head->task, dialect.expanded_ids);
}

static enum device_decoded decode_hwts_edge(const struct hwts_log *log, struct device_edge *edge)
{
    *edge = (struct device_edge){
        .ticks = log->ticks,
        .ids = {log->stream & PLAIN_STREAM_MASK, log->task},
        .context = DEVICE_NO_CONTEXT,
        .type = log->sqe_type,
        .counter = log->counter,
        .is_end = log->kind == 1,
    };
    return log->kind <= 1 ? DEVICE_DECODED : DEVICE_OTHER;
}

enum device_decoded device_decode_edge(struct device_dialect dialect, const void *record,
                                       struct device_edge *edge)
{
    if (dialect.chip->family == CHIP_FAMILY_HWTS)
        return decode_hwts_edge(record, edge);
    const struct stars_log *log = record;
    unsigned function = log->head.function;

    *edge = (struct device_edge){
        .ticks = log->ticks,
        .ids = head_ids(dialect, &log->head),
        .context = DEVICE_NO_CONTEXT,
        .type = log->head.sqe_type,
        .counter = log->head.counter,
        .is_end = function & 1,
    };
    switch (function) {
    case FUNCTION_TASK_START:
    case FUNCTION_TASK_END:
        if (dialect.expanded_ids && dialect.chip->family == CHIP_FAMILY_STARS &&
            (edge->type == SQE_PLACE_HOLDER || edge->type == SQE_EVENT_RECORD))
            edge->ids =
                (struct device_ids){log->head.stream & EXPANDED_STREAM_MASK, log->head.task};
        return DEVICE_DECODED;
    case FUNCTION_SUB_TASK_START:
    case FUNCTION_SUB_TASK_END:
        edge->context = log->context;
        edge->thread = log->thread;
        edge->type = log->sub_task_type;
        return DEVICE_DECODED;
    case FUNCTION_FIRST_OTHER ... FUNCTION_LAST_OTHER:
    case FUNCTION_BLOCK_START:
    case FUNCTION_BLOCK_END:
        return DEVICE_OTHER;
    default:
        return DEVICE_UNKNOWN;
    }
}

bool device_type_is_kernel(const struct chip *chip, const struct device_edge *edge)
{
    if (edge->context != DEVICE_NO_CONTEXT)
        return edge->type <= SUB_TASK_VECTOR || edge->type == SUB_TASK_MIX_CUBE ||
               edge->type == SUB_TASK_MIX_VECTOR;
    return edge->type == SQE_AI_CORE ||
           edge->type == (chip->family == CHIP_FAMILY_V6 ? SQE_V6_VECTOR : SQE_VECTOR);
}

static enum device_decoded decode_stars_pmu(const struct stars_pmu *raw, struct device_pmu *pmu)
{
    bool sub_task = raw->ffts_type == FFTS_PLUS;
    bool cube_leads =
        raw->ffts_type == FFTS_CUBE_ONLY || (sub_task && (raw->sub_task_type == SUB_TASK_CUBE ||
                                                          raw->sub_task_type == SUB_TASK_MIX_CUBE));

    if (sub_task)
        pmu->context = raw->context;
    pmu->cycles = raw->cycles;
    pmu->start_ticks = raw->start;
    pmu->end_ticks = raw->end;
    COUNTERS_OF(pmu, raw);
    if (raw->head.function == FUNCTION_CONTEXT_PMU) {
        pmu->core = cube_leads ? CORE_CUBE : CORE_VECTOR;
        pmu->overflowed = raw->overflowed;
        return DEVICE_DECODED;
    }
    bool mixed = sub_task && (raw->sub_task_type == SUB_TASK_MIX_CUBE ||
                              raw->sub_task_type == SUB_TASK_MIX_VECTOR);
    pmu->core = raw->on_vector_core ? CORE_VECTOR : CORE_CUBE;
    pmu->scope = mixed && cube_leads == raw->on_vector_core ? DEVICE_PMU_FOLLOWER_BLOCK
                                                            : DEVICE_PMU_LEADER_BLOCK;
    return raw->head.function == FUNCTION_BLOCK_PMU ? DEVICE_DECODED : DEVICE_UNKNOWN;
}

static enum device_decoded decode_v6_pmu(const struct v6_pmu *raw, struct device_pmu *pmu)
{
    pmu->scope = raw->mixed && !raw->leads ? DEVICE_PMU_FOLLOWERS : DEVICE_PMU_TASK;
    pmu->core = raw->on_vector_core ? CORE_VECTOR : CORE_CUBE;
    pmu->overflowed = raw->overflowed;
    pmu->cycles = raw->cycles;
    pmu->start_ticks = raw->start;
    pmu->end_ticks = raw->end;
    COUNTERS_OF(pmu, raw);
    if (raw->head.function == FUNCTION_V6_TASK_PMU)
        return DEVICE_DECODED;
    return raw->head.function == FUNCTION_BLOCK_PMU ? DEVICE_OTHER : DEVICE_UNKNOWN;
}

enum device_decoded device_decode_pmu(struct device_dialect dialect, const void *record,
                                      struct device_pmu *pmu)
{
    *pmu = (struct device_pmu){.context = DEVICE_NO_CONTEXT};
    if (dialect.chip->family == CHIP_FAMILY_HWTS) {
        const struct hwts_pmu *raw = record;

        pmu->ids = (struct device_ids){raw->stream & PLAIN_STREAM_MASK, raw->task};
        pmu->cycles = raw->cycles;
        COUNTERS_OF(pmu, raw);
        return DEVICE_DECODED;
    }
    pmu->ids = head_ids(dialect, record);
    return dialect.chip->family == CHIP_FAMILY_V6 ? decode_v6_pmu(record, pmu)
                                                  : decode_stars_pmu(record, pmu);
}

static uint32_t counters_per_core(const struct chip *chip)
{
    return chip->family == CHIP_FAMILY_V6 ? COUNT_OF((struct v6_pmu){0}.counters)
                                          : COUNT_OF((struct stars_pmu){0}.counters);
}

uint32_t device_core_sample_size(const struct chip *chip)
{
    return (1 + counters_per_core(chip)) * sizeof(uint64_t) + sizeof(struct core_sample_tail);
}

bool device_decode_core_sample(const struct chip *chip, const void *record,
                               struct device_core_sample *sample)
{
    const char *counters = (const char *)record + sizeof(uint64_t);
    uint32_t count = counters_per_core(chip);
    const struct core_sample_tail *tail = (const void *)(counters + count * sizeof(uint64_t));

    *sample = (struct device_core_sample){tail->time, tail->cycles, counters, count, tail->core};
    return load_u8(record, 0) != 0;
}

static void decode_step(const struct chip *chip, const struct ts_track *raw,
                        struct device_track *track)
{
    track->index = raw->step.index;
    track->model = (uint32_t)raw->step.model;
    if (chip->family == CHIP_FAMILY_V6) {
        track->ids = (struct device_ids){raw->step.v6.stream, raw->step.v6.task};
        track->value = raw->step.v6.point;
    } else {
        track->ids = (struct device_ids){raw->step.narrow.stream, raw->step.narrow.task};
        track->value = raw->step.narrow.point;
    }
}

enum device_decoded device_decode_track(struct device_dialect dialect, const void *record,
                                        struct device_track *track)
{
    const struct ts_track *raw = record;

    *track = (struct device_track){.tag = raw->tag, .ticks = raw->ticks};
    switch (raw->tag) {
    case DEVICE_TRACK_STEP:
        decode_step(dialect.chip, raw, track);
        break;
    case DEVICE_TRACK_TASK_STATE:
        track->ids = (struct device_ids){raw->task_state.stream, raw->task_state.task};
        track->task_type = raw->task_state.type;
        track->value = raw->task_state.state;
        break;
    case DEVICE_TRACK_FLIP:
        track->ids = (struct device_ids){raw->flip.stream, raw->flip.task};
        track->value = raw->flip.number;
        break;
    case DEVICE_TRACK_BLOCK_DIM:
        track->ids = (struct device_ids){raw->block_dim.stream, raw->block_dim.task};
        track->value = raw->block_dim.value;
        break;
    default:
        /* The tags below these are the scheduler's own timeline and status reports. */
        return raw->tag < DEVICE_TRACK_FLIP ? DEVICE_OTHER : DEVICE_UNKNOWN;
    }
    bool wide = dialect.expanded_ids || dialect.chip->family == CHIP_FAMILY_V6;
    track->ids.stream &= wide ? EXPANDED_STREAM_MASK : PLAIN_STREAM_MASK;
    return DEVICE_DECODED;
}

bool device_track_edge(const struct chip *chip, const struct device_track *track,
                       struct device_edge *edge)
{
    *edge = (struct device_edge){.ticks = track->ticks,
                                 .ids = track->ids,
                                 .context = DEVICE_NO_CONTEXT,
                                 .type = SQE_AI_CPU,
                                 .is_end = track->value == DEVICE_TASK_ENDED};
    return chip->tracks_ai_cpu && track->tag == DEVICE_TRACK_TASK_STATE &&
           track->task_type == HOST_TASK_KERNEL_AICPU &&
           (edge->is_end || track->value == DEVICE_TASK_STARTED);
}
