#include "client/probe/replay/memory.h"

#include "client/probe/replay/callers.h"
#include "client/probe/replay/handles.h"
#include "client/probe/replay/runtime.h"

#include <stdlib.h>
#include <sys/sysinfo.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;
static size_t total;
static bool incomplete; /* an allocation could not be noted */

/* A child has none of its parent's device memory. */
static void forget_in_child(void)
{
    pthread_mutex_init(&lock, NULL);
    tree = NULL;
    total = 0;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_in_child);
}

void memory_remove(void *address)
{
    pthread_mutex_lock(&lock);
    struct allocation *allocation = handles_find(&tree, address);
    if (allocation) {
        tdelete(allocation, &tree, handles_compare);
        free(allocation);
        total--;
    }
    pthread_mutex_unlock(&lock);
}

void memory_add(const struct device *device, void *address, size_t size)
{
    struct allocation *allocation = malloc(sizeof(*allocation));

    memory_remove(address);
    if (allocation)
        *allocation = (struct allocation){.address = address,
                                          .size = size,
                                          .device = device,
                                          .is_for_collectives = callers_include_collectives()};
    pthread_mutex_lock(&lock);
    if (allocation && tsearch(allocation, &tree, handles_compare)) {
        total++;
    } else {
        incomplete = true;
        free(allocation);
    }
    pthread_mutex_unlock(&lock);
}

struct listing {
    const struct device *device;
    struct snapshot *list;
};

static void list_one(const void *node, VISIT visit, void *context)
{
    const struct allocation *allocation = *(struct allocation *const *)node;
    struct listing *listing = context;

    if ((visit == postorder || visit == leaf) && allocation->device == listing->device)
        listing->list->items[listing->list->count++] = *allocation;
}

static bool list_allocations(struct snapshot *list, const struct device *device)
{
    pthread_mutex_lock(&lock);
    *list = (struct snapshot){incomplete ? NULL : calloc(total + 1, sizeof(*list->items)), 0};
    if (list->items)
        twalk_r(tree, list_one, &(struct listing){device, list});
    pthread_mutex_unlock(&lock);
    return list->items != NULL;
}

/* Only the last of several resets frees anything, and the runtime does not say which that was. */
void memory_forget(const struct device *device)
{
    struct snapshot list;
    char byte;

    list_allocations(&list, device);
    for (size_t i = 0; i < list.count; i++) {
        if (runtime_copy(&byte, list.items[i].address, sizeof(byte), RUNTIME_DEVICE_TO_HOST) != 0)
            memory_remove(list.items[i].address);
    }
    free(list.items);
}

/* A model may fill the card, so what does not fit there goes to the host. */
static bool save(struct allocation *item, size_t *host_room, struct error *error)
{
    item->copy_is_on_host = runtime_allocate(&item->copy, item->size) != 0;
    if (item->copy_is_on_host) {
        item->copy = item->size <= *host_room ? malloc(item->size) : NULL;
        *host_room -= item->copy ? item->size : 0;
    }
    if (!item->copy)
        return error_set(error, ERROR_LIMIT,
                         "Neither the device nor the host has room to save %zu bytes of device "
                         "memory. Use --replay-mode=application.",
                         item->size);
    return runtime_check(
        runtime_copy(item->copy, item->address, item->size,
                     item->copy_is_on_host ? RUNTIME_DEVICE_TO_HOST : RUNTIME_DEVICE_TO_DEVICE),
        "save device memory", error);
}

bool snapshot_take(struct snapshot *snapshot, const struct device *device, struct error *error)
{
    /* malloc promises more than there is, and the kernel would then kill the application. */
    size_t host_room = (size_t)get_phys_pages() / 2 * (size_t)getpagesize();

    if (!list_allocations(snapshot, device))
        return error_set(error, ERROR_SYSTEM, "No memory is left to list the device's memory.");
    size_t kept = 0;
    for (size_t i = 0; i < snapshot->count; i++) {
        if (!snapshot->items[i].is_for_collectives)
            snapshot->items[kept++] = snapshot->items[i];
    }
    snapshot->count = kept;
    for (size_t i = 0; i < snapshot->count; i++) {
        if (!save(&snapshot->items[i], &host_room, error))
            return false;
    }
    return true;
}

bool snapshot_restore(const struct snapshot *snapshot, struct error *error)
{
    for (size_t i = 0; i < snapshot->count; i++) {
        const struct allocation *item = &snapshot->items[i];
        enum runtime_copy kind =
            item->copy_is_on_host ? RUNTIME_HOST_TO_DEVICE : RUNTIME_DEVICE_TO_DEVICE;

        if (!runtime_check(runtime_copy(item->address, item->copy, item->size, kind),
                           "restore device memory", error))
            return false;
    }
    return true;
}

void snapshot_free(struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->count; i++) {
        if (snapshot->items[i].copy_is_on_host)
            free(snapshot->items[i].copy);
        else if (snapshot->items[i].copy)
            runtime_free(snapshot->items[i].copy);
    }
    free(snapshot->items);
    *snapshot = (struct snapshot){0};
}
