/*
 * Functions of CANN's libraries, never the probe's own of the same name. Python loads CANN with
 * RTLD_LOCAL, where RTLD_NEXT does not look, so they are asked for by library. None is loaded for
 * this, and none is unloaded afterwards. NULL if there is no such function.
 */
#pragma once

#include "common/macros.h"

#include <stdatomic.h>

void *symbols_find_in(const char *library, const char *name);
void *symbols_find_profapi(const char *name);

/* Of AscendCL or the runtime. */
void *symbols_find_runtime(const char *name);

/* Of those, or of the library that the name points to: aclrtXImpl, HcclX, MsprofX or profX. */
void *symbols_find_anywhere(const char *name);

/* The same for a hot path. `cache` is the caller's static. */
static inline void *symbols_find_cached(void *_Atomic *cache, const char *name)
{
    void *function = atomic_load_explicit(cache, memory_order_acquire);

    if (UNLIKELY(!function))
        *cache = function = symbols_find_anywhere(name);
    return function;
}
