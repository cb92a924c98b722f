/* The whole host and each of its processes: copies of /proc files, each after "TimeStamp:<ns>". */
#include "client/parse/usage_decoders.h"
#include "common/text.h"

#include <math.h>
#include <stdlib.h>

#define STAMP "TimeStamp:"
#define NAME "ProcessName:"

struct totals {
    int64_t time;
    double own;
    double machine;
};

struct reader {
    struct usage *usage;
    struct capture *capture;
    bool (*take)(struct reader *reader, const struct words *line);
    int64_t time; /* 0 until a stamp could be read */

    uint64_t pid;
    string_id name;
    struct process_sample *unnamed; /* the vendor writes a name after the numbers */
    double own_ticks;               /* NaN until the sample's stat line */
    struct machine_ticks before;
    struct map total_rows;
    struct ARRAY_OF(struct totals) totals; /* of each process, at its latest sample */
};

static const char *const memory_labels[MEMORY_MEASURES] = {
    "MemTotal:",    "MemFree:",      "Buffers:",         "Cached:",        "Shmem:",
    "CommitLimit:", "Committed_AS:", "HugePages_Total:", "HugePages_Free:"};

static void take_name(struct reader *reader, const struct words *line)
{
    /* The words lie in one buffer, each ended where a blank was. */
    for (size_t i = 0; i + 1 < line->count; i++)
        line->at[i][strlen(line->at[i])] = ' ';
    reader->name = pool_add_cstr(&reader->capture->strings, line->at[0] + strlen(NAME));
    if (reader->unnamed)
        reader->unnamed->name = reader->name;
}

static bool take_line(void *context, struct words *line)
{
    struct reader *reader = context;
    const char *first = line->at[0];

    if (text_starts_with(first, STAMP)) {
        reader->time = 0;
        reader->name = STRING_NA;
        reader->unnamed = NULL;
        reader->own_ticks = NAN;
        return usage_time(reader->capture, first + strlen(STAMP), &reader->time);
    }
    if (text_starts_with(first, HOST_MARK_PID))
        return text_to_u64(first + strlen(HOST_MARK_PID), &reader->pid);
    if (text_starts_with(first, NAME))
        take_name(reader, line);
    else if (!text_starts_with(first, "Index:") && !text_starts_with(first, "DataLen:"))
        return reader->time && reader->take(reader, line);
    return true;
}

static bool read_ticks(const struct words *line, struct machine_ticks *ticks)
{
    for (size_t state = 0; state < STATE_COUNT; state++) {
        uint64_t value;

        if (!words_integer(line, 1 + state, &value))
            return false;
        ticks->ticks[state] = (double)value;
        ticks->total += (double)value;
    }
    return true;
}

static bool take_machine_cpu(struct reader *reader, const struct words *line)
{
    struct machine_ticks now = {.time = reader->time}, period = {.time = reader->before.time};

    if (!text_equal(line->at[0], "cpu"))
        return text_starts_with(line->at[0], "cpu");
    if (!read_ticks(line, &now))
        return false;
    for (size_t state = 0; state < STATE_COUNT; state++) {
        period.ticks[state] = fmax(now.ticks[state] - reader->before.ticks[state], 0);
        period.total += period.ticks[state];
    }
    if (period.time && period.total > 0)
        *array_push(&reader->usage->machine_cpu) = period;
    reader->before = now;
    return true;
}

static bool take_machine_memory(struct reader *reader, const struct words *line)
{
    __auto_type samples = &reader->usage->machine_memory;
    size_t measure = 0;
    uint64_t value;

    while (measure < MEMORY_MEASURES && !text_equal(line->at[0], memory_labels[measure]))
        measure++;
    if (measure == MEMORY_MEASURES)
        return true;
    if (!words_integer(line, 1, &value))
        return false;
    if (!samples->count || samples->items[samples->count - 1].time != reader->time) {
        struct machine_memory *added = array_push(samples);

        added->time = reader->time;
        for (size_t i = 0; i < MEMORY_MEASURES; i++)
            added->values[i] = NAN;
    }
    samples->items[samples->count - 1].values[measure] = (double)value;
    return true;
}

/* The process's stat line, then the first line of /proc/stat. */
static bool take_process_cpu(struct reader *reader, const struct words *line)
{
    struct machine_ticks machine = {0};

    if (!text_equal(line->at[0], "cpu"))
        return usage_stat_field(line, STAT_PID, &reader->pid) &&
               usage_stat_ticks(line, &reader->own_ticks);
    if (isnan(reader->own_ticks) || !read_ticks(line, &machine))
        return false;

    struct totals *before = map_item(&reader->total_rows, reader->pid, &reader->totals, 0);

    if (before->time && reader->own_ticks >= before->own && machine.total >= before->machine)
        *array_push(&reader->usage->process_cpu) = (struct process_sample){
            before->time,
            (uint32_t)reader->pid,
            reader->name,
            {(float)(reader->own_ticks - before->own), (float)(machine.total - before->machine)}};
    *before = (struct totals){reader->time, reader->own_ticks, machine.total};
    return true;
}

static bool take_process_memory(struct reader *reader, const struct words *line)
{
    struct process_sample sample = {reader->time, (uint32_t)reader->pid, reader->name, {0}};

    for (size_t measure = 0; measure < PROCESS_MEASURES; measure++) {
        uint64_t pages;

        if (!words_integer(line, measure, &pages))
            return false;
        sample.values[measure] = (float)pages;
    }
    reader->unnamed = array_push(&reader->usage->process_memory);
    *reader->unnamed = sample;
    return true;
}

static void read_stream(struct usage *usage, struct capture *capture, const char *stream,
                        bool (*take)(struct reader *reader, const struct words *line))
{
    struct reader reader = {
        .usage = usage, .capture = capture, .take = take, .pid = strtoull(stream, NULL, 10)};

    lines_read(&capture->host, stream, take_line, &reader);
    map_free(&reader.total_rows);
    array_free(&reader.totals);
}

void usage_parse_machine(struct usage *usage, struct capture *capture)
{
    read_stream(usage, capture, HOST_STREAM_MACHINE_CPU, take_machine_cpu);
    read_stream(usage, capture, HOST_STREAM_MACHINE_MEMORY, take_machine_memory);
    read_stream(usage, capture, HOST_STREAM_ALL_MEMORY, take_process_memory);
    array_each (slice, &capture->host.slices) {
        if (slice->read)
            continue;
        if (text_ends_with(slice->stream, HOST_SUFFIX_PROCESS_CPU))
            read_stream(usage, capture, slice->stream, take_process_cpu);
        else if (text_ends_with(slice->stream, HOST_SUFFIX_PROCESS_MEMORY))
            read_stream(usage, capture, slice->stream, take_process_memory);
    }
}
