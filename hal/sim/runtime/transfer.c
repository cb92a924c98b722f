#include "hal/sim/runtime/transfer.h"

#include "hal/sim/driver/port.h"
#include "hal/sim/runtime/device.h"
#include "hal/sim/runtime/memory.h"
#include "hal/sim/runtime/reporting.h"
#include "hal/sim/runtime/stream.h"

#include <string.h>

uint64_t transfer_run(const struct copy *copy, uint64_t activity[ACTIVITY_COUNT])
{
    if (copy->adds) {
        for (size_t i = 0; i < copy->size / sizeof(float); i++)
            ((float *)copy->to)[i] += ((const float *)copy->from)[i];
    } else {
        memmove(copy->to, copy->from, copy->size);
    }
    return model_run_copy(copy->route, copy->size, activity);
}

static bool fills_cache(size_t size)
{
    return size >= runtime.chip->cache_bytes;
}

/* `device` gets one that the copy touches, or NULL. */
static aclError check_copy(struct copy *copy, size_t room, aclrtMemcpyKind kind,
                           struct device **device)
{
    static const enum copy_route routes[] = {
        [ACL_MEMCPY_HOST_TO_HOST] = ROUTE_IN_HOST,
        [ACL_MEMCPY_HOST_TO_DEVICE] = ROUTE_FROM_HOST,
        [ACL_MEMCPY_DEVICE_TO_HOST] = ROUTE_TO_HOST,
        [ACL_MEMCPY_DEVICE_TO_DEVICE] = ROUTE_IN_DEVICE,
    };
    bool to_device = kind == ACL_MEMCPY_HOST_TO_DEVICE || kind == ACL_MEMCPY_DEVICE_TO_DEVICE;
    bool from_device = kind == ACL_MEMCPY_DEVICE_TO_HOST || kind == ACL_MEMCPY_DEVICE_TO_DEVICE;

    *device = NULL;
    if (!copy->to || !copy->from || copy->size > room || (unsigned)kind >= COUNT_OF(routes))
        return ACL_ERROR_INVALID_PARAM;
    copy->route = routes[kind];
    copy->empties_cache = copy->route == ROUTE_IN_DEVICE && fills_cache(copy->size);

    struct device *target = to_device ? memory_holder(copy->to, copy->size) : NULL;
    struct device *source = from_device ? memory_holder(copy->from, copy->size) : NULL;
    *device = target ? target : source;
    return (to_device && !target) || (from_device && !source) ? ACL_ERROR_RT_PARAM_INVALID
                                                              : ACL_SUCCESS;
}

aclError transfer_copy(void *to, size_t room, const void *from, size_t size, aclrtMemcpyKind kind)
{
    struct copy copy = {.to = to, .from = from, .size = size};
    struct task_report traffic = {.kind = REPORT_TRAFFIC};
    struct device *device;
    aclError error = check_copy(&copy, room, kind, &device);

    if (error != ACL_SUCCESS || size == 0)
        return error;
    reporting_copy(0, size, kind);
    transfer_run(&copy, traffic.activity);
    if (device)
        simdrv_publish(device->id, &traffic, 1);
    if (device && copy.empties_cache) {
        RUNTIME_LOCKED();
        device->cache_emptied = true;
    }
    return ACL_SUCCESS;
}

aclError transfer_copy_on_stream(void *to, size_t room, const void *from, size_t size,
                                 aclrtMemcpyKind kind, aclrtStream stream)
{
    struct copy copy = {.to = to, .from = from, .size = size};
    struct device *touched;
    aclError error = check_copy(&copy, room, kind, &touched);
    uint64_t host_time = 0;

    if (error != ACL_SUCCESS || size == 0)
        return error;
    error = stream_submit(device_current(), stream, task_new_copy(copy), &host_time);
    if (error == ACL_SUCCESS)
        reporting_copy(host_time, size, kind);
    return error;
}

aclError transfer_fill(void *address, size_t room, int value, size_t size)
{
    struct task_report traffic = {.kind = REPORT_TRAFFIC};
    struct device *device = memory_holder(address, size);

    if (!device || size > room)
        return ACL_ERROR_RT_PARAM_INVALID;
    memset(address, value, size);
    traffic.activity[ACTIVITY_MEMORY_WRITE_BYTES] = size;
    simdrv_publish(device->id, &traffic, 1);
    return ACL_SUCCESS;
}

aclError transfer_prefetch(const void *address, size_t size, aclrtStream stream)
{
    struct device *device = memory_holder(address, size);

    if (!sim_chip_facts(runtime.chip)->split_cores)
        return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
    if (size == 0 || !device || device != device_current())
        return ACL_ERROR_RT_PARAM_INVALID;
    struct task *task = task_new(HOST_TASK_CMO, 0);
    if (task)
        task->copy = (struct copy){.from = address, size, .empties_cache = fills_cache(size)};
    return stream_submit(device, stream, task, NULL);
}
