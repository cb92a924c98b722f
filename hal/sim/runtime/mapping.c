#include "hal/sim/runtime/mapping.h"

#include "common/io.h"
#include "hal/sim/runtime/memory.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static struct reservation {
    struct reservation *next;
    struct address_range range;
} * reservations;

struct physical_memory {
    struct object object;
    int fd;
    size_t size;
};

aclError mapping_reserve(void **address, size_t size)
{
    if (!address || size == 0)
        return ACL_ERROR_INVALID_PARAM;
    struct reservation *reservation = malloc(sizeof(*reservation));
    void *start =
        reservation ? mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) : MAP_FAILED;
    if (start == MAP_FAILED) {
        free(reservation);
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    }
    RUNTIME_LOCKED();
    *reservation = (struct reservation){reservations, {(uintptr_t)start, size}};
    reservations = reservation;
    *address = start;
    return ACL_SUCCESS;
}

/* The link to the reservation that holds the range, or the NULL that ends the list. */
static struct reservation **find_reservation(const void *address, size_t size)
{
    struct reservation **link = &reservations;

    while (*link && !address_range_holds((*link)->range, address, size))
        link = &(*link)->next;
    return link;
}

aclError mapping_release(void *address)
{
    RUNTIME_LOCKED();
    struct reservation **link = find_reservation(address, 1);
    struct reservation *found = *link;

    if (!found || found->range.start != (uintptr_t)address || memory_overlaps(found->range))
        return ACL_ERROR_RT_PARAM_INVALID;
    *link = found->next;
    munmap(address, found->range.size);
    free(found);
    return ACL_SUCCESS;
}

aclError mapping_allocate(aclrtDrvMemHandle *handle, size_t size)
{
    if (!handle || size == 0)
        return ACL_ERROR_INVALID_PARAM;
    int fd = memfd_create("device memory", MFD_CLOEXEC);

    RUNTIME_LOCKED();
    struct physical_memory *memory =
        fd >= 0 && ftruncate(fd, (off_t)size) == 0
            ? runtime_new_object(OBJECT_PHYSICAL_MEMORY, NULL, sizeof(*memory))
            : NULL;
    if (!memory) {
        io_close(&fd);
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    }
    memory->fd = fd;
    memory->size = size;
    *handle = memory->object.handle;
    return ACL_SUCCESS;
}

aclError mapping_free(aclrtDrvMemHandle handle)
{
    RUNTIME_LOCKED();
    struct physical_memory *memory = runtime_find_object(OBJECT_PHYSICAL_MEMORY, handle);

    if (!memory)
        return ACL_ERROR_RT_INVALID_HANDLE;
    io_close(&memory->fd);
    runtime_free_object(&memory->object);
    return ACL_SUCCESS;
}

aclError mapping_map(void *address, size_t size, aclrtDrvMemHandle handle)
{
    RUNTIME_LOCKED();
    const struct physical_memory *memory = runtime_find_object(OBJECT_PHYSICAL_MEMORY, handle);

    if (!memory)
        return ACL_ERROR_RT_INVALID_HANDLE;
    if (size == 0 || size > memory->size || !*find_reservation(address, size))
        return ACL_ERROR_RT_PARAM_INVALID;
    return memory_map(address, size, memory->fd);
}
