/* A hash table of items that hold their own link. Items with one key keep the order of adding. */
#pragma once

#include "common/macros.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The first member of what is stored, which comes from malloc. */
struct keyed_item {
    struct keyed_item *next;
    uint64_t key;
};

/* Starts zeroed. */
struct keyed {
    struct keyed_item **buckets;
    size_t bucket_count;
    size_t count;
};

/* 32 bits that depend on the whole key, to choose a bucket by. */
static inline size_t keyed_spread(uint64_t key)
{
    return (key ^ key >> 29) * HASH_SPREAD >> 32;
}

/* False if memory is short. */
bool keyed_add(struct keyed *table, struct keyed_item *item);
void keyed_remove(struct keyed *table, struct keyed_item *item);

/* The oldest item with the key, and the next after one; or NULL. */
void *keyed_find(const struct keyed *table, uint64_t key);
void *keyed_next(const struct keyed_item *item);

/* Finds and removes. */
void *keyed_take(struct keyed *table, uint64_t key);

/* Frees the items too. */
void keyed_clear(struct keyed *table);
