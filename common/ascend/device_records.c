#include "common/ascend/device_records.h"

#include "common/bytes.h"

#include <stddef.h>

/* The function, in the low bits of a STARS or V6 record's first word. */
enum {
    FUNCTION_TASK_START = 0,
    FUNCTION_TASK_END = 1,
    FUNCTION_FIRST_OTHER = 22, /* fusion tasks, then samples */
    FUNCTION_LAST_OTHER = 29,
    FUNCTION_SUB_TASK_START = 34,
    FUNCTION_SUB_TASK_END = 35,
    FUNCTION_BLOCK_START = 36,
    FUNCTION_BLOCK_END = 37,
    FUNCTION_CONTEXT_PMU = 40,
    FUNCTION_BLOCK_PMU = 41,
    FUNCTION_V6_TASK_PMU = 42,
};

enum {
    SQE_AI_CORE = 0,
    SQE_V6_VECTOR = 1,
    SQE_VECTOR = 2,
    SQE_PLACE_HOLDER = 3,
    SQE_EVENT_RECORD = 4,
    SUB_TASK_CUBE = 0,
    SUB_TASK_VECTOR = 1,
    SUB_TASK_MIX_CUBE = 6,
    SUB_TASK_MIX_VECTOR = 7,
    FFTS_CUBE_ONLY = 0,
    FFTS_PLUS = 4,
};

enum {
    PLAIN_STREAM_MASK = 0x7ff,
    PLAIN_HIGH_TASK_FLAG = 0x1000,
    PLAIN_SWAPPED_FLAG = 0x2000,
    EXPANDED_STREAM_MASK = 0x7fff,
    EXPANDED_SWAPPED_FLAG = 0x8000,
};

struct PACKED stars_head {
    uint16_t function : 6;
    uint16_t counter : 4;
    uint16_t sqe_type : 6;
    uint16_t magic;
    uint16_t stream; /* on V6 these two are the task id */
    uint16_t task;
};

/* A V6 record ends with these fields. */
struct PACKED stars_log {
    struct stars_head head;
    uint64_t ticks;
    uint8_t sub_task_type;
    uint8_t reserved;
    uint16_t context;
    uint16_t ffts_type;
    uint16_t thread;
};

struct PACKED stars_pmu {
    struct stars_head head;
    uint64_t reserved;
    uint16_t sub_task_type : 8;
    uint16_t : 2;
    uint16_t overflowed : 1;
    uint16_t : 5;
    uint16_t context;
    uint16_t on_vector_core : 1;
    uint16_t : 12;
    uint16_t ffts_type : 3;
    uint8_t block[10];
    uint64_t cycles;
    uint64_t unused;
    uint64_t counters[8];
    uint64_t start;
    uint64_t end;
};

struct PACKED v6_pmu {
    struct stars_head head;
    uint64_t cycles;
    uint8_t context_type;
    uint8_t leads : 1;
    uint8_t mixed : 1;
    uint8_t overflowed : 1;
    uint8_t : 5;
    uint16_t reserved;
    uint8_t on_vector_core : 1;
    uint8_t : 7;
    uint8_t block[11];
    uint64_t counters[10];
    uint64_t start;
    uint64_t end;
};

struct PACKED hwts_log {
    uint8_t kind : 3; /* 0 start, 1 end */
    uint8_t : 1;
    uint8_t counter : 4;
    uint8_t sqe_type;
    uint8_t reserved[4];
    uint16_t task;
    uint64_t ticks;
    uint32_t stream;
};

struct PACKED hwts_pmu {
    uint8_t head[6];
    uint16_t task;
    uint64_t reserved;
    uint64_t cycles;
    uint64_t unused;
    uint64_t counters[8];
    uint32_t stream;
};

/* Follows a mode word and the counters. */
struct PACKED core_sample_tail {
    uint64_t cycles;
    uint64_t time;
    uint8_t counter_count;
    uint8_t core;
    uint8_t reserved[6];
};

struct PACKED ts_track {
    uint8_t mode;
    uint8_t tag;
    uint16_t size;
    uint32_t reserved;
    uint64_t ticks;
    union {
        struct PACKED {
            uint64_t index;
            uint64_t model;
            union {
                struct PACKED {
                    uint16_t stream, task, point;
                } narrow;
                struct PACKED {
                    uint16_t point, stream;
                    uint32_t task;
                } v6;
            };
        } step;
        struct PACKED {
            uint16_t stream, task, type;
            uint8_t state;
        } task_state;
        struct PACKED {
            uint16_t stream, number, type, task;
        } flip;
        struct PACKED {
            uint16_t stream, task;
            uint32_t value;
        } block_dim;
    };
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
