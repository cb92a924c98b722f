#include "hal/sim/runtime/runtime.h"

#include "common/variables.h"
#include "hal/sim/driver/port.h"
#include "hal/sim/machine/device_list.h"
#include "hal/sim/runtime/reporting.h"
#include "hal/sim/runtime/switches.h"

#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>

struct runtime runtime = {
    .lock = PTHREAD_MUTEX_INITIALIZER,
    .progress = PTHREAD_COND_INITIALIZER,
};

static void *objects;
static _Thread_local bool entered;

/* As in CANN, a list that does not ascend shows nothing. */
static void choose_visible_devices(void)
{
    const char *list = getenv(VARIABLE_VISIBLE_DEVICES);
    unsigned present = simdrv_device_count();

    for (unsigned id = 0; id < present; id++) {
        runtime.devices[id].id = id;
        runtime.visible[id] = id;
    }
    runtime.visible_count =
        list ? device_list_parse(list, present, runtime.visible, NULL) : present;
    for (unsigned i = 1; i < runtime.visible_count; i++) {
        if (runtime.visible[i] <= runtime.visible[i - 1])
            runtime.visible_count = 0;
    }
}

static void before_fork(void)
{
    pthread_mutex_lock(&runtime.lock);
}

static void after_fork(void)
{
    pthread_mutex_unlock(&runtime.lock);
}

static void in_forked_child(void)
{
    for (unsigned id = 0; id < DRIVER_MAX_DEVICES; id++) {
        runtime.inherited |= runtime.devices[id].scheduler != NULL;
        runtime.devices[id].uses = 0;
    }
    reporting_forget_thread();
    after_fork();
}

static void boot(void)
{
    runtime.chip = simdrv_chip();
    choose_visible_devices();
    pthread_atfork(before_fork, after_fork, in_forked_child);
    switches_register(PROFAPI_MODULE_RUNTIME);
}

aclError runtime_enter(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    /* The flag also lets a profiler call in while it is being told of the runtime. */
    if (!entered) {
        entered = true;
        pthread_once(&once, boot);
    }
    return runtime.inherited ? ACL_ERROR_RT_DRV_INTERNAL_ERROR : ACL_SUCCESS;
}

void *runtime_new_handle(void)
{
    static atomic_uintptr_t last;

    return (void *)(atomic_fetch_add(&last, 1) + 1);
}

static int compare_objects(const void *left, const void *right)
{
    const struct object *a = left;
    const struct object *b = right;

    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return ((uintptr_t)a->handle > (uintptr_t)b->handle) -
           ((uintptr_t)a->handle < (uintptr_t)b->handle);
}

bool runtime_add_object(struct object *object)
{
    struct object **slot = tsearch(object, &objects, compare_objects);

    return slot && *slot == object;
}

void runtime_remove_object(struct object *object)
{
    tdelete(object, &objects, compare_objects);
}

void *runtime_new_object(enum object_kind kind, const void *handle, size_t size)
{
    struct object *object = calloc(1, size);

    if (!object)
        return NULL;
    *object = (struct object){kind, handle ? (void *)handle : runtime_new_handle()};
    if (runtime_add_object(object))
        return object;
    free(object);
    return NULL;
}

void runtime_free_object(struct object *object)
{
    runtime_remove_object(object);
    free(object);
}

void *runtime_find_object(enum object_kind kind, const void *handle)
{
    void **slot = tfind(&(struct object){kind, (void *)handle}, &objects, compare_objects);

    return slot ? *slot : NULL;
}
