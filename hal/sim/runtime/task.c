#include "hal/sim/runtime/task.h"

#include "hal/sim/runtime/instrumenter.h"

#include <stdlib.h>

struct task *task_new(enum host_task_type type, size_t argument_size)
{
    struct task *task = calloc(1, sizeof(*task) + argument_size);

    if (task) {
        task->report = (struct task_report){.kind = REPORT_TASK, .type = (uint8_t)type};
        task->launch.argument_size = argument_size;
    }
    return task;
}

struct task *task_new_copy(struct copy copy)
{
    struct task *task = task_new(HOST_TASK_MEMCPY_ASYNC, 0);

    if (task) {
        task->report.unit = UNIT_COPY;
        task->copy = copy;
    }
    return task;
}

struct task *task_new_trace(uint64_t index, uint64_t model, uint16_t point)
{
    struct task *task = task_new(HOST_TASK_PROFILER_TRACE_EX, 0);

    if (task) {
        task->report.index = index;
        task->report.model = model;
        task->report.point = point;
    }
    return task;
}

struct host_task_track task_track_of(const struct device *device, const struct task *task,
                                     uint64_t time)
{
    return (struct host_task_track){
        .info.time = time,
        .device = (uint16_t)device->id,
        .stream = task->report.stream,
        .task = task->report.task,
        .flips = task->report.flip,
        .task_type = task->report.type,
        .blocks = (uint16_t)task->launch.blocks,
        .argument_size = (uint16_t)task->launch.argument_size,
    };
}

void mark_release(struct mark *mark)
{
    if (mark && --mark->shares == 0)
        free(mark);
}

void task_free(struct task *task)
{
    if (!task)
        return;
    mark_release(task->mark);
    instrumenter_free(task->instrumenter);
    free(task->results.reports.bytes);
    free(task->results.stamps.bytes);
    free(task);
}

void task_queue_push(struct task_queue *queue, struct task *task)
{
    task->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = task;
    queue->last = task;
}

struct task *task_queue_pop(struct task_queue *queue)
{
    struct task *task = queue->first;

    if (task)
        queue->first = task->next;
    return task;
}
