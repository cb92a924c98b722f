#include "hal/sim/runtime/stream.h"

#include "common/clock.h"
#include "hal/sim/driver/port.h"
#include "hal/sim/runtime/reporting.h"
#include "hal/sim/runtime/scheduler.h"
#include "hal/sim/runtime/switches.h"

#include <stdlib.h>

enum {
    STREAM_DEPTH = 1024,
    /* All ones is never a task's id or a flip's number: it marks the end of a stream. */
    STREAM_END = UINT16_MAX,
};

/* A stream can go whenever the lock is let go, so it is looked up again after every wait. */
struct stream *stream_find(const struct device *device, aclrtStream handle)
{
    if (!device || device->uses == 0)
        return NULL;
    struct stream *stream = device->streams;
    while (stream && stream->handle != (handle ? handle : device->default_stream))
        stream = stream->next;
    return stream;
}

aclError stream_why_not_found(const struct device *device)
{
    return device && device->uses ? ACL_ERROR_RT_STREAM_CONTEXT : ACL_ERROR_RT_CONTEXT_NULL;
}

static struct stream *wait_for_depth(const struct device *device, aclrtStream handle,
                                     uint64_t depth)
{
    struct stream *stream;

    while ((stream = stream_find(device, handle)) && stream->submitted - stream->retired > depth)
        pthread_cond_wait(&runtime.progress, &runtime.lock);
    return stream;
}

aclError stream_create(struct device *device, aclrtStream *handle)
{
    uint16_t id;

    RUNTIME_LOCKED();
    if (!handle)
        return ACL_ERROR_INVALID_PARAM;
    if (!device || !device->scheduler)
        return ACL_ERROR_RT_CONTEXT_NULL;
    if (simdrv_take_stream_id(device->id, &id) != DRIVER_OK)
        return ACL_ERROR_RT_NO_STREAM_RESOURCE;

    struct stream *stream = malloc(sizeof(*stream));
    if (!stream) {
        simdrv_return_stream_id(device->id, id);
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    }
    *stream = (struct stream){.next = device->streams, .handle = runtime_new_handle(), .id = id};
    device->streams = stream;
    *handle = stream->handle;
    return ACL_SUCCESS;
}

aclError stream_id(struct device *device, aclrtStream handle, int32_t *id)
{
    RUNTIME_LOCKED();
    const struct stream *stream = stream_find(device, handle);

    if (!stream || !id)
        return stream ? ACL_ERROR_INVALID_PARAM : stream_why_not_found(device);
    *id = stream->id;
    return ACL_SUCCESS;
}

/* What a submission has to report once the lock is let go: a flip, then the task. */
struct tracks {
    struct host_task_track records[2];
    size_t count;
};

static void take_ids(struct stream *stream, struct task *task)
{
    struct task_report *report = &task->report;

    report->stream = stream->id;
    if (sim_chip_facts(runtime.chip)->family == CHIP_FAMILY_V6) {
        report->task = (uint16_t)runtime.next_wide_task;
        report->flip = (uint16_t)(runtime.next_wide_task++ >> 16);
    } else {
        report->task = stream->next_task++;
        report->flip = stream->flips;
    }
}

aclError stream_lend_ids(struct device *device, aclrtStream handle, struct task *task)
{
    RUNTIME_LOCKED();
    struct stream *stream = stream_find(device, handle);

    if (!stream)
        return stream_why_not_found(device);
    take_ids(stream, task);
    task->has_ids = true;
    return ACL_SUCCESS;
}

static void enqueue(struct device *device, struct stream *stream, struct task *task,
                    struct tracks *tracks)
{
    if (task->report.type == HOST_TASK_FLIP && task->report.flip == STREAM_END)
        task->report.stream = stream->id;
    else if (!task->has_ids)
        take_ids(stream, task);
    task->report.details = (switch_is_on(SWITCH_CACHE) ? DETAIL_CACHE : 0) |
                           (switch_is_on(SWITCH_AI_CPU) ? DETAIL_AI_CPU : 0);
    task->stream = stream;
    task->submitted_ns = clock_raw_ns();
    if (tracks) {
        /* Readers count flips in order of time, which must be the order of the stream. */
        stream->last_host_time = reporting_time(stream->last_host_time);
        tracks->records[tracks->count++] = task_track_of(device, task, stream->last_host_time);
    }
    if (!stream->waiting.first)
        scheduler_wake(device->scheduler);
    task_queue_push(&stream->waiting, task);
    stream->submitted++;
}

/* Task ids start again at 0, which goes to a flip task if a profiler needs to know. */
static bool wrap_task_ids(struct device *device, struct stream *stream, struct tracks *tracks)
{
    struct task *flip = tracks ? task_new(HOST_TASK_FLIP, 0) : NULL;

    if (tracks && !flip)
        return false;
    stream->next_task = 0;
    stream->flips = (stream->flips + 1) % STREAM_END;
    if (flip)
        enqueue(device, stream, flip, tracks);
    return true;
}

static aclError submit(struct device *device, aclrtStream handle, struct task *task,
                       struct tracks *tracks)
{
    RUNTIME_LOCKED();
    struct stream *stream = wait_for_depth(device, handle, STREAM_DEPTH - 1);
    /* The flip that ends a stream is no part of what the stream was capturing. */
    bool captures = stream && stream->capture && task->report.type != HOST_TASK_FLIP;
    aclError error = ACL_SUCCESS;

    if (!stream)
        error = stream_why_not_found(device);
    else if (device->lost)
        error = ACL_ERROR_RT_LOST_HEARTBEAT;
    else if (captures && task->mark)
        error = ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
    else if (!captures && stream->next_task == STREAM_END && !task->has_ids &&
             !wrap_task_ids(device, stream, tracks))
        error = ACL_ERROR_RT_MEMORY_ALLOCATION;

    if (error != ACL_SUCCESS)
        task_free(task);
    else if (captures)
        task_queue_push(&stream->capture->tasks, task);
    else
        enqueue(device, stream, task, tracks);
    return error;
}

aclError stream_submit(struct device *device, aclrtStream handle, struct task *task,
                       uint64_t *host_time)
{
    struct tracks tracks = {0};

    if (!task)
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    const char *kernel_name = task->launch.kernel ? task->launch.kernel->name : NULL;
    bool is_tracked = switch_is_on(SWITCH_TASK_TRACK) && !task->has_ids;
    aclError error = submit(device, handle, task, is_tracked ? &tracks : NULL);

    for (size_t i = 0; i < tracks.count; i++)
        reporting_task(&tracks.records[i], i + 1 == tracks.count ? kernel_name : NULL, AGING);
    if (host_time)
        *host_time = tracks.count ? tracks.records[tracks.count - 1].info.time : 0;
    return error;
}

aclError stream_destroy(struct device *device, aclrtStream handle)
{
    bool ends_in_flip = switch_is_on(SWITCH_TASK_TRACK) && sim_chip_facts(runtime.chip)->logs_flips;
    struct task *last = ends_in_flip ? task_new(HOST_TASK_FLIP, 0) : NULL;

    if (last) {
        last->report.task = last->report.flip = STREAM_END;
        (void)stream_submit(device, handle, last, NULL);
    }

    RUNTIME_LOCKED();
    struct stream *stream = wait_for_depth(device, handle, 0);
    if (!stream)
        return stream_why_not_found(device);
    struct stream **link = &device->streams;
    while (*link != stream)
        link = &(*link)->next;
    *link = stream->next;
    simdrv_return_stream_id(device->id, stream->id);
    free(stream);
    return ACL_SUCCESS;
}

static aclError take_error(const struct device *device, struct stream *stream)
{
    aclError error = stream->error;

    stream->error = ACL_SUCCESS;
    return device->lost ? ACL_ERROR_RT_LOST_HEARTBEAT : error;
}

static struct stream *wait_for_queued(const struct device *device, aclrtStream handle)
{
    struct stream *stream = stream_find(device, handle);
    uint64_t queued = stream ? stream->submitted : 0;

    while (stream && stream->retired < queued) {
        pthread_cond_wait(&runtime.progress, &runtime.lock);
        stream = stream_find(device, handle);
    }
    return stream;
}

aclError stream_synchronize(struct device *device, aclrtStream handle)
{
    RUNTIME_LOCKED();
    struct stream *stream = wait_for_queued(device, handle);

    if (stream && stream->capture)
        return ACL_ERROR_RT_STREAM_CAPTURED;
    return stream ? take_error(device, stream) : stream_why_not_found(device);
}

void stream_drain_all(struct device *device)
{
    /* The list runs from the newest handle to the oldest, and may change during each wait. */
    for (uintptr_t done = UINTPTR_MAX;;) {
        const struct stream *stream = device->streams;

        while (stream && (uintptr_t)stream->handle >= done)
            stream = stream->next;
        if (!stream)
            return;
        done = (uintptr_t)stream->handle;
        wait_for_queued(device, stream->handle);
    }
}

aclError stream_synchronize_all(struct device *device)
{
    aclError first = ACL_SUCCESS;

    RUNTIME_LOCKED();
    if (!device || device->uses == 0)
        return ACL_ERROR_RT_CONTEXT_NULL;
    stream_drain_all(device);
    for (struct stream *stream = device->streams; stream; stream = stream->next) {
        aclError error = take_error(device, stream);

        first = first ? first : error;
    }
    return first;
}
