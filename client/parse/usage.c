#include "client/parse/usage_decoders.h"
#include "common/json_read.h"
#include "common/text.h"

#include <math.h>

static usage_decoder *const decoders[] = {usage_parse_threads, usage_parse_memory,
                                          usage_parse_disk,    usage_parse_network,
                                          usage_parse_calls,   usage_parse_machine};

#define EACH_SAMPLE_TABLE(apply, usage)                                                            \
    do {                                                                                           \
        apply(&(usage)->cpu);                                                                      \
        apply(&(usage)->memory);                                                                   \
        apply(&(usage)->disk);                                                                     \
        apply(&(usage)->network);                                                                  \
        apply(&(usage)->machine_cpu);                                                              \
        apply(&(usage)->machine_memory);                                                           \
        apply(&(usage)->process_cpu);                                                              \
        apply(&(usage)->process_memory);                                                           \
    } while (0)

bool usage_time(const struct capture *capture, const char *text, int64_t *time)
{
    uint64_t raw;

    if (!text_to_u64(text, &raw))
        return false;
    *time = timebase_from_monotonic(&capture->host.clock, raw);
    return true;
}

bool usage_stat_field(const struct words *line, enum proc_stat_field field, uint64_t *value)
{
    size_t name_end = line->count - 1;

    while (name_end > 0 && !text_ends_with(line->at[name_end], ")"))
        name_end--;
    return name_end > 0 &&
           words_integer(line, field == STAT_PID ? 0 : name_end + field - STAT_NAME, value);
}

bool usage_stat_ticks(const struct words *line, double *ticks)
{
    uint64_t user, system;

    if (!usage_stat_field(line, STAT_USER_TICKS, &user) ||
        !usage_stat_field(line, STAT_SYSTEM_TICKS, &system))
        return false;
    *ticks = (double)user + (double)system;
    return true;
}

static double machine_fact(const struct capture *capture, const char *key)
{
    int64_t value = json_member_integer(capture->host.info, key, 0);

    return value > 0 ? (double)value : NAN;
}

void usage_parse(struct usage *usage, struct capture *capture)
{
    usage->processors = machine_fact(capture, "cpuNums");
    usage->memory_kib = machine_fact(capture, "memoryTotal");
    for (size_t i = 0; i < COUNT_OF(decoders); i++)
        decoders[i](usage, capture);

        /* After a kill there is no end_info, and these may be the only records. */
#define EXTEND_CAPTURE(table)                                                                      \
    array_each (row, table)                                                                        \
    capture->host.end = MAX_OF(capture->host.end, row->time)
    EACH_SAMPLE_TABLE(EXTEND_CAPTURE, usage);
    array_each (call, &usage->calls)
        capture->host.end = MAX_OF(capture->host.end, call->end);
}

void usage_restrict(struct usage *usage, struct interval kept)
{
#define KEEP_SAMPLES(table) array_keep(row, table, interval_touches(kept, row->time, row->time))
    EACH_SAMPLE_TABLE(KEEP_SAMPLES, usage);
    array_keep(call, &usage->calls, interval_touches(kept, call->start, call->end));
}

void usage_free(struct usage *usage)
{
    EACH_SAMPLE_TABLE(array_free, usage);
    array_free(&usage->calls);
}
