#include "client/probe/replay/pass.h"

#include "client/probe/replay/runtime.h"
#include "common/ascend/channels.h"
#include "common/ascend/host_records.h"
#include "common/ascend/profapi_abi.h"
#include "common/ascend/sample_layouts.h"
#include "common/clock.h"
#include "hal/task_channels.h"

#include <stdlib.h>
#include <string.h>

/* The last records reach the driver a moment after the stream has drained. */
#define SETTLE_NS (100 * NS_PER_US)

enum {
    AI_CPU_PERIOD_MS = 100,
};

static pthread_mutex_t stamps_lock = PTHREAD_MUTEX_INITIALIZER;
static struct pass *stamped[HAL_MAX_DEVICES];

bool pass_bytes_append(struct pass_bytes *bytes, const void *data, size_t size)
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

static void keep(struct pass *pass, enum pass_source source, const void *data, size_t size)
{
    if (!pass_bytes_append(&pass->sources[source], data, size))
        pass->lacks_memory = true;
}

static void deliver(void *context, uint32_t channel, const void *data, size_t size)
{
    enum pass_source source = channel == CHANNEL_L2_CACHE ? PASS_L2_CACHE
                              : channel == CHANNEL_AI_CPU ? PASS_AI_CPU
                              : channel == CHANNEL_STARS_LOG || channel == CHANNEL_HWTS_LOG
                                  ? PASS_TASK_LOG
                                  : PASS_COUNTERS;

    keep(context, source, data, size);
}

static void fail(void *context, const struct error *error)
{
    ((struct pass *)context)->failure = *error;
}

static int32_t take_stamps(uint32_t aging UNUSED, const void *record, uint32_t length)
{
    const struct host_info *info = record;
    uint32_t index;

    if (length < sizeof(*info) || info->header.level != HOST_LEVEL_AI_CORE ||
        info->header.type != 0 || runtime_device(&index) != 0 || index >= COUNT_OF(stamped))
        return 0;
    pthread_mutex_lock(&stamps_lock);
    if (stamped[index])
        keep(stamped[index], PASS_STAMPS, info + 1,
             MIN_OF(info->data_length, length - sizeof(*info)));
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

struct channel_list {
    const struct chip *chip;
    struct hal_channel items[HAL_MAX_CHANNELS];
    size_t count;
};

/* One that the chip lacks is left out. */
static void add_channel(struct channel_list *list, enum channel_id id, uint32_t period_ms,
                        uint32_t record_size, const void *user_data, size_t size)
{
    list->count += task_channels_describe(list->chip, id, period_ms, record_size, user_data, size,
                                          &list->items[list->count]);
}

static void add_counters(struct channel_list *list, const struct pass *pass)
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
    add_channel(list, CHANNEL_AI_CORE, 0, list->chip->task_pmu_size, &unified, sizeof(unified));
    add_channel(list, CHANNEL_FFTS_TASK_PMU, 0, list->chip->task_pmu_size, &split, sizeof(split));
}

static void add_task_log(struct channel_list *list)
{
    struct channel_stars_log stars = {.tasks = CHANNEL_SWITCH_ON,
                                      .accelerator_pmu = CHANNEL_SWITCH_ON,
                                      .sub_tasks = CHANNEL_SWITCH_ON};
    struct channel_hwts_log hwts = {0};

    add_channel(list, CHANNEL_HWTS_LOG, 0, list->chip->task_log_size, &hwts, sizeof(hwts));
    /* The short form, which the vendor's tool sends to these chips. */
    add_channel(list, CHANNEL_STARS_LOG, 0, list->chip->task_log_size, &stars,
                offsetof(struct channel_stars_log, tag));
}

static void add_l2_cache(struct channel_list *list, const uint16_t *events)
{
    struct channel_l2_cache cache = {.event_count = OP_PASS_SLOTS};

    for (size_t slot = 0; slot < OP_PASS_SLOTS; slot++)
        cache.events[slot] = events[slot];
    add_channel(list, CHANNEL_L2_CACHE, 0, sizeof(struct cache_record), &cache, sizeof(cache));
}

bool pass_start(struct pass *pass, struct device *device, struct error *error)
{
    struct channel_list list = {.chip = chip_find(device->facts.chip)};

    pass->device = device;
    pass->chip = list.chip;
    if (!list.chip)
        return error_set(error, ERROR_DEVICE, "Device %u is of the unknown chip %u.", device->index,
                         device->facts.chip);
    if (pass->events)
        add_counters(&list, pass);
    if (pass->l2_events)
        add_l2_cache(&list, pass->l2_events);
    if (pass->timed)
        add_task_log(&list);
    if (pass->timed && pass->fusion == TICKET_MC2)
        add_channel(&list, CHANNEL_AI_CPU, AI_CPU_PERIOD_MS, HOST_ADDITIONAL_SIZE, NULL, 0);
    pass->capture = hal_capture_start(&device->facts, list.items, list.count,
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
    if (pass->lacks_memory)
        return error_set(error, ERROR_SYSTEM, "No memory is left for the device's records.");
    *error = pass->failure;
    return error->code == ERROR_NONE;
}

void pass_free(struct pass *pass)
{
    for (size_t i = 0; i < COUNT_OF(pass->sources); i++)
        free(pass->sources[i].data);
}
