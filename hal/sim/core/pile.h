/* Records of one type that lie one after another. It starts zeroed; its owner frees `bytes`. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct pile {
    void *bytes;
    size_t size;
    size_t room;
};

#define pile_count(pile, type) ((pile)->size / sizeof(type))

/* Appends a record for the caller to fill. NULL when memory is short. */
static inline void *pile_extend(struct pile *pile, size_t size)
{
    if (!pile->bytes || size > pile->room - pile->size) {
        size_t room = 2 * (pile->size + size);
        void *grown = realloc(pile->bytes, room);

        if (!grown)
            return NULL;
        pile->bytes = grown;
        pile->room = room;
    }
    pile->size += size;
    return (char *)pile->bytes + pile->size - size;
}

/* False when memory is short. */
static inline bool pile_add(struct pile *pile, const void *record, size_t size)
{
    void *place = pile_extend(pile, size);

    if (place)
        memcpy(place, record, size);
    return place != NULL;
}
