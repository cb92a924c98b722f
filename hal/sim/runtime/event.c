#include "hal/sim/runtime/event.h"

#include "common/clock.h"
#include "hal/sim/runtime/device.h"
#include "hal/sim/runtime/stream.h"

#include <stdlib.h>

struct event {
    struct object object;
    struct mark *latest;
};

aclError event_create(aclrtEvent *handle)
{
    if (!handle)
        return ACL_ERROR_INVALID_PARAM;
    RUNTIME_LOCKED();
    const struct event *event = runtime_new_object(OBJECT_EVENT, NULL, sizeof(*event));
    if (!event)
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    *handle = event->object.handle;
    return ACL_SUCCESS;
}

aclError event_destroy(aclrtEvent handle)
{
    RUNTIME_LOCKED();
    struct event *event = runtime_find_object(OBJECT_EVENT, handle);

    if (!event)
        return ACL_ERROR_RT_INVALID_HANDLE;
    mark_release(event->latest);
    runtime_free_object(&event->object);
    return ACL_SUCCESS;
}

/* Gives the caller a share of the event's latest mark, or NULL if it has none. */
static aclError share_latest(aclrtEvent handle, struct mark **mark)
{
    RUNTIME_LOCKED();
    const struct event *event = runtime_find_object(OBJECT_EVENT, handle);

    *mark = event ? event->latest : NULL;
    if (*mark)
        (*mark)->shares++;
    return event ? ACL_SUCCESS : ACL_ERROR_RT_INVALID_HANDLE;
}

static void release_share(struct mark *mark)
{
    RUNTIME_LOCKED();
    mark_release(mark);
}

/* The task takes the caller's share of the mark, even on failure. */
static aclError submit_with_mark(enum host_task_type type, struct mark *mark, aclrtStream stream)
{
    struct task *task = task_new(type, 0);

    if (task) {
        task->mark = mark;
        task->awaited = type == HOST_TASK_EVENT_WAIT;
    } else {
        release_share(mark);
    }
    return stream_submit(device_current(), stream, task, NULL);
}

static bool event_exists(aclrtEvent handle)
{
    RUNTIME_LOCKED();
    return runtime_find_object(OBJECT_EVENT, handle) != NULL;
}

aclError event_record(aclrtEvent handle, aclrtStream stream)
{
    if (!event_exists(handle))
        return ACL_ERROR_RT_INVALID_HANDLE;
    struct mark *mark = malloc(sizeof(*mark));
    if (!mark)
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    *mark = (struct mark){.shares = 2, .device = device_current()};
    aclError error = submit_with_mark(HOST_TASK_EVENT_RECORD, mark, stream);

    /* Only a mark that is queued can be awaited, so no wait lasts for ever. */
    RUNTIME_LOCKED();
    struct event *event = error ? NULL : runtime_find_object(OBJECT_EVENT, handle);
    mark_release(event ? event->latest : mark);
    if (event)
        event->latest = mark;
    return error;
}

aclError event_await_on_stream(aclrtEvent handle, aclrtStream stream)
{
    struct mark *mark;
    aclError error = share_latest(handle, &mark);

    if (!mark)
        return error;
    if (mark->device == device_current())
        return submit_with_mark(HOST_TASK_EVENT_WAIT, mark, stream);
    release_share(mark);
    return ACL_ERROR_RT_STREAM_CONTEXT;
}

aclError event_synchronize(aclrtEvent handle)
{
    struct mark *mark;
    aclError error = share_latest(handle, &mark);

    if (!mark)
        return error;
    RUNTIME_LOCKED();
    while (!mark->retired)
        pthread_cond_wait(&runtime.progress, &runtime.lock);
    error = mark->device->lost ? ACL_ERROR_RT_LOST_HEARTBEAT : ACL_SUCCESS;
    mark_release(mark);
    return error;
}

static bool has_time(const struct event *event)
{
    return event->latest && event->latest->retired;
}

aclError event_elapsed(float *milliseconds, aclrtEvent start, aclrtEvent end)
{
    RUNTIME_LOCKED();
    const struct event *from = runtime_find_object(OBJECT_EVENT, start);
    const struct event *to = runtime_find_object(OBJECT_EVENT, end);

    if (!milliseconds)
        return ACL_ERROR_INVALID_PARAM;
    if (!from || !to)
        return ACL_ERROR_RT_INVALID_HANDLE;
    if (!has_time(from) || !has_time(to))
        return ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID;
    *milliseconds = (float)(int64_t)(to->latest->time_ns - from->latest->time_ns) / NS_PER_MS;
    return ACL_SUCCESS;
}
