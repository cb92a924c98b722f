/*
 * The vendor's header says that *record is the cursor and that NULL begins a walk. Its library
 * never reads *record and has a hidden cursor, so programs also pass NULL on every turn, or begin
 * with whatever the variable happens to hold. Both kinds are served: a call that names no record
 * begins a walk, unless it is the next turn of the loop that made the previous such call.
 */
#include "client/mspti/walk.h"

#include "client/mspti/activity.h"
#include "common/macros.h"

#include <string.h>

struct place {
    const void *code;
    msptiActivity **variable;
};

static PER_THREAD struct walk {
    const uint8_t *buffer; /* NULL once it is over */
    size_t size;
    size_t offset; /* of the latest record */
    struct place place;
    bool may_loop;     /* no call has named a record */
    bool has_repeated; /* the same code began the walk before it, with another variable */
    size_t owed;       /* the bytes passed over for a loop, if it turned out to be a new walk */
    bool is_repaying;
} walk;

/* What a walk that is over has left in its variable. */
static PER_THREAD struct {
    msptiActivity **variable;
    const void *record;
} left;

/* 0 unless a whole record of a known kind is there. */
static size_t size_at(const uint8_t *buffer, size_t size, size_t offset)
{
    uint32_t number;

    if (offset >= size || size - offset < sizeof(number))
        return 0;
    memcpy(&number, buffer + offset, sizeof(number));
    const struct activity_kind *kind = activity_kind_find(number);
    return kind && kind->size <= size - offset ? kind->size : 0;
}

void walk_abandon(const uint8_t *buffer)
{
    if (walk.buffer != buffer)
        return;
    left.variable = walk.place.variable;
    left.record = buffer + walk.offset;
    walk.buffer = NULL;
}

/* These two return the offset of the next record, or `size`. */
static size_t begin_or_loop(const uint8_t *buffer, size_t size, struct place place)
{
    /* A compiler may give a loop's first turn a call of its own, so the other one is learnt. */
    static const void *_Atomic looping_code;
    bool repeats = walk.buffer == buffer && walk.size == size && walk.may_loop &&
                   (walk.place.code == place.code || looping_code == place.code);

    if (repeats && (walk.place.variable == place.variable || walk.has_repeated)) {
        if (walk.offset > 0 && looping_code != place.code)
            looping_code = place.code;
        return walk.offset + size_at(buffer, size, walk.offset);
    }
    walk = (struct walk){buffer, size, .may_loop = true, .has_repeated = repeats};
    return 0;
}

static size_t follow(const uint8_t *buffer, size_t size, size_t offset, size_t record_size)
{
    size_t next = offset + record_size;

    if (walk.buffer != buffer || walk.size != size || walk.offset != offset)
        walk = (struct walk){.buffer = buffer, .size = size};
    if (walk.may_loop)
        walk.owed = offset;
    walk.may_loop = false;
    if (walk.is_repaying)
        return next < walk.owed ? next : size;
    walk.is_repaying = next == size && walk.owed > 0;
    return walk.is_repaying ? 0 : next;
}

msptiResult msptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       msptiActivity **record)
{
    struct place place = {__builtin_return_address(0), record};
    size_t size = validBufferSizeBytes;

    if (!buffer || !record)
        return MSPTI_ERROR_INVALID_PARAMETER;
    size_t offset = (uintptr_t)*record - (uintptr_t)buffer;
    bool is_left_over = record == left.variable && *record == left.record;
    size_t named = is_left_over ? 0 : size_at(buffer, size, offset);

    offset = named ? follow(buffer, size, offset, named) : begin_or_loop(buffer, size, place);
    if (!size_at(buffer, size, offset)) {
        left.variable = record;
        left.record = *record;
        walk.buffer = NULL;
        return offset == size ? MSPTI_ERROR_MAX_LIMIT_REACHED : MSPTI_ERROR_INNER;
    }
    walk.offset = offset;
    walk.place = place;
    *record = (msptiActivity *)(buffer + offset);
    if (record == left.variable)
        left.variable = NULL;
    return MSPTI_SUCCESS;
}
