#include "client/probe/markers/registry.h"

#include <pthread.h>
#include <search.h>
#include <stdint.h>

/* One for all sets. No other lock of the probe is taken under it. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void acquire(void)
{
    pthread_mutex_lock(&mutex);
}

static void release(void)
{
    pthread_mutex_unlock(&mutex);
}

static void watch_forks(void)
{
    pthread_atfork(acquire, release, release);
}

static void enter(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, watch_forks);
    acquire();
}

static void *item_of(void *const *node)
{
    return node ? *node : NULL;
}

void *registry_add(struct registry *registry, void *item)
{
    enter();
    void *kept = item_of(tsearch(item, &registry->root, registry->compare));
    registry->count += kept == item;
    release();
    return kept;
}

void *registry_find(struct registry *registry, const void *key)
{
    enter();
    void *item = item_of(tfind(key, &registry->root, registry->compare));
    release();
    return item;
}

void *registry_take(struct registry *registry, const void *key)
{
    if (registry->count == 0)
        return NULL;
    enter();
    void *item = item_of(tfind(key, &registry->root, registry->compare));
    if (item) {
        tdelete(key, &registry->root, registry->compare);
        registry->count--;
    }
    release();
    return item;
}

int registry_compare_ids(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a;
    uint64_t second = *(const uint64_t *)b;

    return (first > second) - (first < second);
}
