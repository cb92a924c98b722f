/* The core clock and the voltages, which the device reports when they change. */
#include "client/base/sort.h"
#include "client/parse/system_decoders.h"
#include "common/clock.h"

DEFINE_SORT(sort_steps, struct level_step, a->time < b->time)

/* Returns whether any record was about the clock. */
static bool read_levels(const struct directory *directory, struct level_list recorded[LEVEL_KINDS])
{
    struct record_reader reader =
        reader_open_plain(directory, CHANNEL_LEVELS_FILE, sizeof(struct level_record));
    uint64_t unknown = 0, overruns = 0;
    bool has_clock = false;

    for (const struct level_record *record; (record = reader_next(&reader));) {
        if (record->kind >= LEVEL_KINDS || record->count > LEVEL_STEPS_PER_RECORD) {
            ++*(record->kind >= LEVEL_KINDS ? &unknown : &overruns);
            continue;
        }
        has_clock |= record->kind == LEVEL_CORE_MEGAHERTZ;
        for (uint32_t i = 0; i < record->count; i++)
            *array_push(&recorded[record->kind]) =
                (struct level_step){timebase_from_ticks(&directory->clock, record->steps[i].ticks),
                                    directory->device, record->steps[i].value};
    }
    reader_report(&reader, &finding_unknown_record, unknown);
    reader_report(&reader, &finding_overrun_count, overruns);
    return has_clock;
}

/* The steps are sorted. */
static uint32_t level_before(const struct level_list *recorded, int64_t time, uint32_t initial)
{
    array_each (step, recorded)
        if (step->time < time)
            initial = step->value;
    return initial;
}

/* Appends the steps of the collection, each `copies` times, between two that mark its ends. */
static void add_steps(struct level_list *out, const struct level_list *recorded,
                      const struct directory *directory, uint32_t initial, unsigned copies)
{
    struct level_step last = {directory->begin, directory->device,
                              level_before(recorded, directory->begin, initial)};
    size_t first = out->count;

    if (last.value)
        *array_push(out) = last;
    array_each (step, recorded) {
        for (unsigned copy = 0; copy < copies && step->time >= directory->begin; copy++)
            *array_push(out) = last = *step;
    }
    if (out->count == first)
        return;
    *array_push(out) = (struct level_step){directory->end, directory->device, last.value};
    sort_steps(out->items + first, out->count - first);
}

/* What was reported before the device was started becomes one step at that moment. */
static void fold_early_steps(struct level_list *recorded, const struct device *device)
{
    const struct timebase *clock = &device->directory.clock;
    /* The vendor keeps the counter in seconds, which can cost a tick; ours marks the same one. */
    double ticks = (double)clock->anchor_ticks / NS_PER_S * NS_PER_S;
    int64_t started = timebase_from_ticks(clock, ticks < (double)TIME_LIMIT ? (uint64_t)ticks
                                                                            : clock->anchor_ticks);
    struct level_step first = {started, device->id,
                               level_before(recorded, started, device->megahertz[CORE_CUBE])};

    array_keep(step, recorded, step->time >= started);
    *array_push(recorded) = first;
    sort_steps(recorded->items, recorded->count);
}

void system_parse_levels(struct system_data *system, struct capture *capture,
                         const struct device *device)
{
    const struct directory *directory = &device->directory;
    struct level_list recorded[LEVEL_KINDS] = {0};
    struct level_list *clock = &recorded[LEVEL_CORE_MEGAHERTZ];
    bool old_stream =
        stream_size(directory, channel_stream(CHANNEL_FREQUENCY)) >= sizeof(struct level_record);
    bool has_clock = read_levels(directory, recorded) || old_stream;
    bool stars = capture->chip->family == CHIP_FAMILY_STARS;

    array_each (step, &device->clock_steps)
        *array_push(clock) = (struct level_step){step->time, device->id, step->megahertz};
    for (int kind = 0; kind < LEVEL_KINDS; kind++)
        sort_steps(recorded[kind].items, recorded[kind].count);
    system->clock_logged |= has_clock;
    if (has_clock)
        fold_early_steps(clock, device);
    /* The vendor's table has each lpmFreqConv step of a 910B twice; ours matches it row for row. */
    if (has_clock || stars)
        add_steps(&system->levels[LEVEL_CORE_MEGAHERTZ], clock, directory,
                  device->megahertz[CORE_CUBE],
                  old_stream && capture->chip->id == CHIP_ID_910B ? 2 : 1);
    for (int kind = 0; kind < LEVEL_KINDS; kind++) {
        if (kind != LEVEL_CORE_MEGAHERTZ)
            add_steps(&system->levels[kind], &recorded[kind], directory, 0, 1);
        array_free(&recorded[kind]);
    }
}
