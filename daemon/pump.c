#include "daemon/pump.h"

#include "common/ascend/channels.h"
#include "daemon/counters.h"
#include "daemon/device.h"
#include "daemon/loss.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Rings that are not filling fast enough to ring the doorbell are read this often. */
    PUMP_PERIOD_MS = 50,
    MAX_IN_FLIGHT = 16 << 20,
};

struct chunk {
    struct task task;
    struct pump_channels *channels;
    struct record_header header;
    uint8_t payload[];
};

struct failure {
    struct task task;
    uint32_t device;
    struct error error;
};

_Static_assert(offsetof(struct chunk, payload) ==
                   offsetof(struct chunk, header) + sizeof(struct record_header),
               "a chunk holds a whole record");

/* An empty queue always takes one more, so that every job moves whatever others hoard. */
bool pump_has_room(const struct job *job, size_t size)
{
    size_t backlog = job->client ? peer_backlog(job->client) : 0;

    return backlog == 0 || (backlog + size <= job->queue_limit &&
                            account_has_room(job->account, RESOURCE_QUEUE_BYTES, size, NULL));
}

/* With nobody to take them, records are discarded, so that no writer waits for ever. */
static void forward(struct process *process, const struct iovec pieces[2])
{
    struct job *job = process->job;
    size_t size = pieces[0].iov_len + pieces[1].iov_len;

    if (!job->client || process->reported)
        return;
    peer_send_batch(job->client, process->serial, pieces);
    job->record.bytes += size;
    counters.bytes += size;
}

static void reject_corrupt_ring(struct process *process, struct process_ring *ring)
{
    static const struct error corrupt = {
        ERROR_PROTOCOL, "A ring's index is corrupt, so the process's further records are lost."};

    ring->spent = true;
    job_notify(process->job, process->serial, PROFD__SEVERITY__SEVERITY_LOSS, &corrupt);
    if (process->peer)
        peer_expel(process->peer, &corrupt);
}

bool pump_process(struct process *process)
{
    for (struct process_ring *ring = process->rings; ring; ring = ring->next) {
        struct iovec pieces[2];

        if (ring->spent)
            continue;
        if (!ring_peek(&ring->reader, pieces)) {
            reject_corrupt_ring(process, ring);
            continue;
        }
        if (pieces[0].iov_len > 0) {
            if (!process->job->rings_flow ||
                !pump_has_room(process->job, pieces[0].iov_len + pieces[1].iov_len))
                return false;
            forward(process, pieces);
            ring_consume(&ring->reader, pieces[0].iov_len + pieces[1].iov_len);
        }
        ring->spent = !process->peer;
    }
    return true;
}

void pump_job(struct job *job)
{
    struct process *process;

    /* Decided once for the round, so that the first rings in the list cannot starve the last. */
    job->rings_flow = pump_has_room(job, job->queue_limit / 2);
    LIST_FOREACH (process, &job->processes, link) {
        if (pump_process(process) && !process->peer && !process->open)
            job_settle_soon(job);
    }
    if (!LIST_EMPTY(&job->processes) && !evtimer_pending(job->pump_timer, NULL))
        loop_start_timer(job->pump_timer, PUMP_PERIOD_MS);
}

void pump_job_soon(struct job *job)
{
    event_active(job->pump_timer, EV_TIMEOUT, 0);
}

static struct process *next_receiver(uint32_t device, struct process *after)
{
    struct job *job = device_holder(device);
    struct process *process = after ? LIST_NEXT(after, link)
                              : job ? LIST_FIRST(&job->processes)
                                    : NULL;

    while (process && !(process->receiving & device_bit(device)))
        process = LIST_NEXT(process, link);
    return process;
}

void pump_channel_settle(struct pump_channels *channels)
{
    for (size_t channel = 0; channel < DRIVER_MAX_CHANNELS; channel++) {
        uint64_t dropped = atomic_exchange(&channels->dropped[channel], 0);
        struct record_header source = {.kind = RECORD_CHANNEL,
                                       .device = (uint8_t)channels->device,
                                       .channel = (uint8_t)channel};

        for (struct process *process = NULL;
             dropped && (process = next_receiver(channels->device, process));)
            loss_count(process, source, dropped);
    }
}

static void forward_chunk(struct task *task)
{
    struct chunk *chunk = CONTAINER_OF(task, struct chunk, task);
    struct iovec pieces[2] = {{&chunk->header, record_span(chunk->header.size)}, {NULL, 0}};
    size_t kept_free = channel_is_vital(chunk->header.channel) ? 0 : RING_VITAL_ROOM;

    if (chunk->channels->held_end) {
        task->next = NULL;
        *chunk->channels->held_end = task;
        chunk->channels->held_end = &task->next;
        return;
    }
    for (struct process *process = NULL;
         (process = next_receiver(chunk->header.device, process));) {
        if (pump_has_room(process->job, pieces[0].iov_len + kept_free))
            forward(process, pieces);
        else
            loss_count(process, chunk->header, chunk->header.size);
    }
    chunk->channels->in_flight -= chunk->header.size;
    free(chunk);
}

void pump_channel_hold(struct pump_channels *channels)
{
    channels->held_end = &channels->held;
}

void pump_channel_release(struct pump_channels *channels)
{
    channels->held_end = NULL;
    for (struct task *task; (task = channels->held);) {
        channels->held = task->next;
        forward_chunk(task);
    }
}

static void deliver(void *context, uint32_t channel, const void *data, size_t size)
{
    struct pump_channels *channels = context;
    size_t padded = record_span(size) - sizeof(struct record_header);
    struct chunk *chunk =
        channels->in_flight + size <= MAX_IN_FLIGHT ? malloc(sizeof(*chunk) + padded) : NULL;

    if (!chunk) {
        channels->dropped[channel] += size;
        return;
    }
    *chunk = (struct chunk){{.done = forward_chunk},
                            channels,
                            {.size = (uint32_t)size,
                             .kind = RECORD_CHANNEL,
                             .device = (uint8_t)channels->device,
                             .channel = (uint8_t)channel}};
    memcpy(chunk->payload, data, size);
    memset(chunk->payload + size, 0, padded - size);
    channels->in_flight += size;
    loop_post(&chunk->task);
}

static void report_failure(struct task *task)
{
    struct failure *failure = CONTAINER_OF(task, struct failure, task);
    struct job *job = device_holder(failure->device);

    if (job)
        job_notify(job, 0, PROFD__SEVERITY__SEVERITY_FAILURE, &failure->error);
    free(failure);
}

static void fail(void *context, const struct error *error)
{
    struct failure *failure = malloc(sizeof(*failure));

    if (!failure)
        return;
    *failure = (struct failure){
        {.done = report_failure}, ((struct pump_channels *)context)->device, *error};
    loop_post(&failure->task);
}

struct hal_sink pump_channel_sink(struct pump_channels *channels)
{
    return (struct hal_sink){deliver, fail, channels};
}
