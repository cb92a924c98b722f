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

/* False when memory is short. */
static inline bool pile_add(struct pile *pile, const void *record, size_t size)
{
    if (!pile->bytes || size > pile->room - pile->size) {
        size_t room = 2 * (pile->size + size);
        void *grown = realloc(pile->bytes, room);

        if (!grown)
            return false;
        pile->bytes = grown;
        pile->room = room;
    }
    memcpy((char *)pile->bytes + pile->size, record, size);
    pile->size += size;
    return true;
}
