/* What a device reports about single tasks beside their times: AI CPU phases and L2 cache counts.
 */
#include "client/base/sort.h"
#include "client/parse/system_decoders.h"
#include "common/ascend/device_records.h"
#include "common/json_read.h"

#include <math.h>
#include <stdlib.h>

#define OLD_AI_CPU_STREAM "DATA_PREPROCESS.AICPU"

/* A device's operators by their ids, which repeat: each id has a chain of runs in time order. */
struct runs {
    const struct capture *capture;
    const struct device *device;
    struct map first;
    struct row_list next;
};

static const struct finding_kind unexported_ai_cpu = {"unexported_ai_cpu_record", "AI CPU records",
                                                      "of kinds that are not exported", false};

DEFINE_SORT(sort_runs, struct ai_cpu_run, a->time < b->time)

static struct device_ids decode_ids(const struct capture *capture, uint16_t stream, uint16_t task)
{
    return device_detail_ids((struct device_dialect){capture->chip, capture->expanded_ids}, stream,
                             task);
}

/* A V6 chip numbers tasks across its streams in 32 bits, of which these records hold 16. */
static uint64_t key_of(const struct runs *runs, uint32_t stream, uint32_t task)
{
    return runs->capture->chip->family == CHIP_FAMILY_V6 ? (uint16_t)task : map_key(stream, task);
}

static struct runs index_runs(const struct capture *capture, const struct device *device)
{
    struct runs runs = {.capture = capture, .device = device};

    array_reserve(&runs.next, device->tasks.count);
    for (uint32_t row = (uint32_t)device->tasks.count; row--;) {
        const struct task *task = &device->tasks.items[row];

        if (task_operator(capture, task))
            runs.next.items[row] =
                map_put(&runs.first, key_of(&runs, task->key.stream, task->key.id), row);
    }
    return runs;
}

/* The first run of these ids that has not ended before `time`, or else their last. */
static const struct task *find_run(struct runs *runs, uint32_t stream, uint32_t task, int64_t time,
                                   bool consume)
{
    uint64_t key = key_of(runs, stream, task);
    uint32_t row = map_get(&runs->first, key);

    if (row == NO_ROW)
        return NULL;
    while (runs->device->tasks.items[row].end < time && runs->next.items[row] != NO_ROW)
        row = runs->next.items[row];
    map_put(&runs->first, key,
            consume && runs->next.items[row] != NO_ROW ? runs->next.items[row] : row);
    return &runs->device->tasks.items[row];
}

static void free_runs(struct runs *runs)
{
    map_free(&runs->first);
    array_free(&runs->next);
}

static int64_t span_us(uint64_t start, uint64_t end)
{
    return time_clamp(((__int128)end - start) * NS_PER_US);
}

static void add_kernel(struct system_data *system, const struct directory *directory,
                       struct device_ids ids, const struct kernel_phases *phases)
{
    const struct timebase *clock = &directory->clock;
    int64_t start = timebase_from_ticks(clock, phases->start_ticks);

    if (!phases->start_ticks || !phases->end_ticks || start < directory->begin)
        return;
    *array_push(&system->ai_cpu_runs) = (struct ai_cpu_run){
        .time = start,
        .device = directory->device,
        .stream = ids.stream,
        .task = ids.task,
        .compute_ns = span_us(phases->compute_us, phases->copy_us),
        .copy_ns = span_us(phases->copy_us, phases->copied_us),
        .run_ns = timebase_from_ticks(clock, phases->end_ticks) - start,
        .dispatch_ns = span_us(0, phases->dispatch_us),
        .total_ns = timebase_from_ticks(clock, phases->after_ticks) -
                    timebase_from_ticks(clock, phases->submit_ticks),
    };
}

static string_id add_field(struct capture *capture, const char *field, size_t size)
{
    return pool_add(&capture->strings, field, strnlen(field, size));
}

static void read_ai_cpu(struct system_data *system, struct capture *capture,
                        const struct directory *directory)
{
    struct record_reader reader =
        reader_open_host(directory, channel_stream(CHANNEL_AI_CPU), HOST_ADDITIONAL_SIZE);
    uint64_t unexported = 0, unknown = 0;

    for (const struct ai_cpu_record *record; (record = reader_next(&reader));) {
        uint32_t type = record->info.header.type;

        if (type == AI_CPU_KERNEL)
            add_kernel(system, directory,
                       decode_ids(capture, record->kernel.stream, record->kernel.task),
                       &record->kernel.phases);
        else if (type == AI_CPU_QUEUE)
            *array_push(&system->queue_events) = (struct queue_event){
                timebase_from_monotonic(&directory->clock, record->info.time), directory->device,
                add_field(capture, record->queue.action, sizeof(record->queue.action)),
                add_field(capture, record->queue.source, sizeof(record->queue.source)),
                record->queue.size};
        else if (type == AI_CPU_GET_NEXT)
            *array_push(&system->queue_waits) = (struct queue_wait){
                timebase_from_ticks(&directory->clock, record->info.time), directory->device,
                record->get_next.start_us, record->get_next.end_us, record->get_next.size};
        else
            ++*(type <= AI_CPU_LAST_KNOWN ? &unexported : &unknown);
    }
    reader_report(&reader, &unexported_ai_cpu, unexported);
    reader_report(&reader, &finding_unknown_record, unknown);
}

static void read_old_ai_cpu(struct system_data *system, const struct capture *capture,
                            const struct directory *directory)
{
    struct record_reader reader = reader_open_host(directory, OLD_AI_CPU_STREAM, OLD_AI_CPU_SIZE);
    uint64_t unknown = 0;

    for (const struct old_ai_cpu_record *record; (record = reader_next(&reader));) {
        if (record->tag == OLD_AI_CPU_TAG)
            add_kernel(system, directory, decode_ids(capture, record->stream, record->task),
                       &record->phases);
        else
            unknown++;
    }
    reader_report(&reader, &finding_unknown_record, unknown);
}

static void parse_ai_cpu(struct system_data *system, struct capture *capture,
                         const struct device *device)
{
    size_t first = system->ai_cpu_runs.count;

    read_ai_cpu(system, capture, &device->directory);
    read_old_ai_cpu(system, capture, &device->directory);
    if (system->ai_cpu_runs.count == first)
        return;

    struct runs runs = index_runs(capture, device);

    sort_runs(system->ai_cpu_runs.items + first, system->ai_cpu_runs.count - first);
    for (size_t row = first; row < system->ai_cpu_runs.count; row++) {
        struct ai_cpu_run *run = &system->ai_cpu_runs.items[row];
        const struct task *task = find_run(&runs, run->stream, run->task, run->time, false);

        if (task && task->start <= run->time + run->run_ns && run->time <= task->end) {
            run->name = task_operator(capture, task)->name;
            run->stream = task->key.stream;
            run->task = task->key.id;
        }
    }
    free_runs(&runs);
}

/* Returns a bit for each role that some counter has. */
static unsigned read_cache_roles(const struct chip *chip, const cJSON *sample,
                                 enum l2_role roles[CACHE_COUNTERS])
{
    const char *list = json_member_text(sample, "l2CacheTaskProfilingEvents");
    unsigned present = 0;

    for (size_t slot = 0; slot < CACHE_COUNTERS; slot++) {
        roles[slot] = *list ? channel_l2_role(chip, strtoul(list, NULL, 16)) : L2_OTHER;
        present |= 1U << roles[slot];
        list += strcspn(list, ",");
        list += *list == ',';
    }
    return present;
}

static double cache_share(const double sums[L2_ROLES], unsigned present, enum l2_role role)
{
    if (!(present & 1U << role) || !(present & 1U << L2_REQUEST))
        return NAN;
    return sums[L2_REQUEST] ? sums[role] / sums[L2_REQUEST] : 0;
}

static void parse_cache(struct system_data *system, struct capture *capture,
                        const struct device *device)
{
    struct record_reader reader = reader_open_plain(
        &device->directory, channel_stream(CHANNEL_L2_CACHE), sizeof(struct cache_record));
    struct runs runs = stream_size(&device->directory, reader.format.stream)
                           ? index_runs(capture, device)
                           : (struct runs){.capture = capture};
    enum l2_role roles[CACHE_COUNTERS];
    unsigned present = read_cache_roles(capture->chip, device->directory.sample, roles);

    for (const struct cache_record *record; (record = reader_next(&reader));) {
        struct device_ids ids = decode_ids(capture, record->stream, record->task);
        const struct task *task = find_run(&runs, ids.stream, ids.task, 0, true);
        double sums[L2_ROLES] = {0};

        for (size_t slot = 0; slot < CACHE_COUNTERS; slot++)
            sums[roles[slot]] += (double)record->counters[slot];
        *array_push(&system->cache_readings) =
            (struct cache_reading){task ? task->start : 0,
                                   device->id,
                                   task ? task->key.stream : ids.stream,
                                   task ? task->key.id : ids.task,
                                   task ? task_operator(capture, task)->name : STRING_NA,
                                   cache_share(sums, present, L2_HIT),
                                   cache_share(sums, present, L2_VICTIM)};
    }
    free_runs(&runs);
}

void system_parse_task_details(struct system_data *system, struct capture *capture,
                               const struct device *device)
{
    parse_ai_cpu(system, capture, device);
    parse_cache(system, capture, device);
}
