/*
 * Interned byte strings: equal contents get the same id, and ids count from 0. A pool that is all
 * zeros is empty and ready. Adding may move every string; any number of threads may read a pool
 * that nobody adds to.
 */
#pragma once

#include "client/base/array.h"

#include <stdbool.h>

typedef uint32_t string_id;

/* Borrowed bytes, followed by a NUL. */
struct string {
    const char *text;
    size_t length;
};

struct pool_entry {
    size_t offset;
    uint32_t length;
    uint32_t hash;
};

struct pool {
    struct byte_list bytes;
    struct ARRAY_OF(struct pool_entry) entries;
    struct row_list slots;
};

/* The bytes must not lie in the pool itself. */
string_id pool_add(struct pool *pool, const void *bytes, size_t length);
string_id pool_add_cstr(struct pool *pool, const char *text);
string_id pool_format(struct pool *pool, const char *format, ...) PRINTF_LIKE(2);

/* NO_ROW if the pool does not hold these bytes. */
string_id pool_find(const struct pool *pool, const void *bytes, size_t length);

void pool_free(struct pool *pool);

static inline size_t pool_count(const struct pool *pool)
{
    return pool->entries.count;
}

static inline struct string pool_get(const struct pool *pool, string_id id)
{
    const struct pool_entry *entry = &pool->entries.items[id];

    return (struct string){pool->bytes.items + entry->offset, entry->length};
}

/* Equal for equal bytes, in any pool. */
static inline uint32_t pool_hash(const struct pool *pool, string_id id)
{
    return pool->entries.items[id].hash;
}

static inline bool string_is(struct string string, const char *text)
{
    return string.length == strlen(text) && memcmp(string.text, text, string.length) == 0;
}
