#include "client/probe/torch/names.h"

#include "client/probe/recorder.h"
#include "common/bytes.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    SLOT_BITS = 12,
    SLOT_COUNT = 1 << SLOT_BITS,
    MAX_PROBES = 8,
    WORD = sizeof(uint64_t)
};

struct name {
    uint64_t id;
    size_t length;
    char text[];
};

/* A slot is filled once and its name never changes or goes away. */
static _Atomic(const struct name *) slots[SLOT_COUNT];

static size_t first_slot(const char *text, size_t length)
{
    uint64_t hash = length;

    if (length < WORD) {
        for (size_t i = 0; i < length; i++)
            hash = (hash ^ (uint8_t)text[i]) * HASH_SPREAD;
    } else {
        for (size_t i = 0; i + WORD < length; i += WORD)
            hash = (hash ^ load_u64(text, i)) * HASH_SPREAD;
        hash = (hash ^ load_u64(text, length - WORD)) * HASH_SPREAD;
    }
    return hash >> (64 - SLOT_BITS);
}

static uint64_t intern_into(_Atomic(const struct name *) *slot, const char *text, size_t length)
{
    uint64_t id = recorder_intern(text, length);
    struct name *name = malloc(sizeof(*name) + length);
    const struct name *empty = NULL;

    if (!name)
        return id;
    name->id = id;
    name->length = length;
    memcpy(name->text, text, length);
    if (!atomic_compare_exchange_strong(slot, &empty, name))
        free(name);
    return id;
}

uint64_t torch_name_id(const char *name)
{
    size_t length = strlen(name);
    size_t first = first_slot(name, length);

    for (size_t probe = 0; probe < MAX_PROBES; probe++) {
        _Atomic(const struct name *) *slot = &slots[(first + probe) % SLOT_COUNT];
        const struct name *known = atomic_load_explicit(slot, memory_order_acquire);

        if (!known)
            return intern_into(slot, name, length);
        if (known->length == length && memcmp(known->text, name, length) == 0)
            return known->id;
    }
    return recorder_intern(name, length);
}
