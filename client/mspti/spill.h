/* Records that wait for a buffer, oldest first. The caller keeps threads apart. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts zeroed. */
struct spill {
    uint8_t *data;
    size_t start;
    size_t end;
    size_t capacity;
    size_t count;
};

static inline size_t spill_bytes(const struct spill *spill)
{
    return spill->end - spill->start;
}

/* False at the limit, or if memory is short. */
bool spill_push(struct spill *spill, const void *record, size_t size);

/* Both for one that is not empty. */
const void *spill_first(const struct spill *spill, size_t *size);
void spill_pop(struct spill *spill);

void spill_clear(struct spill *spill);
