#include "hal/sim/runtime/memory.h"

#include "hal/sim/machine/chip.h"
#include "hal/sim/runtime/device.h"
#include "hal/sim/runtime/reporting.h"
#include "hal/sim/runtime/stream.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

enum {
    ALIGNMENT = 512
};

/* Ranges that overlap are equal, so a range of one byte finds the allocation around it. */
static int compare_ranges(const void *left, const void *right)
{
    const struct address_range *a = left;
    const struct address_range *b = right;

    if (a->start < b->start)
        return b->start - a->start < a->size ? 0 : -1;
    return a->start - b->start < b->size ? 0 : 1;
}

static struct address_range *find(struct device *device, const void *address)
{
    struct address_range key = {(uintptr_t)address, 1};
    struct address_range **slot = tfind(&key, &device->allocations, compare_ranges);

    return slot ? *slot : NULL;
}

static struct device *device_holding(const void *address, size_t size)
{
    for (unsigned i = 0; i < runtime.visible_count; i++) {
        struct device *device = &runtime.devices[runtime.visible[i]];
        const struct address_range *range = find(device, address);

        if (range && address_range_holds(*range, address, size))
            return device;
    }
    return NULL;
}

struct address_range memory_find_allocation(void *context, const void *address)
{
    RUNTIME_LOCKED();
    const struct address_range *range = find(context, address);

    return range ? *range : (struct address_range){0};
}

static void free_allocation(void *allocation)
{
    free((void *)((struct address_range *)allocation)->start);
    free(allocation);
}

aclError memory_allocate_host(void **address, size_t size)
{
    if (!address || size == 0)
        return ACL_ERROR_INVALID_PARAM;
    *address = NULL;
    return posix_memalign(address, ALIGNMENT, size) ? ACL_ERROR_RT_MEMORY_ALLOCATION : ACL_SUCCESS;
}

aclError memory_free_host(void *address)
{
    aclError error = address ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;

    free(address);
    return error;
}

aclError memory_allocate(void **address, size_t size, aclrtMemMallocPolicy policy)
{
    struct device *device = device_current();

    RUNTIME_LOCKED();
    if ((unsigned)policy > ACL_MEM_MALLOC_NORMAL_ONLY)
        return ACL_ERROR_INVALID_PARAM;
    if (!device || device->uses == 0)
        return ACL_ERROR_RT_CONTEXT_NULL;
    if (size > SIM_MEMORY_BYTES - device->allocated_bytes)
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    aclError error = memory_allocate_host(address, size);
    if (error != ACL_SUCCESS)
        return error;

    struct address_range *range = malloc(sizeof(*range));
    if (range)
        *range = (struct address_range){(uintptr_t)*address, size};
    if (!range || !tsearch(range, &device->allocations, compare_ranges)) {
        free(range);
        free(*address);
        *address = NULL;
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    }
    device->allocated_bytes += size;
    return ACL_SUCCESS;
}

aclError memory_free(void *address)
{
    RUNTIME_LOCKED();
    struct device *device = device_holding(address, 1);

    if (device)
        stream_drain_all(device);
    struct address_range *range = device ? find(device, address) : NULL;
    if (!range || range->start != (uintptr_t)address)
        return ACL_ERROR_RT_PARAM_INVALID;
    tdelete(range, &device->allocations, compare_ranges);
    device->allocated_bytes -= range->size;
    free_allocation(range);
    return ACL_SUCCESS;
}

void memory_free_all(struct device *device)
{
    RUNTIME_LOCKED();
    tdestroy(device->allocations, free_allocation);
    device->allocations = NULL;
}

static aclError check_copy(const void *to, size_t room, const void *from, size_t size,
                           aclrtMemcpyKind kind)
{
    bool to_device = kind == ACL_MEMCPY_HOST_TO_DEVICE || kind == ACL_MEMCPY_DEVICE_TO_DEVICE;
    bool from_device = kind == ACL_MEMCPY_DEVICE_TO_HOST || kind == ACL_MEMCPY_DEVICE_TO_DEVICE;

    if (!to || !from || size > room || (unsigned)kind > ACL_MEMCPY_DEVICE_TO_DEVICE)
        return ACL_ERROR_INVALID_PARAM;

    RUNTIME_LOCKED();
    if ((to_device && !device_holding(to, size)) || (from_device && !device_holding(from, size)))
        return ACL_ERROR_RT_PARAM_INVALID;
    return ACL_SUCCESS;
}

aclError memory_copy(void *to, size_t room, const void *from, size_t size, aclrtMemcpyKind kind)
{
    aclError error = check_copy(to, room, from, size, kind);

    if (error == ACL_SUCCESS && size > 0) {
        reporting_copy(0, size, kind);
        memmove(to, from, size);
    }
    return error;
}

aclError memory_copy_on_stream(void *to, size_t room, const void *from, size_t size,
                               aclrtMemcpyKind kind, aclrtStream stream)
{
    aclError error = check_copy(to, room, from, size, kind);
    uint64_t host_time = 0;

    if (error != ACL_SUCCESS || size == 0)
        return error;
    struct task *task = task_new(HOST_TASK_MEMCPY_ASYNC, 0);
    if (task) {
        task->report.unit = UNIT_COPY;
        task->copy.to = to;
        task->copy.from = from;
        task->copy.size = size;
        task->copy.crosses_pcie = kind != ACL_MEMCPY_DEVICE_TO_DEVICE;
    }
    error = stream_submit(device_current(), stream, task, &host_time);
    if (error == ACL_SUCCESS)
        reporting_copy(host_time, size, kind);
    return error;
}
