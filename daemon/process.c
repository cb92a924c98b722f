#include "daemon/process.h"

#include "common/text.h"
#include "daemon/device.h"
#include "daemon/loss.h"
#include "daemon/pump.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    PROCESS_NAME_SIZE = 256
};

static void reconcile(uint64_t devices)
{
    while (devices)
        device_reconcile(device_take(&devices));
}

static void on_probe_closed(void *owner)
{
    static const struct error unstopped = {
        ERROR_INCOMPLETE, "The process ended without stopping its channels, so the device's last "
                          "records may be missing."};
    struct process *process = owner;
    uint64_t devices = process->open | process->opening;

    if (process->running)
        job_notify(process->job, process->serial, PROFD__SEVERITY__SEVERITY_LOSS, &unstopped);
    process->peer = NULL;
    process->open = process->opening = process->running = 0;
    event_del(process->retry);
    reconcile(devices);
    pump_job(process->job);
    job_settle_soon(process->job);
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

static void on_retry(evutil_socket_t fd UNUSED, short what UNUSED, void *argument)
{
    process_try_to_lease(argument);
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

static void welcome(struct process *process, struct peer *peer)
{
    static const struct peer_role role = {.phase = PEER_PROBE, .closed = on_probe_closed};
    Profd__Joined joined = PROFD__JOINED__INIT;
    struct job *job = process->job;

    process->peer = peer;
    peer_take_role(peer, &role, process);
    joined.wait_when_full = job->wait_when_full;
    joined.markers = job->markers.on;
    joined.marker_domains = job->markers.domains;
    joined.exclude_domains = job->markers.exclude;
    joined.driver_timeout_ms = (uint32_t)job->driver_timeout_ms;
    peer_send(peer, PROTOCOL_REPLY(JOINED, joined, &joined));
}

void process_from_client(struct job *job)
{
    struct error error;
    struct process *process = create(job, &error);

    if (!process) {
        job_refuse(job, &error);
        return;
    }
    welcome(process, job->client);
    job->client = NULL;
}

bool process_join(struct peer *peer, const Profd__Join *request, struct error *error)
{
    struct job *job = job_find_token(request->token, peer->identity.uid);
    Profd__ProcessJoined announcement = PROFD__PROCESS_JOINED__INIT;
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
    process->pid = request->pid;
    text_printable(name, sizeof(name), request->name);
    announcement.process = process->serial;
    announcement.pid = request->pid;
    announcement.name = name;
    announcement.rank = strlen(request->rank) < PROCESS_NAME_SIZE ? request->rank : NULL;
    peer_send(job->client, PROTOCOL_REPLY(PROCESS_JOINED, process_joined, &announcement));
    welcome(process, peer);
    return true;
}

void process_start_sampling(struct job *job)
{
    Profd__ProcessJoined announcement = PROFD__PROCESS_JOINED__INIT;
    struct error error;
    struct process *process = create(job, &error);

    if (!process) {
        job_abort(job, JOB_OUTCOME_FAILED, error.text);
        return;
    }
    announcement.process = process->serial;
    peer_send(job->client, PROTOCOL_REPLY(PROCESS_JOINED, process_joined, &announcement));
    process_sample_devices(process, job->named_devices);
}

bool process_any_connected(const struct job *job)
{
    const struct process *process;

    LIST_FOREACH (process, &job->processes, link) {
        if (process->peer)
            return true;
    }
    return false;
}

void process_report_stragglers(struct job *job)
{
    const struct process *process;
    struct error notice;

    LIST_FOREACH (process, &job->processes, link) {
        if (!process->peer)
            continue;
        error_format(&notice, ERROR_INCOMPLETE,
                     "Process %u was still running when the application ended, so the rest of its "
                     "work is missing. Have the application wait for it.",
                     process->pid);
        job_notify(job, process->serial, PROFD__SEVERITY__SEVERITY_LOSS, &notice);
    }
}

void process_stop_all(struct job *job)
{
    struct process *process;

    LIST_FOREACH (process, &job->processes, link) {
        uint64_t devices = process->opening | process->open;

        if (process->peer)
            peer_half_close(process->peer);
        /* Channels that profd runs stop now, whether or not the process is awake to agree. */
        process->opening = process->open = 0;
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
        bool samples = job->without_application && job->state == JOB_RUNNING;

        if (!process->peer && !samples && !process->receiving && pump_process(process)) {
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
