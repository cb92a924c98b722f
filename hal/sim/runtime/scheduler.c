#include "hal/sim/runtime/scheduler.h"

#include "common/clock.h"
#include "common/service_thread.h"
#include "hal/sim/driver/port.h"
#include "hal/sim/runtime/device.h"
#include "hal/sim/runtime/fused.h"
#include "hal/sim/runtime/kernel_run.h"
#include "hal/sim/runtime/memory.h"
#include "hal/sim/runtime/stream.h"
#include "hal/sim/runtime/transfer.h"

#include <stdlib.h>

#define NEVER UINT64_MAX

enum {
    TASKS_PER_ROUND = 64,
    /* Queued work is done in rounds this far apart, to spare the host a wake-up for each task. */
    ROUND_NS = 250000,
};

struct scheduler {
    struct device *device;
    struct sim_core *core;
    pthread_t thread;
    pthread_cond_t work;
    bool stopping;
    uint64_t dispatch_at_ns;
    uint64_t unit_free_at_ns[UNIT_COUNT];
    struct task_queue running;
};

static bool is_mix(const struct task *task)
{
    return task->launch.kernel && task->launch.kernel->core_type == SIM_MIX;
}

/* When the stream's next task could start if the dispatcher were free. */
static uint64_t ready_time(const struct scheduler *scheduler, const struct stream *stream)
{
    const struct task *task = stream->waiting.first;

    if (!task)
        return NEVER;
    uint64_t ready = MAX_OF(task->submitted_ns, stream->free_at_ns);
    if (task->awaited)
        return task->mark->records >= task->awaited ? MAX_OF(ready, task->mark->time_ns) : NEVER;
    if (is_mix(task))
        ready = MAX_OF(ready, scheduler->unit_free_at_ns[UNIT_VECTOR]);
    return MAX_OF(ready, scheduler->unit_free_at_ns[task->report.unit]);
}

/* The stream that has been ready longest, or NULL with a start of NEVER. */
static struct stream *next_stream(const struct scheduler *scheduler, uint64_t *start_ns)
{
    struct stream *next = NULL;
    uint64_t earliest = NEVER;

    for (struct stream *stream = scheduler->device->streams; stream; stream = stream->next) {
        uint64_t ready = ready_time(scheduler, stream);

        if (ready < earliest) {
            earliest = ready;
            next = stream;
        }
    }
    *start_ns = MAX_OF(earliest, scheduler->dispatch_at_ns);
    return next;
}

/* Does the task's work and sets its end. Not under the lock. */
static aclError run(struct scheduler *scheduler, struct task *task, struct simdrv_state state)
{
    task->report.end_ns = task->report.start_ns;
    if (state.vanished)
        return ACL_SUCCESS;
    if (task->launch.kernel)
        return kernel_run(scheduler->core, task, state);
    if (task->copy.empties_cache)
        core_empty_cache(scheduler->core);
    else if (task->report.type == HOST_TASK_CMO)
        core_prefetch(scheduler->core, task->copy.from, task->copy.size, task->report.activity);
    if (task->report.unit == UNIT_COPY)
        task->report.end_ns += transfer_run(&task->copy, task->report.activity);
    return ACL_SUCCESS;
}

/* Streams of other devices may be waiting for it. */
static void record_mark(struct mark *mark, uint64_t time_ns)
{
    mark->records++;
    mark->time_ns = time_ns;
    for (unsigned i = 0; i < runtime.visible_count; i++) {
        struct scheduler *other = runtime.devices[runtime.visible[i]].scheduler;

        if (other)
            scheduler_wake(other);
    }
}

static void dispatch(struct scheduler *scheduler, struct stream *stream, uint64_t start_ns,
                     struct simdrv_state state)
{
    struct task *task = task_queue_pop(&stream->waiting);
    struct task_report *report = &task->report;

    report->start_ns = start_ns;
    if (scheduler->device->cache_emptied)
        core_empty_cache(scheduler->core);
    scheduler->device->cache_emptied = false;
    pthread_mutex_unlock(&runtime.lock);
    aclError error = run(scheduler, task, state);
    pthread_mutex_lock(&runtime.lock);

    if (task->mark && !task->awaited)
        record_mark(task->mark, start_ns);
    else if (task->mark && stream->free_at_ns < task->mark->time_ns)
        /* A wait shows in the log from the moment that its stream came to it. */
        report->start_ns = MAX_OF(task->submitted_ns, stream->free_at_ns);
    if (report->unit != UNIT_NONE)
        scheduler->unit_free_at_ns[report->unit] = report->end_ns;
    if (is_mix(task))
        scheduler->unit_free_at_ns[UNIT_VECTOR] = report->end_ns;
    if (stream->error == ACL_SUCCESS)
        stream->error = error;
    scheduler->dispatch_at_ns = start_ns + MODEL_DISPATCH_NS;
    stream->free_at_ns = report->end_ns + MODEL_STREAM_GAP_NS;
    task_queue_push(&scheduler->running, task);
}

static void publish(unsigned device, const struct task_queue *tasks)
{
    struct task_report batch[TASKS_PER_ROUND];
    size_t count = 0;

    for (const struct task *task = tasks->first; task; task = task->next) {
        if (count == COUNT_OF(batch) || (count > 0 && task->results.reports.size > 0)) {
            simdrv_publish(device, batch, count);
            count = 0;
        }
        kernel_run_publish(device, &task->results);
        batch[count++] = task->report;
    }
    simdrv_publish(device, batch, count);
}

/* Returns the earliest end among the tasks that are left running. */
static uint64_t retire(struct scheduler *scheduler)
{
    struct task_queue running = scheduler->running;
    struct task_queue ended = {0};
    uint64_t now = clock_raw_ns();
    uint64_t next_end = NEVER;
    struct task *task;

    scheduler->running = (struct task_queue){0};
    while ((task = task_queue_pop(&running))) {
        bool has_ended = task->report.end_ns <= now;

        task_queue_push(has_ended ? &ended : &scheduler->running, task);
        if (!has_ended)
            next_end = MIN_OF(next_end, task->report.end_ns);
    }
    if (!ended.first)
        return next_end;

    /* A task's records exist before any synchronisation with it returns. */
    if (!scheduler->device->lost) {
        pthread_mutex_unlock(&runtime.lock);
        publish(scheduler->device->id, &ended);
        pthread_mutex_lock(&runtime.lock);
    }
    while ((task = task_queue_pop(&ended))) {
        task->stream->retired++;
        if (task->report.type == HOST_TASK_EVENT_RECORD)
            task->mark->retired = true;
        task_free(task);
    }
    pthread_cond_broadcast(&runtime.progress);
    return next_end;
}

static void sleep_until(struct scheduler *scheduler, uint64_t raw_ns)
{
    if (raw_ns == NEVER) {
        pthread_cond_wait(&scheduler->work, &runtime.lock);
        return;
    }
    int64_t left = (int64_t)raw_ns - clock_raw_ns();
    if (left > 0) {
        struct timespec deadline = clock_timespec(clock_monotonic_ns() + left);

        pthread_cond_clockwait(&scheduler->work, &runtime.lock, CLOCK_MONOTONIC, &deadline);
    }
}

static void play_round(struct scheduler *scheduler)
{
    struct device *device = scheduler->device;
    /* Read before the state, so that a task sees every channel started before its launch. */
    uint64_t now = clock_raw_ns();
    uint64_t start_ns;

    pthread_mutex_unlock(&runtime.lock);
    struct simdrv_state state = simdrv_state(device->id);
    pthread_mutex_lock(&runtime.lock);
    state.vanished = device->lost = device->lost || state.vanished;

    for (int count = 0; count < TASKS_PER_ROUND; count++) {
        struct stream *stream = next_stream(scheduler, &start_ns);

        if (!stream || start_ns > now)
            break;
        dispatch(scheduler, stream, start_ns, state);
    }
    uint64_t next_end = retire(scheduler);
    if (!next_stream(scheduler, &start_ns))
        start_ns = next_end;
    else if (start_ns > now)
        start_ns = MAX_OF(MIN_OF(start_ns, next_end), now + ROUND_NS);
    if (!scheduler->stopping)
        sleep_until(scheduler, start_ns);
}

static void *play(void *argument)
{
    struct scheduler *scheduler = argument;

    device_adopt_thread(scheduler->device);
    RUNTIME_LOCKED();
    while (!scheduler->stopping)
        play_round(scheduler);
    return NULL;
}

struct scheduler *scheduler_start(struct device *device)
{
    struct scheduler *scheduler = malloc(sizeof(*scheduler));

    if (!scheduler)
        return NULL;
    *scheduler = (struct scheduler){
        .device = device,
        .core = core_create(
            runtime.chip, (struct core_services){memory_find_allocation, fused_all_reduce, device}),
        .work = PTHREAD_COND_INITIALIZER,
    };
    if (scheduler->core && service_thread_start(&scheduler->thread, "sim-device", play, scheduler))
        return scheduler;
    core_destroy(scheduler->core);
    free(scheduler);
    return NULL;
}

void scheduler_stop(struct scheduler *scheduler)
{
    pthread_mutex_lock(&runtime.lock);
    scheduler->stopping = true;
    scheduler_wake(scheduler);
    pthread_mutex_unlock(&runtime.lock);
    pthread_join(scheduler->thread, NULL);
    pthread_cond_destroy(&scheduler->work);
    core_destroy(scheduler->core);
    free(scheduler);
}

void scheduler_wake(struct scheduler *scheduler)
{
    pthread_cond_signal(&scheduler->work);
}
