/*
 * Finds rows by task key. Each chain holds the rows of a key, the one added last in front, among
 * rows of other keys that the caller must skip. Consecutive task ids have neighbouring chains, so a
 * join reads memory in order.
 */
#pragma once

#include "client/parse/tables.h"

#include <string.h>

struct key_index {
    struct row_list heads;
    struct row_list links;
};

/* For row numbers below `rows`. */
static inline struct key_index key_index_make(size_t rows)
{
    struct key_index index = {0};
    size_t chains = 1;

    while (chains < rows)
        chains *= 2;
    memset(array_extend(&index.heads, chains), UINT8_MAX, chains * sizeof(uint32_t));
    array_reserve(&index.links, rows);
    return index;
}

/* Both give the link that holds a row or NO_ROW. Storing the next link's row in it unlinks one. */
static inline uint32_t *key_index_first(const struct key_index *index, struct task_key key)
{
    const uint64_t spread = HASH_SPREAD;
    uint64_t place = ((key.stream * spread ^ key.batch) * spread ^ key.context) * spread >> 32;

    return &index->heads.items[(place + key.id) & (index->heads.count - 1)];
}

static inline uint32_t *key_index_next(const struct key_index *index, uint32_t row)
{
    return &index->links.items[row];
}

static inline void key_index_add(struct key_index *index, struct task_key key, uint32_t row)
{
    uint32_t *head = key_index_first(index, key);

    index->links.items[row] = *head;
    *head = row;
}

static inline bool task_keys_equal(struct task_key a, struct task_key b)
{
    return a.id == b.id && a.stream == b.stream && a.context == b.context && a.batch == b.batch;
}

static inline void key_index_free(struct key_index *index)
{
    array_free(&index->heads);
    array_free(&index->links);
}
