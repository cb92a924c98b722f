/*
 * A lock for a few instructions that wait for nothing. It takes one atomic operation where a mutex
 * takes two, and two calls. Starts zeroed.
 */
#pragma once

#include "common/macros.h"

#include <stdatomic.h>
#include <stdbool.h>

struct brief_lock {
    atomic_bool is_held;
};

void brief_lock_await(struct brief_lock *lock);

static inline void brief_lock_take(struct brief_lock *lock)
{
    while (UNLIKELY(atomic_exchange_explicit(&lock->is_held, true, memory_order_acquire)))
        brief_lock_await(lock);
}

static inline void brief_lock_release(struct brief_lock *lock)
{
    atomic_store_explicit(&lock->is_held, false, memory_order_release);
}
