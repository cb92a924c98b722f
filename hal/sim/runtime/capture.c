#include "hal/sim/runtime/capture.h"

#include "hal/sim/runtime/device.h"
#include "hal/sim/runtime/stream.h"

#include <stdlib.h>

/* The modes differ in which other calls CANN refuses meanwhile. None is refused here. */
aclError capture_begin(aclrtStream handle, aclmdlRICaptureMode mode)
{
    struct device *device = device_current();

    RUNTIME_LOCKED();
    struct stream *stream = stream_find(device, handle);
    if (!stream)
        return stream_why_not_found(device);
    if (!handle || (unsigned)mode > ACL_MODEL_RI_CAPTURE_MODE_RELAXED)
        return ACL_ERROR_RT_PARAM_INVALID;
    if (stream->capture)
        return ACL_ERROR_RT_STREAM_CAPTURED;

    struct captured_model *model = runtime_new_object(OBJECT_MODEL, NULL, sizeof(*model));
    if (!model)
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    model->device = device;
    stream->capture = model;
    return ACL_SUCCESS;
}

aclError capture_end(aclrtStream handle, aclmdlRI *model)
{
    RUNTIME_LOCKED();
    struct stream *stream = stream_find(device_current(), handle);

    if (!stream)
        return stream_why_not_found(device_current());
    if (!stream->capture || !model)
        return model ? ACL_ERROR_RT_STREAM_NOT_CAPTURED : ACL_ERROR_INVALID_PARAM;
    *model = stream->capture->object.handle;
    stream->capture = NULL;
    return ACL_SUCCESS;
}

aclError capture_describe(aclrtStream handle, aclmdlRICaptureStatus *status, aclmdlRI *model)
{
    RUNTIME_LOCKED();
    const struct stream *stream = stream_find(device_current(), handle);

    if (!stream)
        return stream_why_not_found(device_current());
    if (status)
        *status =
            stream->capture ? ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE : ACL_MODEL_RI_CAPTURE_STATUS_NONE;
    if (model)
        *model = stream->capture ? stream->capture->object.handle : NULL;
    return ACL_SUCCESS;
}

/* Under the lock. */
static aclError find_complete(aclmdlRI handle, struct captured_model **model)
{
    *model = runtime_find_object(OBJECT_MODEL, handle);
    if (!*model)
        return ACL_ERROR_RT_INVALID_HANDLE;
    for (const struct stream *stream = (*model)->device->streams; stream; stream = stream->next) {
        if (stream->capture == *model)
            return ACL_ERROR_RT_STREAM_CAPTURED;
    }
    return ACL_SUCCESS;
}

/* The copy's arguments stay the original's, where its placeholders point. */
static struct task *copy_of(const struct task *original)
{
    struct task *task = malloc(sizeof(*task));

    if (task) {
        *task = *original;
        task->instrumenter = NULL;
    }
    return task;
}

aclError capture_execute(aclmdlRI handle, aclrtStream stream)
{
    struct captured_model *model;

    pthread_mutex_lock(&runtime.lock);
    aclError error = find_complete(handle, &model);
    pthread_mutex_unlock(&runtime.lock);
    if (error != ACL_SUCCESS)
        return error;
    error = stream_submit(model->device, stream, task_new(HOST_TASK_MODEL_EXECUTE, 0), NULL);
    for (const struct task *task = model->tasks.first; task && !error; task = task->next)
        error = stream_submit(model->device, stream, copy_of(task), NULL);
    return error;
}

aclError capture_destroy(aclmdlRI handle)
{
    struct captured_model *model;

    RUNTIME_LOCKED();
    aclError error = find_complete(handle, &model);
    if (error != ACL_SUCCESS)
        return error;
    runtime_remove_object(&model->object);
    stream_drain_all(model->device);
    while (model->tasks.first)
        task_free(task_queue_pop(&model->tasks));
    free(model);
    return ACL_SUCCESS;
}
