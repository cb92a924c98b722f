/* A task, from the call that makes it until its device has retired it. */
#pragma once

#include "hal/sim/core/pile.h"
#include "hal/sim/runtime/runtime.h"

/*
 * What one stream signals and others await: one recording of an event, or a notify that is recorded
 * again and again. Its maker and the tasks that record or await it each hold a share.
 */
struct mark {
    unsigned shares;
    struct device *device;
    uint64_t records; /* that the device has come to */
    uint64_t time_ns; /* of the latest */
    bool retired;
};

struct copy {
    void *to;
    const void *from;
    size_t size;
    enum copy_route route;
    bool adds; /* float32 values are added to those at `to` */
    bool empties_cache;
};

/* What a kernel's run leaves besides its task's report. */
struct kernel_results {
    struct pile reports; /* of struct task_report */
    struct pile stamps;  /* of struct op_stamp_record */
};

struct task {
    struct task *next;
    struct stream *stream;
    uint64_t submitted_ns;
    struct task_report report; /* its `type` says which of the following count */
    struct kernel_launch launch;
    struct instrumenter *instrumenter;
    struct kernel_results results;
    struct copy copy;
    struct mark *mark;
    uint64_t awaited; /* how many records of the mark it waits for; 0 if it makes one */
    bool has_ids;     /* it does not take its stream's next */
    max_align_t arguments[];
};

struct task_queue {
    struct task *first;
    struct task *last;
};

/* A zeroed task with room for a kernel's arguments, or NULL. */
struct task *task_new(enum host_task_type type, size_t argument_size);
struct task *task_new_copy(struct copy copy);
/* The device logs a step trace point, or a mark, when it comes to this task. */
struct task *task_new_trace(uint64_t index, uint64_t model, uint16_t point);
/* The payload and time of the task's host record. */
struct host_task_track task_track_of(const struct device *device, const struct task *task,
                                     uint64_t time);

/* These two under the lock. */
void task_free(struct task *task);
void mark_release(struct mark *mark);

void task_queue_push(struct task_queue *queue, struct task *task);
struct task *task_queue_pop(struct task_queue *queue);
