/* The cores' counters, read for each task or sampled for each core, and the clock behind them. */
#include "client/parse/stages.h"

#include "client/base/sort.h"
#include "client/parse/key_index.h"
#include "client/parse/stream.h"
#include "common/ascend/sample_layouts.h"

/* A core's first sample has none before it to measure from; the vendor's tools assume a second. */
#define FIRST_SAMPLE_NS ((double)NS_PER_S)

static const struct finding_kind stray_reading = {"pmu_without_task", "PMU records",
                                                  "skipped for matching no task", true};
static const struct finding_kind overflowed = {"pmu_overflow", "PMU records",
                                               "in which a counter overflowed", false};

struct pmu_matcher {
    struct device *device;
    const struct chip *chip;
    struct key_index index;
    size_t indexed;
};

DEFINE_SORT(sort_clock_steps, struct clock_step, a->time < b->time)
DEFINE_SORT(sort_core_samples, struct core_sample, a->time < b->time)
DEFINE_SORT(sort_core_totals, struct core_total,
            map_key(a->kind, a->core) < map_key(b->kind, b->core))

void device_read_clock_steps(struct device *device)
{
    struct record_reader reader = reader_open_plain(
        &device->directory, channel_stream(CHANNEL_FREQUENCY), sizeof(struct level_record));
    bool stopped = false;

    for (const struct level_record *record; (record = reader_next(&reader));) {
        if (record->count > LEVEL_STEPS_PER_RECORD) {
            reader_report(&reader, &finding_overrun_count, 1);
            continue;
        }
        for (uint32_t i = 0; i < record->count; i++) {
            *array_push(&device->clock_steps) = (struct clock_step){
                timebase_from_ticks(&device->directory.clock, record->steps[i].ticks),
                record->steps[i].value};
            stopped |= record->steps[i].value == 0;
        }
    }
    /* A driver that cannot read the clock reports 0, and then none of its steps can be trusted. */
    if (stopped)
        device->clock_steps.count = 0;
    sort_clock_steps(device->clock_steps.items, device->clock_steps.count);
}

static double cycles_to_ns(uint64_t cycles, uint32_t megahertz)
{
    return megahertz ? (double)cycles * NS_PER_US / megahertz : 0;
}

static uint32_t megahertz_at(const struct device *device, enum core_kind kind, int64_t time)
{
    size_t taken = array_partition(step, &device->clock_steps, step->time <= time);

    return taken ? device->clock_steps.items[taken - 1].megahertz : device->megahertz[kind];
}

static void accumulate(struct pmu_reading *reading, uint64_t cycles, const void *counters,
                       uint32_t count)
{
    reading->cycles += cycles;
    for (uint32_t i = 0; i < count; i++)
        reading->counters[i] += load_u64(counters, i * sizeof(uint64_t));
}

/* The task with this key that was running at `time`. Records come nearly in order of time. */
static struct task *task_running(struct pmu_matcher *matcher, struct task_key key, int64_t time)
{
    struct task *tasks = matcher->device->tasks.items;

    for (; matcher->indexed < matcher->device->tasks.count && tasks[matcher->indexed].start <= time;
         matcher->indexed++)
        key_index_add(&matcher->index, tasks[matcher->indexed].key, (uint32_t)matcher->indexed);
    for (uint32_t row = *key_index_first(&matcher->index, key); row != NO_ROW;
         row = *key_index_next(&matcher->index, row))
        if (task_keys_equal(tasks[row].key, key) && tasks[row].start <= time)
            return time <= tasks[row].end ? &tasks[row] : NULL;
    return NULL;
}

/* HWTS records have no time: each belongs to the first kernel with its key that has none yet. */
static struct task *task_next_in_turn(struct pmu_matcher *matcher, struct task_key key)
{
    struct task *tasks = matcher->device->tasks.items;

    for (; matcher->indexed < matcher->device->tasks.count; matcher->indexed++) {
        size_t row = matcher->device->tasks.count - 1 - matcher->indexed;

        if (tasks[row].on_cores)
            key_index_add(&matcher->index, tasks[row].key, (uint32_t)row);
    }
    for (uint32_t *link = key_index_first(&matcher->index, key); *link != NO_ROW;
         link = key_index_next(&matcher->index, *link)) {
        struct task *task = &tasks[*link];

        if (task_keys_equal(task->key, key)) {
            *link = *key_index_next(&matcher->index, *link);
            return task;
        }
    }
    return NULL;
}

static bool add_reading(struct pmu_matcher *matcher, const struct device_pmu *pmu)
{
    struct device *device = matcher->device;
    const struct timebase *clock = &device->directory.clock;
    struct task_key key = {pmu->ids.stream, pmu->ids.task, pmu->context, 0};
    enum core_kind kind = matcher->chip->split_cores ? pmu->core : CORE_CUBE;
    int64_t end = timebase_from_ticks(clock, pmu->end_ticks);
    struct task *task = matcher->chip->family == CHIP_FAMILY_HWTS ? task_next_in_turn(matcher, key)
                                                                  : task_running(matcher, key, end);

    if (!task || (task->pmu[kind] != NO_ROW && pmu->scope != DEVICE_PMU_FOLLOWER_BLOCK))
        return false;
    if (task->pmu[kind] == NO_ROW) {
        task->pmu[kind] = (uint32_t)device->pmu.count;
        *array_push(&device->pmu) = (struct pmu_reading){0};
    }
    struct pmu_reading *reading = &device->pmu.items[task->pmu[kind]];
    accumulate(reading, pmu->cycles, pmu->counters, pmu->counter_count);
    /* Off V6 this is the time of all blocks together, until the join learns how many there were. */
    if (matcher->chip->family == CHIP_FAMILY_V6)
        reading->time_ns = (double)MAX_OF(0, end - timebase_from_ticks(clock, pmu->start_ticks));
    else
        reading->time_ns += cycles_to_ns(pmu->cycles, megahertz_at(device, kind, end));
    if (pmu->scope == DEVICE_PMU_TASK) {
        task->measured = true;
        task->vector_leads = kind == CORE_VECTOR;
    }
    return true;
}

static const char *pmu_stream(const struct chip *chip)
{
    return channel_stream(chip->family == CHIP_FAMILY_HWTS ? CHANNEL_AI_CORE
                                                           : CHANNEL_FFTS_TASK_PMU);
}

void device_read_task_pmu(struct device_parser *parser)
{
    struct device *device = parser->device;
    const struct chip *chip = parser->dialect.chip;
    struct record_format format = {pmu_stream(chip), chip->task_pmu_size,
                                   chip->family == CHIP_FAMILY_HWTS ? 0 : DEVICE_MAGIC,
                                   DEVICE_MAGIC_OFFSET};
    struct record_reader reader = reader_open(&device->directory, &format);
    struct pmu_matcher matcher = {device, chip, key_index_make(device->tasks.count), 0};
    uint64_t records = stream_size(&device->directory, format.stream) / format.size;
    uint64_t unknown = 0, strays = 0, cut = 0, overflows = 0;

    array_reserve(&device->pmu, MIN_OF(records, device->tasks.count));
    for (const void *record; (record = reader_next(&reader));) {
        struct device_pmu pmu;
        enum device_decoded decoded = device_decode_pmu(parser->dialect, record, &pmu);

        unknown += decoded == DEVICE_UNKNOWN;
        if (decoded != DEVICE_DECODED || pmu.scope == DEVICE_PMU_LEADER_BLOCK ||
            (pmu.scope != DEVICE_PMU_TASK && !chip->split_cores))
            continue;
        if (!add_reading(&matcher, &pmu)) {
            int64_t end = timebase_from_ticks(&device->directory.clock, pmu.end_ticks);

            ++*(device_at_window_edge(parser, pmu.ids.stream, end) ? &cut : &strays);
        }
        overflows += pmu.overflowed;
    }
    key_index_free(&matcher.index);
    reader_report(&reader, &finding_unknown_record, unknown);
    reader_report(&reader, &stray_reading, strays);
    reader_report(&reader, &finding_cut_by_window, cut);
    reader_report(&reader, &overflowed, overflows);
}

static void read_samples(struct device_parser *parser, const char *stream, bool all_vector)
{
    struct device *device = parser->device;
    const struct chip *chip = parser->dialect.chip;
    const struct timebase *clock = &device->directory.clock;
    struct record_reader reader =
        reader_open_plain(&device->directory, stream, device_core_sample_size(chip));
    struct device_core_sample raw;

    for (const void *record; (record = reader_next(&reader));) {
        if (!device_decode_core_sample(chip, record, &raw))
            continue;
        bool vector =
            all_vector || (chip->first_vector_core && raw.core >= chip->first_vector_core);
        struct core_sample *sample = array_push(&device->core_samples);

        *sample = (struct core_sample){
            .time = chip->family == CHIP_FAMILY_V6
                        ? timebase_from_ticks(clock, raw.time)
                        : timebase_from_device_monotonic(clock, raw.time),
            .cycles = raw.cycles,
            .core = raw.core,
            .kind = vector ? CORE_VECTOR : CORE_CUBE,
        };
        memcpy(sample->counters, raw.counters, raw.counter_count * sizeof(uint64_t));
    }
}

void find_core_totals(struct device *device)
{
    struct map rows = {0};

    device->core_totals.count = 0;
    array_each (sample, &device->core_samples) {
        struct core_total *total =
            map_item(&rows, map_key(sample->kind, sample->core), &device->core_totals,
                     .core = sample->core, .kind = sample->kind);

        accumulate(&total->reading, sample->cycles, sample->counters, COUNT_OF(sample->counters));
    }
    array_each (total, &device->core_totals)
        total->reading.time_ns =
            cycles_to_ns(total->reading.cycles, device->megahertz[total->kind]);
    sort_core_totals(device->core_totals.items, device->core_totals.count);
    map_free(&rows);
}

void device_read_core_samples(struct device_parser *parser)
{
    struct device *device = parser->device;
    struct map latest = {0};

    read_samples(parser, pmu_stream(parser->dialect.chip), false);
    read_samples(parser, "aiVectorCore.data", true);
    sort_core_samples(device->core_samples.items, device->core_samples.count);
    array_each (sample, &device->core_samples) {
        uint32_t before = map_put(&latest, map_key(sample->kind, sample->core),
                                  (uint32_t)(sample - device->core_samples.items));
        double span = before == NO_ROW
                          ? FIRST_SAMPLE_NS
                          : (double)(sample->time - device->core_samples.items[before].time);

        if (span > 0)
            sample->usage =
                PERCENT * cycles_to_ns(sample->cycles, device->megahertz[sample->kind]) / span;
    }
    map_free(&latest);
    find_core_totals(device);
}
