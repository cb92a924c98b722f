#include "daemon/process.h"

#include "common/clock.h"
#include "common/text.h"
#include "daemon/device.h"
#include "daemon/inventory.h"
#include "daemon/loss.h"
#include "daemon/pump.h"
#include "daemon/queue.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    DRAIN_RETRY_MS = 20,
    PROCESS_NAME_SIZE = 256,
};

static void reconcile(uint64_t devices)
{
    while (devices)
        device_reconcile(device_take(&devices));
}

static void on_probe_closed(void *owner)
{
    struct process *process = owner;
    uint64_t devices = process->open | process->opening;
    struct error notice;

    if (process->job->process_channels && process->open) {
        error_format(&notice, ERROR_INCOMPLETE,
                     "The process ended without stopping its channels, so the device's last "
                     "records may be missing.");
        job_notify(process->job, process->serial, PROFD__SEVERITY__SEVERITY_LOSS, &notice);
    }
    process->peer = NULL;
    process->open = process->opening = 0;
    event_del(process->retry);
    reconcile(devices);
    pump_job(process->job);
    job_settle_soon(process->job);
}

static void announce_device(struct process *process, const struct plan *plan,
                            const struct hal_anchor *anchor)
{
    Profd__DeviceOpened opened = PROFD__DEVICE_OPENED__INIT;
    Profd__DeviceFacts facts;
    uint32_t channels[HAL_MAX_CHANNELS];
    const struct metrics_events *selected[] = {&plan->counters.cube, &plan->counters.vector};
    Profd__Counters counters[] = {PROFD__COUNTERS__INIT, PROFD__COUNTERS__INIT};
    uint32_t events[COUNT_OF(counters)][METRICS_MAX_EVENTS];

    for (size_t i = 0; i < plan->channel_count; i++)
        channels[i] = plan->channels[i].id;
    for (size_t side = 0; side < COUNT_OF(counters); side++) {
        for (size_t i = 0; i < selected[side]->count; i++)
            events[side][i] = selected[side]->events[i];
        counters[side].group = (char *)selected[side]->group;
        counters[side].n_events = selected[side]->count;
        counters[side].events = events[side];
    }
    inventory_describe(process->asked_device, &facts);
    opened.process = process->serial;
    opened.device = process->asked_device;
    opened.logical_id = process->asked_logical_id;
    opened.facts = &facts;
    opened.host_raw_ns = anchor->host_raw_ns;
    opened.device_ticks = anchor->device_ticks;
    opened.device_raw_ns = anchor->device_raw_ns;
    opened.n_channels = plan->channel_count;
    opened.channels = channels;
    opened.cube = counters[0].n_events ? &counters[0] : NULL;
    opened.vector = counters[1].n_events ? &counters[1] : NULL;
    peer_send(process->job->client, PROTOCOL_REPLY(DEVICE_OPENED, device_opened, &opened));
}

void process_grant_device(struct process *process, const struct plan *plan,
                          const struct hal_anchor *anchor)
{
    Profd__DeviceGranted granted = PROFD__DEVICE_GRANTED__INIT;
    Profd__Channel channels[HAL_MAX_CHANNELS];
    Profd__Channel *pointers[HAL_MAX_CHANNELS];
    struct job *job = process->job;

    if (job->client && !(process->announced & process->opening))
        announce_device(process, plan, anchor);
    process->announced |= process->opening;
    process->open |= process->opening;
    if (!job->process_channels)
        process->receiving |= process->opening;
    process->opening = 0;
    process->asking = false;

    granted.switches = plan->switches;
    granted.n_channels = job->process_channels ? plan->channel_count : 0;
    granted.channels = pointers;
    for (size_t i = 0; i < granted.n_channels; i++) {
        const struct hal_channel *channel = &plan->channels[i];

        pointers[i] = &channels[i];
        profd__channel__init(&channels[i]);
        channels[i].id = channel->id;
        channels[i].peripheral = channel->peripheral;
        channels[i].period_ms = channel->period_ms;
        channels[i].record_size = channel->record_size;
        channels[i].user_data =
            (ProtobufCBinaryData){channel->user_data_size, (uint8_t *)channel->user_data};
    }
    peer_send(process->peer, PROTOCOL_REPLY(DEVICE_GRANTED, device_granted, &granted));
}

void process_refuse_device(struct process *process, const struct error *error)
{
    struct error notice;

    process->opening = 0;
    process->asking = false;
    error_format(&notice, error->code, "%s The application runs on, unprofiled on that device.",
                 error->text);
    job_notify(process->job, process->serial, PROFD__SEVERITY__SEVERITY_FAILURE, &notice);
    peer_send_refusal(process->peer, error);
}

static void try_to_lease(struct process *process)
{
    struct job *job = process->job;
    uint32_t device = process->asked_device;
    struct error error;

    if (job->state != JOB_RUNNING)
        return;
    if (device_holder(device) != job) {
        enum obstacle obstacle = queue_device_obstacle(job, device_bit(device), &error);

        if (obstacle == OBSTACLE_DRAINING && clock_monotonic_ns() < process->patience_ends) {
            loop_start_timer(process->retry, DRAIN_RETRY_MS);
            return;
        }
        if (obstacle != OBSTACLE_NONE) {
            process_refuse_device(process, &error);
            return;
        }
        device_lease(device, job);
    }
    process->opening = device_bit(device);
    device_reconcile(device);
}

static void on_retry(evutil_socket_t fd UNUSED, short what UNUSED, void *argument)
{
    try_to_lease(argument);
}

static bool check_same_machine(const Profd__OpenDevice *request, struct error *error)
{
    return !request->simulated == !inventory.devices[request->device].simulated ||
           error_set(error, ERROR_INVALID,
                     "The application opened a %s device, but profd's are %s.",
                     request->simulated ? "software" : "real",
                     request->simulated ? "real; add --sim" : "software devices");
}

bool process_open_device(struct process *process, const Profd__OpenDevice *request,
                         struct error *error)
{
    if (process->asking || request->logical_id >= HAL_MAX_DEVICES ||
        request->device >= HAL_MAX_DEVICES || (process->open & device_bit(request->device)))
        return error_set(error, ERROR_PROTOCOL, "OpenDevice is out of order or out of range.");
    process->asking = true;
    process->asked_device = request->device;
    process->asked_logical_id = request->logical_id;
    process->patience_ends = clock_monotonic_ns() + QUEUE_DRAIN_PATIENCE_MS * NS_PER_MS;
    if (device_check(request->device, process->job, error) && check_same_machine(request, error))
        try_to_lease(process);
    else
        process_refuse_device(process, error);
    return true;
}

bool process_close_device(struct process *process, uint32_t device, struct error *error)
{
    if (device >= HAL_MAX_DEVICES || !(process->announced & device_bit(device)))
        return error_set(error, ERROR_PROTOCOL, "CloseDevice names a device that was not opened.");
    if (!(process->open & device_bit(device)))
        return true;
    process->open &= ~device_bit(device);
    device_reconcile(device);
    job_settle_soon(process->job);
    return true;
}

/* The last quarter is kept for small rings, so that late threads and processes still get one. */
static bool ring_fits_budget(const struct job *job, uint64_t size, struct error *error)
{
    uint64_t limit = size > RING_SMALL_BYTES ? job->ring_limit / 4 * 3 : job->ring_limit;

    if (job->ring_bytes + size > limit)
        return error_set(error, ERROR_LIMIT,
                         "profd's limit ring_mib_per_job of %" PRIu64 " is reached.",
                         (uint64_t)(job->ring_limit / MIB));
    return account_has_room(job->account, RESOURCE_RING_BYTES, size, error);
}

static void charge_ring(struct job *job, int64_t bytes)
{
    job->ring_bytes += (uint64_t)bytes;
    account_add(job->account, RESOURCE_RING_BYTES, bytes);
}

bool process_add_ring(struct process *process, int fd, struct error *error)
{
    struct ring_reader reader;
    bool attached = ring_attach(&reader, fd, error);

    account_close(process->job->account, fd);
    if (!attached)
        return false;

    struct process_ring *ring = NULL;
    if (ring_fits_budget(process->job, reader.capacity, error) && !(ring = malloc(sizeof(*ring))))
        error_format_errno(error, "profd cannot keep a ring");
    if (!ring) {
        ring_detach(&reader);
        peer_send_refusal(process->peer, error);
        return true;
    }
    *ring = (struct process_ring){.reader = reader, .next = process->rings};
    process->rings = ring;
    charge_ring(process->job, (int64_t)reader.capacity);
    peer_send(process->peer, PROTOCOL_REPLY(DONE, done, PROTOCOL_EMPTY));
    pump_job(process->job);
    return true;
}

void process_relay_notice(struct process *process, const Profd__Notice *notice)
{
    struct error text = {.code = (enum error_code)notice->code};

    text_printable(text.text, sizeof(text.text), notice->text);
    job_notify(process->job, process->serial, notice->severity, &text);
}

static struct process *create(struct job *job, struct error *error)
{
    if (!pump_has_room(job, 0)) {
        error_format(error, ERROR_LIMIT,
                     "msprof is not reading, and profd's queue for it is full.");
        return NULL;
    }
    struct process *process = calloc(1, sizeof(*process));
    if (process && (process->retry = evtimer_new(loop, on_retry, process))) {
        process->job = job;
        process->serial = ++job->last_process;
        LIST_INSERT_HEAD(&job->processes, process, link);
        return process;
    }
    error_format_errno(error, "profd cannot add a process");
    free(process);
    return NULL;
}

bool process_join(struct peer *peer, const Profd__Join *request, struct error *error)
{
    static const struct peer_role role = {.closed = on_probe_closed};
    struct job *job = job_find_token(request->token, peer->identity.uid);
    Profd__ProcessJoined announcement = PROFD__PROCESS_JOINED__INIT;
    Profd__Joined joined = PROFD__JOINED__INIT;
    char name[PROCESS_NAME_SIZE];

    if (!job)
        return error_set(error, ERROR_NOT_FOUND, "No running job of this user has that token.");
    struct process *process = create(job, error);
    if (!process) {
        error_format(error, error->code, "Process %u is not profiled: %s", request->pid,
                     error->text);
        job_notify(job, 0, PROFD__SEVERITY__SEVERITY_LOSS, error);
        return false;
    }
    process->peer = peer;
    peer->phase = PEER_PROBE;
    peer->role = &role;
    peer->owner = process;

    text_printable(name, sizeof(name), request->name);
    announcement.process = process->serial;
    announcement.pid = request->pid;
    announcement.name = name;
    announcement.rank = strlen(request->rank) < PROCESS_NAME_SIZE ? request->rank : NULL;
    peer_send(job->client, PROTOCOL_REPLY(PROCESS_JOINED, process_joined, &announcement));
    joined.wait_when_full = job->wait_when_full;
    joined.markers = job->markers.on;
    joined.marker_domains = job->markers.domains;
    joined.exclude_domains = job->markers.exclude;
    joined.driver_timeout_ms = (uint32_t)job->driver_timeout_ms;
    peer_send(peer, PROTOCOL_REPLY(JOINED, joined, &joined));
    return true;
}

void process_stop_all(struct job *job)
{
    struct process *process;

    LIST_FOREACH (process, &job->processes, link) {
        uint64_t devices = process->opening;

        if (process->peer)
            peer_half_close(process->peer);
        process->opening = 0;
        /* Channels that profd runs stop now, whether or not the process is awake to agree. */
        if (!job->process_channels) {
            devices |= process->open;
            process->open = 0;
        }
        reconcile(devices);
    }
}

static void report(struct process *process)
{
    if (!process->reported)
        loss_report(process);
    process->reported = true;
}

static void destroy(struct process *process)
{
    while (process->rings) {
        struct process_ring *ring = process->rings;

        process->rings = ring->next;
        charge_ring(process->job, -(int64_t)ring->reader.capacity);
        ring_detach(&ring->reader);
        free(ring);
    }
    LIST_REMOVE(process, link);
    event_free(process->retry);
    free(process->losses);
    free(process);
}

void process_retire_finished(struct job *job)
{
    for (struct process *process = LIST_FIRST(&job->processes), *next; process; process = next) {
        next = LIST_NEXT(process, link);
        if (!process->peer && !process->receiving && pump_process(process)) {
            report(process);
            destroy(process);
        }
    }
}

void process_report_all(struct job *job)
{
    struct process *process;

    LIST_FOREACH (process, &job->processes, link) {
        pump_process(process);
        report(process);
    }
}
