#include "hal/sim/runtime/context.h"

#include "hal/sim/runtime/device.h"

#include <stdlib.h>

struct context {
    struct object object;
    int32_t user_id;
};

/* The handle of a device's default context is its place here, which no other handle is. */
static char defaults[DRIVER_MAX_DEVICES];
static _Thread_local aclrtContext current;

/* -1 for a handle that names no context. */
static int32_t user_id_of(aclrtContext handle)
{
    uintptr_t place = (uintptr_t)handle - (uintptr_t)defaults;

    RUNTIME_LOCKED();
    if (place < runtime.visible_count)
        return runtime.devices[runtime.visible[place]].uses ? (int32_t)place : -1;
    const struct context *context = runtime_find_object(OBJECT_CONTEXT, handle);
    return context ? context->user_id : -1;
}

/* NULL when memory is short. */
static aclrtContext new_context(int32_t user_id)
{
    RUNTIME_LOCKED();
    struct context *context = runtime_new_object(OBJECT_CONTEXT, NULL, sizeof(*context));

    if (!context)
        return NULL;
    context->user_id = user_id;
    return context->object.handle;
}

aclError context_create(aclrtContext *handle, int32_t user_id)
{
    aclError error = handle ? device_set(user_id) : ACL_ERROR_INVALID_PARAM;

    if (error != ACL_SUCCESS)
        return error;
    current = *handle = new_context(user_id);
    if (current)
        return ACL_SUCCESS;
    (void)device_reset(user_id);
    return ACL_ERROR_RT_MEMORY_ALLOCATION;
}

aclError context_destroy(aclrtContext handle)
{
    pthread_mutex_lock(&runtime.lock);
    struct context *context = runtime_find_object(OBJECT_CONTEXT, handle);
    if (context)
        runtime_remove_object(&context->object);
    pthread_mutex_unlock(&runtime.lock);
    if (!context)
        return handle ? ACL_ERROR_RT_CONTEXT_NULL : ACL_ERROR_INVALID_PARAM;

    aclError error = device_reset(context->user_id);
    free(context);
    return error;
}

aclError context_set_current(aclrtContext handle)
{
    int32_t user_id = user_id_of(handle);

    if (user_id < 0)
        return handle ? ACL_ERROR_RT_CONTEXT_NULL : ACL_ERROR_INVALID_PARAM;
    device_choose(user_id);
    current = handle;
    return ACL_SUCCESS;
}

aclError context_get_current(aclrtContext *handle)
{
    int32_t user_id;
    aclError error = handle ? device_get(&user_id) : ACL_ERROR_INVALID_PARAM;

    if (error == ACL_SUCCESS)
        *handle = user_id_of(current) == user_id ? current : &defaults[user_id];
    return error;
}
