/*
 * Streams and the tasks on them. These take the lock themselves. `device` may be NULL, which is the
 * error of a thread that has set none; a NULL handle is the device's default stream.
 */
#pragma once

#include "hal/sim/runtime/runtime.h"

/* A zeroed task with room for a kernel's arguments, or NULL. */
struct task *task_new(enum host_task_type type, size_t argument_size);
struct task *task_new_copy(struct copy copy);
/* The device logs a step trace point, or a mark, when it comes to this task. */
struct task *task_new_trace(uint64_t index, uint64_t model, uint16_t point);
/* The payload and time of the task's host record. */
struct host_task_track task_track_of(const struct device *device, const struct task *task,
                                     uint64_t time);
/* Under the lock. */
void task_free(struct task *task);
void mark_release(struct mark *mark);

void task_queue_push(struct task_queue *queue, struct task *task);
struct task *task_queue_pop(struct task_queue *queue);

/* Under the lock: the stream or NULL, and the error for NULL. */
struct stream *stream_find(const struct device *device, aclrtStream handle);
aclError stream_why_not_found(const struct device *device);

aclError stream_id(struct device *device, aclrtStream handle, int32_t *id);
aclError stream_create(struct device *device, aclrtStream *handle);
/* Waits for the stream's tasks first. */
aclError stream_destroy(struct device *device, aclrtStream handle);

/*
 * Queues the task, waiting while the stream is full, and reports it to the profiler. Takes the task
 * even on failure; NULL stands for a failed allocation. `host_time`, unless NULL, gets the time in
 * the task's record, or 0 if it has none.
 */
aclError stream_submit(struct device *device, aclrtStream handle, struct task *task,
                       uint64_t *host_time);

/*
 * Gives the task the stream's next ids. It keeps them on whichever stream it is submitted, and is
 * then not reported: so a graph is described once and runs many times.
 */
aclError stream_lend_ids(struct device *device, aclrtStream handle, struct task *task);

/* These wait for what is queued now, and return the first error since the last wait. */
aclError stream_synchronize(struct device *device, aclrtStream handle);
aclError stream_synchronize_all(struct device *device);
/* Waits as stream_synchronize_all does, but leaves errors to be collected. Under the lock. */
void stream_drain_all(struct device *device);
