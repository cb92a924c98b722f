/* The L2 cache: first in, first out, with no limit on which lines it holds together. */
#pragma once

#include "hal/sim/machine/task_report.h"

#include <stddef.h>

struct cache {
    uint64_t capacity; /* in lines */
    uint64_t loads;
    uint64_t emptied_at; /* the lines of loads up to this one are gone */
};

/* What an allocation of `size` bytes needs beside it: zeroed words, one for each line. */
size_t cache_line_count(size_t size);

/* Counts an access to `size` bytes at `offset` in the allocation that has these `lines`. */
void cache_access(struct cache *cache, uint64_t *lines, size_t offset, size_t size, bool writes,
                  uint64_t activity[ACTIVITY_COUNT]);

static inline void cache_empty(struct cache *cache)
{
    cache->emptied_at = cache->loads;
}
