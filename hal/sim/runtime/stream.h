/*
 * Streams and the tasks on them. These take the lock themselves. `device` may be NULL, which is the
 * error of a thread that has set none; a NULL handle is the device's default stream.
 */
#pragma once

#include "hal/sim/runtime/runtime.h"

/* A zeroed task with room for a kernel's arguments, or NULL. */
struct task *task_new(enum host_task_type type, size_t argument_size);
/* Under the lock. */
void task_free(struct task *task);
void mark_release(struct mark *mark);

void task_queue_push(struct task_queue *queue, struct task *task);
struct task *task_queue_pop(struct task_queue *queue);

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

/* These wait for what is queued now, and return the first error since the last wait. */
aclError stream_synchronize(struct device *device, aclrtStream handle);
aclError stream_synchronize_all(struct device *device);
/* Waits as stream_synchronize_all does, but leaves errors to be collected. Under the lock. */
void stream_drain_all(struct device *device);
