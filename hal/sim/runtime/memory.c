#include "hal/sim/runtime/memory.h"

#include "hal/sim/core/cache.h"
#include "hal/sim/driver/port.h"
#include "hal/sim/runtime/device.h"
#include "hal/sim/runtime/stream.h"

#include <search.h>
#include <stdlib.h>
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

struct device *memory_holder(const void *address, size_t size)
{
    RUNTIME_LOCKED();
    return device_holding(address, size);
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
    return size > runtime.chip->memory_bytes - device->allocated_bytes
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
