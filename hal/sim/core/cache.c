#include "hal/sim/core/cache.h"

#include "common/macros.h"
#include "hal/sim/core/model.h"

#include <sys/param.h>

size_t cache_line_count(size_t size)
{
    return howmany(size, MODEL_CACHE_LINE_BYTES);
}

static size_t bytes_in(size_t line, size_t offset, size_t size)
{
    return MIN_OF(offset + size, (line + 1) * MODEL_CACHE_LINE_BYTES) -
           MAX_OF(offset, line * MODEL_CACHE_LINE_BYTES);
}

/* A line's word is the number of the load that brought it in, so its age needs no search. */
void cache_access(struct cache *cache, uint64_t *lines, size_t offset, size_t size, bool writes,
                  uint64_t activity[ACTIVITY_COUNT])
{
    size_t end = cache_line_count(offset + size);

    for (size_t line = offset / MODEL_CACHE_LINE_BYTES; line < end; line++) {
        if (lines[line] > cache->emptied_at && cache->loads - lines[line] < cache->capacity) {
            activity[writes ? ACTIVITY_CACHE_WRITE_HITS : ACTIVITY_CACHE_READ_HITS]++;
            activity[ACTIVITY_CACHE_READ_HIT_BYTES] += writes ? 0 : bytes_in(line, offset, size);
            continue;
        }
        activity[writes ? ACTIVITY_CACHE_WRITE_MISSES : ACTIVITY_CACHE_READ_MISSES]++;
        activity[ACTIVITY_CACHE_VICTIMS] += cache->loads - cache->emptied_at >= cache->capacity;
        activity[ACTIVITY_MEMORY_READ_BYTES] += writes ? 0 : MODEL_CACHE_LINE_BYTES;
        lines[line] = ++cache->loads;
    }
    activity[ACTIVITY_MEMORY_WRITE_BYTES] += writes ? size : 0;
}
