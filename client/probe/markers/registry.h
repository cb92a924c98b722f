/* Sets that any thread may use and that a forked child inherits whole. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>

struct registry {
    int (*compare)(const void *a, const void *b);
    void *root;
    _Atomic size_t count;
};

/* Returns `item`, or an equal one that was there first, or NULL if memory is short. */
void *registry_add(struct registry *registry, void *item);

/* These return the item that equals `key`, or NULL. */
void *registry_find(struct registry *registry, const void *key);
void *registry_take(struct registry *registry, const void *key);

/* For items that begin with a uint64_t, which is then also the key. */
int registry_compare_ids(const void *a, const void *b);
