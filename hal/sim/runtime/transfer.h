/* Copies, fills and prefetches of device memory. These take the lock themselves. */
#pragma once

#include "hal/sim/runtime/task.h"

/* The side that `kind` puts on a device must lie within one allocation. */
aclError transfer_copy(void *to, size_t room, const void *from, size_t size, aclrtMemcpyKind kind);
aclError transfer_copy_on_stream(void *to, size_t room, const void *from, size_t size,
                                 aclrtMemcpyKind kind, aclrtStream stream);

aclError transfer_fill(void *address, size_t room, int value, size_t size);
aclError transfer_prefetch(const void *address, size_t size, aclrtStream stream);

/* Moves the bytes and adds their traffic to `activity`. Returns the modelled time. */
uint64_t transfer_run(const struct copy *copy, uint64_t activity[ACTIVITY_COUNT]);
