/*
 * Streams of tasks. These take the lock themselves. `device` may be NULL, which is the error of a
 * thread that has set none; a NULL handle is the device's default stream.
 */
#pragma once

#include "hal/sim/runtime/task.h"

/* Tasks that were captured from a stream. */
struct captured_model {
    struct object object;
    struct device *device;
    struct task_queue tasks;
};

struct stream {
    struct stream *next;
    aclrtStream handle;
    uint16_t id;
    uint16_t next_task;
    uint16_t flips;
    uint64_t last_host_time;
    struct task_queue waiting;
    uint64_t submitted;
    uint64_t retired;
    uint64_t free_at_ns;
    aclError error; /* for the next synchronisation */
    struct captured_model *capture;
};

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
