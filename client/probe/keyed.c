#include "client/probe/keyed.h"

#include <stdlib.h>

enum {
    FIRST_BUCKET_COUNT = 256
};

static struct keyed_item **bucket_of(const struct keyed *table, uint64_t key)
{
    return &table->buckets[keyed_spread(key) & (table->bucket_count - 1)];
}

static void append(struct keyed *table, struct keyed_item *item)
{
    struct keyed_item **link = bucket_of(table, item->key);

    while (*link)
        link = &(*link)->next;
    item->next = NULL;
    *link = item;
    table->count++;
}

/* Without memory for more buckets, the chains only grow longer. */
static __attribute__((noinline)) void grow(struct keyed *table)
{
    struct keyed grown = {.bucket_count =
                              table->buckets ? table->bucket_count * 2 : FIRST_BUCKET_COUNT};

    grown.buckets = calloc(grown.bucket_count, sizeof(struct keyed_item *));
    if (!grown.buckets)
        return;
    for (size_t i = 0; table->buckets && i < table->bucket_count; i++) {
        for (struct keyed_item *item = table->buckets[i], *next; item; item = next) {
            next = item->next;
            append(&grown, item);
        }
    }
    free(table->buckets);
    *table = grown;
}

bool keyed_add(struct keyed *table, struct keyed_item *item)
{
    if (UNLIKELY(table->count >= table->bucket_count))
        grow(table);
    if (table->buckets)
        append(table, item);
    return table->buckets != NULL;
}

void keyed_remove(struct keyed *table, struct keyed_item *item)
{
    struct keyed_item **link = bucket_of(table, item->key);

    while (*link != item)
        link = &(*link)->next;
    *link = item->next;
    table->count--;
}

static void *first_from(struct keyed_item *item, uint64_t key)
{
    while (item && item->key != key)
        item = item->next;
    return item;
}

void *keyed_find(const struct keyed *table, uint64_t key)
{
    return table->buckets ? first_from(*bucket_of(table, key), key) : NULL;
}

void *keyed_next(const struct keyed_item *item)
{
    return first_from(item->next, item->key);
}

void *keyed_take(struct keyed *table, uint64_t key)
{
    if (UNLIKELY(!table->buckets))
        return NULL;
    struct keyed_item **link = bucket_of(table, key);

    while (*link && (*link)->key != key)
        link = &(*link)->next;
    struct keyed_item *item = *link;
    if (item) {
        *link = item->next;
        table->count--;
    }
    return item;
}

void keyed_clear(struct keyed *table)
{
    for (size_t i = 0; i < table->bucket_count; i++) {
        for (struct keyed_item *item = table->buckets[i], *next; item; item = next) {
            next = item->next;
            free(item);
        }
    }
    free(table->buckets);
    *table = (struct keyed){0};
}
