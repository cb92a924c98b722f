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

/* The size goes first, since another thread may get the address as soon as it is free. */
size_t memory_take_size(const void *address);
void memory_released(const struct call *call, int64_t start, const void *address, size_t size);

struct transfer {
    size_t bytes;
    bool is_async;
    void *stream;
};

void memory_copied(const struct call *call, int64_t start, int32_t kind, struct transfer transfer);
void memory_filled(const struct call *call, int64_t start, int32_t value, struct transfer transfer);

/* Forgets the sizes, once their releases will not be seen. */
void memory_give_up(void);

/* In a forked child. */
void memory_forget(void);
