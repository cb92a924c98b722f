#include "client/mspti/spill.h"

#include "client/mspti/activity.h"
#include "common/macros.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_CAPACITY (64 * KIB)
#define LARGEST_CAPACITY (64 * MIB)

static bool make_room(struct spill *spill)
{
    if (spill->start > spill->capacity / 4) {
        memmove(spill->data, spill->data + spill->start, spill_bytes(spill));
        spill->end -= spill->start;
        spill->start = 0;
        return true;
    }
    size_t capacity = MAX_OF(spill->capacity * 2, FIRST_CAPACITY);
    uint8_t *grown = capacity <= LARGEST_CAPACITY ? realloc(spill->data, capacity) : NULL;

    if (grown) {
        spill->data = grown;
        spill->capacity = capacity;
    }
    return grown != NULL;
}

bool spill_push(struct spill *spill, const void *record, size_t size)
{
    if (size > spill->capacity - spill->end && !make_room(spill))
        return false;
    memcpy(spill->data + spill->end, record, size);
    spill->end += size;
    spill->count++;
    return true;
}

const void *spill_first(const struct spill *spill, size_t *size)
{
    const msptiActivity *record = (const void *)(spill->data + spill->start);

    *size = activity_kind_find(record->kind)->size;
    return record;
}

void spill_pop(struct spill *spill)
{
    size_t size;

    spill_first(spill, &size);
    spill->start += size;
    if (--spill->count == 0)
        spill_clear(spill);
}

void spill_clear(struct spill *spill)
{
    spill->start = spill->end = spill->count = 0;
    if (spill->capacity > FIRST_CAPACITY) {
        free(spill->data);
        *spill = (struct spill){0};
    }
}
