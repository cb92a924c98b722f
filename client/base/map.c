#include "client/base/map.h"

#include <string.h>

#define FIRST_SLOT_COUNT 64

static void grow(struct map *map)
{
    struct map larger = {.used = map->used};
    size_t count = map->slots.count ? map->slots.count * 2 : FIRST_SLOT_COUNT;

    /* All ones is NO_ROW. */
    memset(array_extend(&larger.slots, count), UINT8_MAX, count * sizeof(struct map_slot));
    array_each (slot, &map->slots)
        if (slot->row != NO_ROW)
            *map_slot(&larger, slot->key) = *slot;
    map_free(map);
    *map = larger;
}

uint32_t map_put(struct map *map, uint64_t key, uint32_t row)
{
    if (map->used >= map->slots.count / 2)
        grow(map);
    struct map_slot *slot = map_slot(map, key);
    uint32_t old = slot->row;

    map->used += old == NO_ROW;
    *slot = (struct map_slot){key, row};
    return old;
}

uint32_t map_take(struct map *map, uint64_t key)
{
    if (!map->used)
        return NO_ROW;
    struct map_slot *slots = map->slots.items;
    size_t mask = map->slots.count - 1;
    size_t hole = (size_t)(map_slot(map, key) - slots);
    uint32_t old = slots[hole].row;

    if (old == NO_ROW)
        return NO_ROW;
    /* Entries that had to pass the hole move back into it, so that they stay reachable. */
    for (size_t at = (hole + 1) & mask; slots[at].row != NO_ROW; at = (at + 1) & mask) {
        if (((at - map_home(map, slots[at].key)) & mask) >= ((at - hole) & mask)) {
            slots[hole] = slots[at];
            hole = at;
        }
    }
    slots[hole].row = NO_ROW;
    map->used--;
    return old;
}

void map_free(struct map *map)
{
    array_free(&map->slots);
    map->used = 0;
}
