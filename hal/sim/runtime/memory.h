/* Device memory, which is host memory that the runtime tracks. These take the lock themselves. */
#pragma once

#include "hal/sim/runtime/runtime.h"

aclError memory_allocate(void **address, size_t size, aclrtMemMallocPolicy policy);
/* Waits for the tasks that are queued on the memory's device, which may be using it. */
aclError memory_free(void *address);
/* The device has no tasks. */
void memory_free_all(struct device *device);

/* These two under the lock. The file becomes device memory at addresses that are reserved. */
aclError memory_map(void *address, size_t size, int fd);
bool memory_overlaps(struct address_range range);

aclError memory_unmap(void *address);

aclError memory_allocate_host(void **address, size_t size);
aclError memory_free_host(void *address);

/* The device that has all of these bytes in one allocation, or NULL. */
struct device *memory_holder(const void *address, size_t size);
/* Its context is the struct device. */
core_find_allocation memory_find_allocation;
