#include "hal/sim/runtime/memory.h"

#include "hal/sim/core/cache.h"
#include "hal/sim/driver/port.h"
#include "hal/sim/runtime/device.h"
#include "hal/sim/runtime/reporting.h"
#include "hal/sim/runtime/stream.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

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

static struct allocation *find(struct device *device, const void *address)
{
    struct address_range key = {(uintptr_t)address, 1};
    struct allocation **slot = tfind(&key, &device->allocations, compare_ranges);

    return slot ? *slot : NULL;
}

static struct device *device_holding(const void *address, size_t size)
{
    for (unsigned i = 0; i < runtime.visible_count; i++) {
        struct device *device = &runtime.devices[runtime.visible[i]];
        const struct allocation *allocation = find(device, address);

        if (allocation && address_range_holds(allocation->range, address, size))
            return device;
    }
    return NULL;
}

struct allocation memory_find_allocation(void *context, const void *address)
{
    RUNTIME_LOCKED();
    const struct allocation *allocation = find(context, address);

    return allocation ? *allocation : (struct allocation){0};
}

/* Mapped memory leaves its addresses reserved. */
static void free_allocation(void *item)
{
    struct allocation *allocation = item;
    void *address = (void *)allocation->range.start;

    if (allocation->is_mapped)
        (void)mmap(address, allocation->range.size, PROT_NONE,
                   MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    else
        free(address);
    free(allocation);
}

static void set_allocated(struct device *device, uint64_t bytes)
{
    device->allocated_bytes = bytes;
    simdrv_set_allocated(device->id, bytes);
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

static aclError check_room(const struct device *device, size_t size)
{
    if (!device || device->uses == 0)
        return ACL_ERROR_RT_CONTEXT_NULL;
    return size > runtime.chip->memory_gib * KIB * MIB - device->allocated_bytes
               ? ACL_ERROR_RT_MEMORY_ALLOCATION
               : ACL_SUCCESS;
}

static aclError track(struct device *device, void *address, size_t size, bool is_mapped)
{
    struct allocation *allocation =
        calloc(1, sizeof(*allocation) + cache_line_count(size) * sizeof(uint64_t));

    if (allocation)
        *allocation = (struct allocation){
            {(uintptr_t)address, size}, (uint64_t *)(allocation + 1), is_mapped};
    if (!allocation || !tsearch(allocation, &device->allocations, compare_ranges)) {
        free(allocation);
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    }
    set_allocated(device, device->allocated_bytes + size);
    return ACL_SUCCESS;
}

aclError memory_allocate(void **address, size_t size, aclrtMemMallocPolicy policy)
{
    struct device *device = device_current();

    RUNTIME_LOCKED();
    if ((unsigned)policy > ACL_MEM_MALLOC_NORMAL_ONLY)
        return ACL_ERROR_INVALID_PARAM;
    aclError error = check_room(device, size);
    error = error ? error : memory_allocate_host(address, size);
    if (error != ACL_SUCCESS)
        return error;
    error = track(device, *address, size, false);
    if (error != ACL_SUCCESS) {
        free(*address);
        *address = NULL;
    }
    return error;
}

bool memory_overlaps(struct address_range range)
{
    for (unsigned i = 0; i < runtime.visible_count; i++) {
        if (tfind(&range, &runtime.devices[runtime.visible[i]].allocations, compare_ranges))
            return true;
    }
    return false;
}

aclError memory_map(void *address, size_t size, int fd)
{
    struct device *device = device_current();
    aclError error = check_room(device, size);

    if (error != ACL_SUCCESS)
        return error;
    if (memory_overlaps((struct address_range){(uintptr_t)address, size}) ||
        mmap(address, size, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_SHARED, fd, 0) == MAP_FAILED)
        return ACL_ERROR_RT_PARAM_INVALID;
    return track(device, address, size, true);
}

static aclError give_up(void *address, bool is_mapped)
{
    RUNTIME_LOCKED();
    struct device *device = device_holding(address, 1);

    if (device)
        stream_drain_all(device);
    struct allocation *allocation = device ? find(device, address) : NULL;
    if (!allocation || allocation->range.start != (uintptr_t)address ||
        allocation->is_mapped != is_mapped)
        return ACL_ERROR_RT_PARAM_INVALID;
    tdelete(allocation, &device->allocations, compare_ranges);
    set_allocated(device, device->allocated_bytes - allocation->range.size);
    free_allocation(allocation);
    return ACL_SUCCESS;
}

aclError memory_free(void *address)
{
    return give_up(address, false);
}

aclError memory_unmap(void *address)
{
    return give_up(address, true);
}

void memory_free_all(struct device *device)
{
    RUNTIME_LOCKED();
    tdestroy(device->allocations, free_allocation);
    device->allocations = NULL;
}

uint64_t memory_run_copy(const struct copy *copy, uint64_t activity[ACTIVITY_COUNT])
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
    return size >= runtime.chip->cache_mib * MIB;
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

    RUNTIME_LOCKED();
    struct device *target = to_device ? device_holding(copy->to, copy->size) : NULL;
    struct device *source = from_device ? device_holding(copy->from, copy->size) : NULL;
    *device = target ? target : source;
    return (to_device && !target) || (from_device && !source) ? ACL_ERROR_RT_PARAM_INVALID
                                                              : ACL_SUCCESS;
}

aclError memory_copy(void *to, size_t room, const void *from, size_t size, aclrtMemcpyKind kind)
{
    struct copy copy = {.to = to, .from = from, .size = size};
    struct task_report traffic = {.kind = REPORT_TRAFFIC};
    struct device *device;
    aclError error = check_copy(&copy, room, kind, &device);

    if (error != ACL_SUCCESS || size == 0)
        return error;
    reporting_copy(0, size, kind);
    memory_run_copy(&copy, traffic.activity);
    if (device)
        simdrv_publish(device->id, &traffic, 1);
    if (device && copy.empties_cache) {
        RUNTIME_LOCKED();
        device->cache_emptied = true;
    }
    return ACL_SUCCESS;
}

aclError memory_copy_on_stream(void *to, size_t room, const void *from, size_t size,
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

static struct device *find_holder(const void *address, size_t size)
{
    RUNTIME_LOCKED();
    return device_holding(address, size);
}

aclError memory_set(void *address, size_t room, int value, size_t size)
{
    struct task_report traffic = {.kind = REPORT_TRAFFIC};
    struct device *device = find_holder(address, size);

    if (!device || size > room)
        return ACL_ERROR_RT_PARAM_INVALID;
    memset(address, value, size);
    traffic.activity[ACTIVITY_MEMORY_WRITE_BYTES] = size;
    simdrv_publish(device->id, &traffic, 1);
    return ACL_SUCCESS;
}

aclError memory_prefetch(const void *address, size_t size, aclrtStream stream)
{
    struct device *device = find_holder(address, size);

    if (!sim_chip_facts(runtime.chip)->split_cores)
        return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
    if (size == 0 || !device || device != device_current())
        return ACL_ERROR_RT_PARAM_INVALID;
    struct task *task = task_new(HOST_TASK_CMO, 0);
    if (task)
        task->copy = (struct copy){.from = address, size, .empties_cache = fills_cache(size)};
    return stream_submit(device, stream, task, NULL);
}
