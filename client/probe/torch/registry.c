#include "client/probe/torch/registry.h"

#include "client/probe/rings.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    struct torch_library library;
    struct torch_callback callbacks[TORCH_CALLBACK_COUNT];
    uint64_t handles[TORCH_CALLBACK_COUNT];
    bool usable;
    bool registered;
} registry;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    pthread_mutex_unlock(&lock);
}

static void register_and_drop_lock(void)
{
    for (size_t i = 0; registry.usable && !registry.registered && i < TORCH_CALLBACK_COUNT; i++)
        registry.handles[i] = registry.library.add_callback(registry.callbacks[i]);
    registry.registered = registry.usable;
    drop_lock();
}

/* Runs before libtorch destroys its list, which is older than this handler. */
static void retire(void)
{
    take_lock();
    registry.usable = false;
    drop_lock();
}

bool torch_registry_start(const struct torch_library *library,
                          const struct torch_callback callbacks[TORCH_CALLBACK_COUNT])
{
    /* A child looks for its job at its first operator, so it needs the callbacks. */
    if (pthread_atfork(take_lock, drop_lock, register_and_drop_lock) != 0)
        return false;
    take_lock();
    registry.library = *library;
    memcpy(registry.callbacks, callbacks, sizeof(registry.callbacks));
    registry.usable = true;
    register_and_drop_lock();
    atexit(retire);
    return true;
}

void torch_registry_suspend(void)
{
    take_lock();
    /* A job that was joined since the caller looked has had its resume. */
    if (registry.usable && registry.registered && !rings_generation()) {
        for (size_t i = 0; i < TORCH_CALLBACK_COUNT; i++)
            registry.library.remove_callback(registry.handles[i]);
        registry.registered = false;
    }
    drop_lock();
}

void torch_registry_resume(void)
{
    take_lock();
    register_and_drop_lock();
}
