/* Which of a pass's records belong to which kernel. */
#include "client/probe/replay/pass.h"

#include "client/probe/replay/runtime.h"
#include "common/ascend/device_records.h"
#include "common/ascend/op_dump.h"
#include "common/ascend/sample_layouts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t record_size(const struct chip *chip, enum pass_source source)
{
    return source == PASS_COUNTERS   ? chip->task_pmu_size
           : source == PASS_TASK_LOG ? chip->task_log_size
                                     : sizeof(struct cache_record);
}

static struct device_ids ids_of(const struct chip *chip, enum pass_source source,
                                const char *record)
{
    struct device_dialect dialect = {chip, false};
    struct device_edge edge;
    struct device_pmu pmu;

    if (source == PASS_TASK_LOG) {
        device_decode_edge(dialect, record, &edge);
        return edge.ids;
    }
    if (source == PASS_L2_CACHE) {
        const struct cache_record *cache = (const void *)record;

        return device_ids_decode(cache->stream, cache->task, false);
    }
    device_decode_pmu(dialect, record, &pmu);
    return pmu.ids;
}

static bool same_task(struct device_ids a, struct device_ids b)
{
    return a.stream == b.stream && a.task == b.task;
}

/* The tasks of `stream`, or of any if that is negative, in order; counts to one over `room`. */
static size_t list_tasks(const struct pass *pass, enum pass_source source, int32_t stream,
                         struct device_ids *tasks, size_t room)
{
    const struct chip *chip = pass->chip;
    const struct pass_bytes *bytes = &pass->sources[source];
    size_t size = record_size(chip, source);
    size_t count = 0;

    for (size_t at = 0; at + size <= bytes->size; at += size) {
        struct device_ids ids = ids_of(chip, source, bytes->data + at);
        size_t known = count;

        while (known > 0 && !same_task(tasks[known - 1], ids))
            known--;
        if (known > 0 || (stream >= 0 && ids.stream != (uint32_t)stream))
            continue;
        if (count == room)
            return room + 1;
        tasks[count++] = ids;
    }
    return count;
}

/* Without `task`, all records. */
static void put_records(struct pass *pass, enum pass_source source, const struct ticket *ticket,
                        const struct device_ids *task)
{
    static const char *const names[] = {[PASS_TASK_LOG] = OP_DUMP_DURATION,
                                        [PASS_L2_CACHE] = OP_DUMP_L2_CACHE,
                                        [PASS_AI_CPU] = OP_DUMP_AI_CPU,
                                        [PASS_STAMPS] = OP_DUMP_STAMPS};
    const struct chip *chip = pass->chip;
    const struct pass_bytes *all = &pass->sources[source];
    struct pass_bytes own = {0};
    size_t size = record_size(chip, source);
    char name[NAME_MAX];
    bool whole = true;

    snprintf(name, sizeof(name), OP_DUMP_PASS_FORMAT, pass->number);
    for (size_t at = 0; task && at + size <= all->size; at += size) {
        if (same_task(ids_of(chip, source, all->data + at), *task))
            whole &= pass_bytes_append(&own, all->data + at, size);
    }
    if (whole)
        device_put_file(pass->device, ticket->id, names[source] ? names[source] : name,
                        (task ? &own : all)->data, (task ? &own : all)->size,
                        source == PASS_COUNTERS);
    free(own.data);
}

/* The primer, or the barrier before a fused kernel, has left records before ours. */
static void drop_earlier_tasks(struct pass *pass, enum pass_source source, int32_t stream)
{
    const struct chip *chip = pass->chip;
    struct pass_bytes *bytes = &pass->sources[source];
    size_t size = record_size(chip, source);
    size_t end = bytes->size - bytes->size % size;

    while (end > 0 && ids_of(chip, source, bytes->data + end - size).stream != (uint32_t)stream)
        end -= size;
    if (end == 0)
        return;
    struct device_ids last = ids_of(chip, source, bytes->data + end - size);
    bytes->size = 0;
    for (size_t at = 0; at < end; at += size) {
        if (same_task(ids_of(chip, source, bytes->data + at), last)) {
            memmove(bytes->data + bytes->size, bytes->data + at, size);
            bytes->size += size;
        }
    }
}

/*
 * Records name only a stream and a task, and a device may show other processes' too. Where they
 * cannot be told apart, none is kept.
 */
static bool match_tasks(struct pass *pass, enum pass_source source, void *stream,
                        struct device_ids *tasks, size_t count)
{
    size_t found = list_tasks(pass, source, -1, tasks, count);
    int32_t stream_id;

    if (found > count && runtime_stream_id(stream, &stream_id) == 0) {
        if (count == 1 && (pass->primed || pass->fusion != TICKET_ALONE))
            drop_earlier_tasks(pass, source, stream_id);
        found = list_tasks(pass, source, stream_id, tasks, count);
    }
    if (found == count || (source == PASS_L2_CACHE && found == 0))
        return found == count;
    device_warn(pass->device,
                "Device %u gave counters for %s kernels than ran in a pass, so that pass is left "
                "out.%s",
                pass->device->index, found > count ? "more" : "fewer",
                found > count ? " Is another process using the device?" : "");
    return false;
}

void pass_hand_over(struct pass *pass, const struct ticket *tickets, size_t count, void *stream)
{
    struct device_ids *tasks = calloc(count, sizeof(*tasks));

    if (tasks && pass->events && match_tasks(pass, PASS_COUNTERS, stream, tasks, count)) {
        for (size_t i = 0; i < count; i++) {
            if (!tickets[i].id)
                continue;
            put_records(pass, PASS_COUNTERS, &tickets[i], &tasks[i]);
            /* A fused kernel's pipeline shows the tasks around it too. */
            put_records(pass, PASS_TASK_LOG, &tickets[i],
                        pass->fusion == TICKET_ALONE ? &tasks[i] : NULL);
            put_records(pass, PASS_AI_CPU, &tickets[i], NULL);
            put_records(pass, PASS_STAMPS, &tickets[i], NULL);
        }
    }
    if (tasks && pass->l2_events && match_tasks(pass, PASS_L2_CACHE, stream, tasks, count)) {
        for (size_t i = 0; i < count; i++) {
            if (tickets[i].id)
                put_records(pass, PASS_L2_CACHE, &tickets[i], &tasks[i]);
        }
    }
    free(tasks);
}
