#include "client/base/pool.h"

#include "common/xalloc.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_SLOT_COUNT 256
#define HASH_SEED UINT64_C(0xA0761D6478BD642F)
#define HASH_SALT UINT64_C(0xE7037ED1A0B428DB)

static uint64_t fold(uint64_t a, uint64_t b)
{
    unsigned __int128 product = (unsigned __int128)a * b;

    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static uint32_t hash_bytes(const char *bytes, size_t length)
{
    uint64_t hash = HASH_SEED ^ length;
    uint64_t words[2] = {0, 0};

    if (length < sizeof words) {
        memcpy(words, bytes, length);
    } else {
        const char *last = bytes + length - sizeof words;

        for (; bytes < last; bytes += sizeof words) {
            memcpy(words, bytes, sizeof words);
            hash = fold(words[0] ^ HASH_SALT, words[1] ^ hash);
        }
        memcpy(words, last, sizeof words);
    }
    return (uint32_t)fold(fold(words[0] ^ HASH_SALT, words[1] ^ hash), HASH_SEED);
}

static uint32_t *find_slot(const struct pool *pool, const void *bytes, size_t length, uint32_t hash)
{
    size_t mask = pool->slots.count - 1;

    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        uint32_t *slot = &pool->slots.items[at];

        if (*slot == NO_ROW)
            return slot;
        const struct pool_entry *entry = &pool->entries.items[*slot];
        if (entry->hash == hash && entry->length == length &&
            memcmp(pool->bytes.items + entry->offset, bytes, length) == 0)
            return slot;
    }
}

static void grow(struct pool *pool)
{
    size_t count = pool->slots.count ? pool->slots.count * 2 : FIRST_SLOT_COUNT;

    array_free(&pool->slots);
    uint32_t *slots = array_extend(&pool->slots, count);
    memset(slots, UINT8_MAX, count * sizeof *slots);
    for (string_id id = 0; id < pool->entries.count; id++) {
        size_t at = pool->entries.items[id].hash & (count - 1);

        while (slots[at] != NO_ROW)
            at = (at + 1) & (count - 1);
        slots[at] = id;
    }
}

string_id pool_add(struct pool *pool, const void *bytes, size_t length)
{
    if (length == 0)
        bytes = "";
    if (pool->entries.count >= pool->slots.count / 2)
        grow(pool);
    uint32_t hash = hash_bytes(bytes, length);
    uint32_t *slot = find_slot(pool, bytes, length, hash);

    if (*slot == NO_ROW) {
        *slot = (string_id)pool->entries.count;
        *array_push(&pool->entries) =
            (struct pool_entry){pool->bytes.count, (uint32_t)length, hash};
        char *copy = array_extend(&pool->bytes, length + 1);
        memcpy(copy, bytes, length);
        copy[length] = '\0';
    }
    return *slot;
}

string_id pool_add_cstr(struct pool *pool, const char *text)
{
    return pool_add(pool, text, strlen(text));
}

string_id pool_format(struct pool *pool, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);

    string_id id = pool_add_cstr(pool, text);
    free(text);
    return id;
}

string_id pool_find(const struct pool *pool, const void *bytes, size_t length)
{
    if (pool->slots.count == 0)
        return NO_ROW;
    return *find_slot(pool, bytes, length, hash_bytes(bytes, length));
}

void pool_free(struct pool *pool)
{
    array_free(&pool->bytes);
    array_free(&pool->entries);
    array_free(&pool->slots);
}
