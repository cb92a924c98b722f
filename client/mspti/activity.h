/* The kinds of record: which are being recorded, their sizes, and the count of those lost. */
#pragma once

#include "mspti/mspti.h"

#include <stdatomic.h>

#define KIND_BIT(name) (1U << MSPTI_ACTIVITY_KIND_##name)

struct activity_kind {
    size_t size;
    uint64_t switches; /* for CANN's components */
    bool from_device;
    bool needs_interposing;
};

/* NULL if there is no such kind. */
const struct activity_kind *activity_kind_find(uint32_t kind);

/* The KIND_BITs of those that are enabled, while we are attached. */
extern _Atomic uint32_t activity_recorded;

static inline bool activity_wants(uint32_t bits)
{
    return atomic_load_explicit(&activity_recorded, memory_order_acquire) & bits;
}

enum drop_cause {
    DROP_NO_CALLBACKS,
    DROP_NO_BUFFER,
    DROP_SMALL_BUFFER,
    DROP_SLOW_CLIENT,
    DROP_FEEDBACK,
    DROP_NO_MEMORY,
    DROP_UNREPORTED,
    DROP_NO_STREAM,
    DROP_CAUSE_COUNT
};

/* Counts them, and tells of each cause once. */
void activity_drop(enum drop_cause cause, size_t count);

/* In a forked child. */
void activity_forget(void);
