/*
 * A hash map from 64-bit keys to row numbers. A map that is all zeros is empty and ready.
 * NO_ROW cannot be stored: it is the answer for a key that is absent.
 */
#pragma once

#include "client/base/array.h"

#include <stdbool.h>

struct map_slot {
    uint64_t key;
    uint32_t row;
};

struct map {
    struct ARRAY_OF(struct map_slot) slots; /* none, or a power of two */
    size_t used;
};

static inline uint64_t map_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

static inline size_t map_home(const struct map *map, uint64_t key)
{
    key *= HASH_SPREAD;
    return (size_t)(key >> __builtin_clzll(map->slots.count - 1));
}

/* The slot that holds the key, or the free one where it belongs. The map must have slots. */
static inline struct map_slot *map_slot(const struct map *map, uint64_t key)
{
    size_t at = map_home(map, key);

    while (map->slots.items[at].row != NO_ROW && map->slots.items[at].key != key)
        at = (at + 1) & (map->slots.count - 1);
    return &map->slots.items[at];
}

static inline uint32_t map_get(const struct map *map, uint64_t key)
{
    return map->used ? map_slot(map, key)->row : NO_ROW;
}

/* Both return the row that the key had. */
uint32_t map_put(struct map *map, uint64_t key, uint32_t row);
uint32_t map_take(struct map *map, uint64_t key);

void map_free(struct map *map);

/*
 * Gives the item of `array` that `map` holds under `key`. A new key appends an item that starts as
 * the remaining arguments say, as in a struct's initialiser.
 */
#define map_item(map, key, array, ...)                                                             \
    ({                                                                                             \
        uint64_t item_key = (key);                                                                 \
        uint32_t item_row = map_get(map, item_key);                                                \
        if (item_row == NO_ROW) {                                                                  \
            item_row = (uint32_t)(array)->count;                                                   \
            *array_push(array) = (__typeof__(*(array)->items)){__VA_ARGS__};                       \
            map_put(map, item_key, item_row);                                                      \
        }                                                                                          \
        &(array)->items[item_row];                                                                 \
    })
