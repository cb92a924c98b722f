/* The records of allocations, copies and fills. A call that fails gives none. */
#pragma once

#include "client/mspti/calls.h"
#include "client/mspti/epoch.h"

/* The `start` of the calls below: 0 unless the kind is wanted. */
static inline int64_t memory_start(uint32_t kind_bit)
{
    return activity_wants(kind_bit) ? epoch_raw_now() : 0;
}

void memory_allocated(const struct call *call, int64_t start, void *const *address, size_t size);

/* All 0 if it was not recorded. */
struct allocation {
    size_t size;
    uint32_t device;
};

/* Taken before the release, since another thread may get the address as soon as it is free. */
struct allocation memory_take_allocation(const void *address);
void memory_released(const struct call *call, int64_t start, const void *address,
                     struct allocation allocation);

struct transfer {
    size_t bytes;
    bool is_async;
    void *stream;
};

void memory_copied(const struct call *call, int64_t start, int32_t kind, struct transfer transfer);
void memory_filled(const struct call *call, int64_t start, int32_t value, struct transfer transfer);

/* Forgets the allocations, once their releases will not be seen. */
void memory_give_up(void);

/* In a forked child. */
void memory_forget(void);
