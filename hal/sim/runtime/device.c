#include "hal/sim/runtime/device.h"

#include "hal/sim/driver/port.h"
#include "hal/sim/runtime/memory.h"
#include "hal/sim/runtime/scheduler.h"
#include "hal/sim/runtime/stream.h"
#include "hal/sim/runtime/switches.h"

/* Keeps opens and closes apart. Taken before the runtime's lock, and held while announcing. */
static pthread_mutex_t lifecycle = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local struct device *current;
static _Thread_local int32_t current_user_id;

struct device *device_current(void)
{
    return current;
}

aclError device_count(uint32_t *count)
{
    if (!count)
        return ACL_ERROR_INVALID_PARAM;
    *count = runtime.visible_count;
    return *count ? ACL_SUCCESS : ACL_ERROR_RT_NO_DEVICE;
}

aclError device_get(int32_t *user_id)
{
    RUNTIME_LOCKED();
    if (!user_id)
        return ACL_ERROR_INVALID_PARAM;
    if (!current || current->uses == 0)
        return ACL_ERROR_RT_CONTEXT_NULL;
    *user_id = current_user_id;
    return ACL_SUCCESS;
}

aclError device_destroy_stream(aclrtStream handle)
{
    return handle ? stream_destroy(current, handle) : ACL_ERROR_INVALID_PARAM;
}

static void announce(const struct device *device, bool open)
{
    (void)MsprofNotifySetDevice(0, device->id, open);
}

static void set_uses(struct device *device, unsigned uses)
{
    RUNTIME_LOCKED();
    device->uses = uses;
}

/* Returns a stream that is still there. With none left, the device can take no more work. */
static aclrtStream next_stream_or_retire(struct device *device)
{
    RUNTIME_LOCKED();
    if (device->streams)
        return device->streams->handle;
    *device = (struct device){.id = device->id, .allocations = device->allocations};
    return NULL;
}

static void tear_down(struct device *device)
{
    struct scheduler *scheduler = device->scheduler;

    for (aclrtStream stream; (stream = next_stream_or_retire(device));)
        (void)stream_destroy(device, stream);
    scheduler_stop(scheduler);
    memory_free_all(device);
    simdrv_close(device->id);
}

static aclError open_device(struct device *device)
{
    aclrtStream control = NULL;
    aclrtStream preset = NULL;
    int result = simdrv_open(device->id);

    if (result != DRIVER_OK)
        return result == DRIVER_NO_DEVICE ? ACL_ERROR_RT_NO_DEVICE
                                          : ACL_ERROR_RT_DRV_INTERNAL_ERROR;
    struct scheduler *scheduler = scheduler_start(device);
    if (!scheduler) {
        simdrv_close(device->id);
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    }
    pthread_mutex_lock(&runtime.lock);
    device->scheduler = scheduler;
    pthread_mutex_unlock(&runtime.lock);

    aclError error = stream_create(device, &control);
    if (error == ACL_SUCCESS)
        error = stream_create(device, &preset);
    pthread_mutex_lock(&runtime.lock);
    device->control_stream = control;
    device->default_stream = preset;
    pthread_mutex_unlock(&runtime.lock);
    if (error != ACL_SUCCESS) {
        set_uses(device, 1);
        tear_down(device);
        return error;
    }

    /* CANN announces a new device, then its context, then the call that asked for them. */
    announce(device, true);
    set_uses(device, 1);
    switches_device_opened(device);
    announce(device, true);
    return ACL_SUCCESS;
}

static void close_device(struct device *device)
{
    (void)stream_synchronize_all(device);
    switches_device_closing(device);
    tear_down(device);
    announce(device, false);
    announce(device, false);
}

static aclError use(struct device *device)
{
    aclError error = ACL_SUCCESS;

    if (device->uses > 0)
        set_uses(device, device->uses + 1);
    else
        error = open_device(device);
    if (error == ACL_SUCCESS)
        announce(device, true);
    return error;
}

static aclError stop_using(struct device *device)
{
    if (device->uses == 0)
        return ACL_ERROR_RT_CONTEXT_NULL;
    if (device->uses > 1)
        set_uses(device, device->uses - 1);
    else
        close_device(device);
    return ACL_SUCCESS;
}

aclError device_driver_id(int32_t user_id, int32_t *driver_id)
{
    if (!driver_id)
        return ACL_ERROR_RT_PARAM_INVALID;
    if (runtime.visible_count == 0)
        return ACL_ERROR_RT_NO_DEVICE;
    if (user_id < 0 || (unsigned)user_id >= runtime.visible_count)
        return ACL_ERROR_RT_INVALID_DEVICEID;
    *driver_id = (int32_t)runtime.visible[user_id];
    return ACL_SUCCESS;
}

static aclError change_use(int32_t user_id, aclError (*change)(struct device *))
{
    int32_t id;
    aclError error = device_driver_id(user_id, &id);

    if (error != ACL_SUCCESS)
        return error;
    pthread_mutex_lock(&lifecycle);
    error = change(&runtime.devices[id]);
    pthread_mutex_unlock(&lifecycle);
    return error;
}

void device_choose(int32_t user_id)
{
    current = &runtime.devices[runtime.visible[user_id]];
    current_user_id = user_id;
}

aclError device_set(int32_t user_id)
{
    aclError error = change_use(user_id, use);

    if (error == ACL_SUCCESS)
        device_choose(user_id);
    return error;
}

aclError device_reset(int32_t user_id)
{
    return change_use(user_id, stop_using);
}

static aclError stop_all_uses(struct device *device)
{
    if (device->uses > 1)
        set_uses(device, 1);
    return stop_using(device);
}

aclError device_reset_fully(int32_t user_id)
{
    return change_use(user_id, stop_all_uses);
}

void device_adopt_thread(struct device *device)
{
    int32_t user_id = 0;

    while (runtime.visible[user_id] != device->id)
        user_id++;
    device_choose(user_id);
}

aclError device_attribute(uint32_t user_id, aclrtDevAttr attribute, int64_t *value)
{
    const struct sim_chip *chip = runtime.chip;
    const struct {
        aclrtDevAttr attribute;
        size_t value;
    } known[] = {
        {ACL_DEV_ATTR_AICPU_CORE_NUM, chip->ai_cpus},
        {ACL_DEV_ATTR_AICORE_CORE_NUM, chip->cube_cores},
        {ACL_DEV_ATTR_CUBE_CORE_NUM, chip->cube_cores},
        {ACL_DEV_ATTR_VECTOR_CORE_NUM, chip->vector_cores},
        {ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE, chip->memory_bytes},
        {ACL_DEV_ATTR_L2_CACHE_SIZE, chip->cache_bytes},
    };
    int32_t id;
    aclError error = value ? device_driver_id((int32_t)user_id, &id) : ACL_ERROR_INVALID_PARAM;

    for (size_t i = 0; !error && i < COUNT_OF(known); i++) {
        if (known[i].attribute == attribute) {
            *value = (int64_t)known[i].value;
            return ACL_SUCCESS;
        }
    }
    return error ? error : ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
}

aclError device_status(int32_t user_id, aclrtDeviceStatus *status)
{
    int32_t id;
    aclError error = status ? device_driver_id(user_id, &id) : ACL_ERROR_INVALID_PARAM;

    if (error == ACL_SUCCESS)
        *status = simdrv_state((unsigned)id).vanished ? ACL_RT_DEVICE_STATUS_ABNORMAL
                                                      : ACL_RT_DEVICE_STATUS_NORMAL;
    return error;
}
