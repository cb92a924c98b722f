#include "client/probe/replay/pass.h"

#include "client/probe/replay/hook.h"
#include "common/ascend/channels.h"
#include "common/ascend/device_records.h"
#include "common/ascend/host_records.h"
#include "common/ascend/op_dump.h"
#include "common/ascend/profapi_abi.h"
#include "common/bytes.h"
#include "common/clock.h"

#include <stdio.h>
#include <stdlib.h>

/* The last records reach the driver a moment after the stream has drained. */
#define SETTLE_NS (100 * NS_PER_US)

enum {
    AI_CPU_PERIOD_MS = 100,
    STAMP_LEVEL = 3000,
    STAMP_LEVEL_OFFSET = 2,
    STAMP_TYPE_OFFSET = 4,
    STAMP_SIZE_OFFSET = 12,
    STAMP_DATA_OFFSET = 24,
};

static pthread_mutex_t stamps_lock = PTHREAD_MUTEX_INITIALIZER;
static struct pass *stamped[HAL_MAX_DEVICES];

static bool append(struct pass_bytes *bytes, const void *data, size_t size)
{
    if (size > bytes->capacity - bytes->size) {
        size_t capacity = (bytes->size + size) * 2;
        char *grown = realloc(bytes->data, capacity);

        if (!grown)
            return false;
        bytes->data = grown;
        bytes->capacity = capacity;
    }
    if (size > 0)
        memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
    return true;
}

static void deliver(void *context, uint32_t channel, const void *data, size_t size)
{
    struct pass *pass = context;
    enum pass_source source = channel == CHANNEL_L2_CACHE ? PASS_L2_CACHE
                              : channel == CHANNEL_AI_CPU ? PASS_AI_CPU
                              : channel == CHANNEL_STARS_LOG || channel == CHANNEL_HWTS_LOG
                                  ? PASS_TASK_LOG
                                  : PASS_COUNTERS;

    if (!append(&pass->sources[source], data, size))
        error_format(&pass->failure, ERROR_SYSTEM, "No memory is left for the device's records.");
}

static void fail(void *context, const struct error *error)
{
    ((struct pass *)context)->failure = *error;
}

static int32_t take_stamps(uint32_t aging UNUSED, const void *record, uint32_t length)
{
    uint32_t index;

    if (length < STAMP_DATA_OFFSET || load_u16(record, STAMP_LEVEL_OFFSET) != STAMP_LEVEL ||
        load_u32(record, STAMP_TYPE_OFFSET) != 0 || runtime_device(&index) != 0 ||
        index >= COUNT_OF(stamped))
        return 0;
    pthread_mutex_lock(&stamps_lock);
    if (stamped[index])
        append(&stamped[index]->sources[PASS_STAMPS], (const char *)record + STAMP_DATA_OFFSET,
               MIN_OF(load_u32(record, STAMP_SIZE_OFFSET), length - STAMP_DATA_OFFSET));
    pthread_mutex_unlock(&stamps_lock);
    return 0;
}

static void route_stamps(const struct device *device, struct pass *pass)
{
    if (pass)
        RUNTIME_CALL(MsprofRegisterProfileCallback, (int32_t, void *, uint32_t),
                     PROFAPI_HOOK_ADDITIONAL, take_stamps, sizeof(void *));
    pthread_mutex_lock(&stamps_lock);
    stamped[device->index] = pass;
    pthread_mutex_unlock(&stamps_lock);
}

static struct hal_channel channel_of(enum channel_id id, uint32_t record_size,
                                     const void *user_data, size_t size)
{
    struct hal_channel channel = {
        .id = id, .record_size = record_size, .user_data_size = (uint32_t)size};

    memcpy(channel.user_data, user_data, size);
    return channel;
}

static struct hal_channel counters_channel(const struct pass *pass, const struct chip *chip)
{
    struct channel_pmu_group group = {.scope = CHANNEL_PMU_PER_TASK | CHANNEL_PMU_PER_BLOCK,
                                      .core_mask = UINT32_MAX,
                                      .event_count = OP_PASS_SLOTS};
    struct channel_ffts split = {
        .cores = CHANNEL_PMU_CUBE | CHANNEL_PMU_VECTOR,
        .cube = group,
        .vector = group,
        .marked_ranges_only = op_metrics_have(pass->device->terms.metrics, OP_METRIC_KERNEL_SCALE)};
    struct channel_ai_core unified = {.core_mask = UINT32_MAX, .event_count = OP_PASS_SLOTS};

    for (size_t slot = 0; slot < OP_PASS_SLOTS; slot++) {
        unified.events[slot] = split.cube.events[slot] = pass->events->events[CORE_CUBE][slot];
        split.vector.events[slot] = pass->events->events[CORE_VECTOR][slot];
    }
    return chip->family == CHIP_FAMILY_HWTS
               ? channel_of(CHANNEL_AI_CORE, chip->task_pmu_size, &unified, sizeof(unified))
               : channel_of(CHANNEL_FFTS_TASK_PMU, chip->task_pmu_size, &split, sizeof(split));
}

static struct hal_channel task_log_channel(const struct chip *chip)
{
    struct channel_stars_log stars = {.tasks = CHANNEL_SWITCH_ON,
                                      .accelerator_pmu = CHANNEL_SWITCH_ON,
                                      .sub_tasks = CHANNEL_SWITCH_ON};
    struct channel_hwts_log hwts = {0};

    /* The short form, which the vendor's tool sends to these chips. */
    return chip->family == CHIP_FAMILY_HWTS
               ? channel_of(CHANNEL_HWTS_LOG, chip->task_log_size, &hwts, sizeof(hwts))
               : channel_of(CHANNEL_STARS_LOG, chip->task_log_size, &stars,
                            offsetof(struct channel_stars_log, tag));
}

static struct hal_channel l2_channel(const uint16_t *events)
{
    struct channel_l2_cache cache = {.event_count = OP_PASS_SLOTS};

    for (size_t slot = 0; slot < OP_PASS_SLOTS; slot++)
        cache.events[slot] = events[slot];
    return channel_of(CHANNEL_L2_CACHE, sizeof(struct op_l2_record), &cache, sizeof(cache));
}

bool pass_start(struct pass *pass, struct device *device, struct error *error)
{
    const struct chip *chip = chip_find(device->facts.chip);
    struct hal_channel channels[PASS_SOURCE_COUNT];
    size_t count = 0;

    pass->device = device;
    if (!chip)
        return error_set(error, ERROR_DEVICE, "Device %u is of the unknown chip %u.", device->index,
                         device->facts.chip);
    if (pass->events)
        channels[count++] = counters_channel(pass, chip);
    if (pass->l2_events)
        channels[count++] = l2_channel(pass->l2_events);
    if (pass->timed)
        channels[count++] = task_log_channel(chip);
    if (pass->timed && pass->fusion == TICKET_MC2)
        channels[count++] = (struct hal_channel){.id = CHANNEL_AI_CPU,
                                                 .peripheral = true,
                                                 .period_ms = AI_CPU_PERIOD_MS,
                                                 .record_size = HOST_ADDITIONAL_SIZE};
    pass->capture = hal_capture_start(&device->facts, channels, count,
                                      (struct hal_sink){deliver, fail, pass}, error);
    if (pass->capture && pass->timed && pass->fusion != TICKET_ALONE)
        route_stamps(device, pass);
    return pass->capture != NULL;
}

bool pass_stop(struct pass *pass, struct error *error)
{
    clock_sleep_ns(SETTLE_NS);
    route_stamps(pass->device, NULL);
    if (!hal_capture_stop(pass->capture, error))
        return false;
    *error = pass->failure;
    return error->code == ERROR_NONE;
}

static size_t record_size(const struct chip *chip, enum pass_source source)
{
    return source == PASS_COUNTERS   ? chip->task_pmu_size
           : source == PASS_TASK_LOG ? chip->task_log_size
                                     : sizeof(struct op_l2_record);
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
    if (source == PASS_L2_CACHE)
        return device_ids_decode(load_u16(record, sizeof(uint16_t)),
                                 load_u16(record, 2 * sizeof(uint16_t)), false);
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
    const struct chip *chip = chip_find(pass->device->facts.chip);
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
    const struct chip *chip = chip_find(pass->device->facts.chip);
    const struct pass_bytes *all = &pass->sources[source];
    struct pass_bytes own = {0};
    size_t size = record_size(chip, source);
    char name[NAME_MAX];
    bool whole = true;

    snprintf(name, sizeof(name), OP_DUMP_PASS_FORMAT, pass->number);
    for (size_t at = 0; task && at + size <= all->size; at += size) {
        if (same_task(ids_of(chip, source, all->data + at), *task))
            whole &= append(&own, all->data + at, size);
    }
    if (whole)
        device_put_file(pass->device, ticket->id, names[source] ? names[source] : name,
                        (task ? &own : all)->data, (task ? &own : all)->size,
                        source == PASS_COUNTERS);
    free(own.data);
}

/*
 * Records name only a stream and a task, and a device may show other processes' too. A barrier
 * before a fused kernel may be a kernel itself. Where they cannot be told apart, none is kept.
 */
static bool match_tasks(struct pass *pass, enum pass_source source, void *stream,
                        struct device_ids *tasks, size_t count)
{
    size_t found = list_tasks(pass, source, -1, tasks, count);
    int32_t stream_id;

    if (found > count && runtime_stream_id(stream, &stream_id) == 0)
        found = list_tasks(pass, source, stream_id, tasks, count);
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

void pass_free(struct pass *pass)
{
    for (size_t i = 0; i < COUNT_OF(pass->sources); i++)
        free(pass->sources[i].data);
}
