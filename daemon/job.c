#include "daemon/job.h"

#include "common/clock.h"
#include "common/log.h"
#include "common/text.h"
#include "daemon/counters.h"
#include "daemon/device.h"
#include "daemon/journal.h"
#include "daemon/process.h"
#include "daemon/pump.h"
#include "daemon/queue.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>

enum {
    /* Notices bypass the queue's limit, so they have their own. */
    MAX_NOTICES = 4096,
    /* Lets a device's own timeout speak first, since it knows the cause. */
    DRAIN_GRACE_MS = 1000,
    /* Workers often end a moment after the process that msprof started. */
    STRAGGLER_GRACE_MS = 1000,
};

struct job_list jobs = TAILQ_HEAD_INITIALIZER(jobs);

void job_destroy(struct job *job)
{
    loop_free_event(job->deadline);
    loop_free_event(job->settling);
    loop_free_event(job->pump_timer);
    TAILQ_REMOVE(&jobs, job, link);
    if (!job->lease_only)
        account_close(job->account, job->directory_fd);
    account_add(job->account, RESOURCE_JOBS, -1);
    account_release(job->account);
    identity_release(&job->identity);
    free(job);
    malloc_trim(0);
}

static void set_outcome(struct job *job, enum job_outcome outcome)
{
    if (job->record.outcome == JOB_OUTCOME_OPEN)
        job->record.outcome = outcome;
}

static void close_record(struct job *job)
{
    job->state = JOB_ENDED;
    job->record.ended = time(NULL);
    event_del(job->deadline);
    if (job->record.id)
        journal_put(&job->record);
    job_settle_soon(job);
}

static void end(struct job *job)
{
    Profd__JobEnded ended = PROFD__JOB_ENDED__INIT;

    set_outcome(job, JOB_OUTCOME_FINISHED);
    close_record(job);
    counters.jobs_ended++;
    log_info("Job %" PRIu64 " ended: %s.", job->record.id, job_outcome_name(job->record.outcome));
    ended.early = job->early;
    if (job->client)
        peer_send(job->client, PROTOCOL_REPLY(JOB_ENDED, job_ended, &ended));
}

void job_settle_soon(struct job *job)
{
    event_active(job->settling, EV_TIMEOUT, 0);
}

static void drain(struct job *job)
{
    job->state = JOB_DRAINING;
    process_stop_all(job);
    loop_start_timer(job->deadline, job->driver_timeout_ms + DRAIN_GRACE_MS);
    job_settle_soon(job);
}

static void on_settling(evutil_socket_t fd UNUSED, short what UNUSED, void *argument)
{
    struct job *job = argument;

    if (job->state == JOB_RUNNING && (job->application_ended || job->lease_only) &&
        !process_any_connected(job))
        drain(job);
    process_retire_finished(job);
    bool holds_devices = job->state >= JOB_DRAINING && device_release_idle(job);
    bool empty = LIST_EMPTY(&job->processes) && !holds_devices;

    if (job->state == JOB_DRAINING && empty)
        end(job);
    else if (job->state == JOB_ENDED && empty && !job->client && !job->examining)
        job_destroy(job);
    queue_advance();
}

void job_notify(struct job *job, uint32_t process, Profd__Severity severity,
                const struct error *notice)
{
    Profd__Notice message = PROFD__NOTICE__INIT;

    if (severity == PROFD__SEVERITY__SEVERITY_FAILURE)
        set_outcome(job, JOB_OUTCOME_FAILED);
    if (!job->client || job->state == JOB_ENDED || job->notices > MAX_NOTICES)
        return;
    if (job->notices++ < MAX_NOTICES) {
        message.severity = severity;
        message.code = notice->code;
        message.text = (char *)notice->text;
        message.process = process;
    } else {
        message.severity = PROFD__SEVERITY__SEVERITY_LOSS;
        message.text = "There were too many notices; the rest are left out.";
    }
    peer_send(job->client, PROTOCOL_REPLY(NOTICE, notice, &message));
}

void job_refuse(struct job *job, const struct error *error)
{
    counters.jobs_refused++;
    set_outcome(job, JOB_OUTCOME_REFUSED);
    close_record(job);
    if (job->client)
        peer_send_refusal(job->client, error);
}

void job_abort(struct job *job, enum job_outcome outcome, const char *why)
{
    struct error notice;

    if (job->state > JOB_RUNNING)
        return;
    error_format(&notice, ERROR_INCOMPLETE, "%s", why);
    job->record.outcome = outcome;
    if (job->state < JOB_RUNNING) {
        notice.code = ERROR_INVALID;
        job_refuse(job, &notice);
        return;
    }
    job->early = true;
    job_notify(job, 0, PROFD__SEVERITY__SEVERITY_LOSS, &notice);
    drain(job);
}

void job_finish(struct job *job, const Profd__FinishJob *request)
{
    job->record.has_status = !request->still_running;
    job->record.status = request->status;
    if (job->state != JOB_RUNNING || job->application_ended)
        return;
    job->application_ended = !request->still_running;
    if (job->application_ended && process_any_connected(job))
        loop_start_timer(job->deadline, STRAGGLER_GRACE_MS);
    else
        drain(job);
}

void job_grant(struct job *job)
{
    Profd__JobGranted granted = PROFD__JOB_GRANTED__INIT;

    job->state = JOB_RUNNING;
    job->holds_directory = !job->lease_only;
    job->record.started = time(NULL);
    event_del(job->deadline);
    uint64_t seconds = job->duration_seconds ? job->duration_seconds : job->longest_seconds;
    if (seconds)
        loop_start_timer(job->deadline, seconds * MS_PER_S);
    counters.jobs_started++;
    journal_put(&job->record);
    log_info("Job %" PRIu64 " of user %s started.", job->record.id, job->record.user);
    if (job->lease_only) {
        process_from_client(job);
        return;
    }
    granted.job = job->record.id;
    granted.token = job->token;
    peer_send(job->client, PROTOCOL_REPLY(JOB_GRANTED, job_granted, &granted));
    if (job->without_application)
        process_start_sampling(job);
}

/* The leases that are still in use stay with the job, as draining, after msprof is told. */
static void give_up_draining(struct job *job)
{
    struct error notice;

    /* Rings that wait for a slow msprof are no fault. */
    if (job->client && peer_backlog(job->client) > 0) {
        loop_start_timer(job->deadline, job->driver_timeout_ms);
        return;
    }
    error_format(&notice, ERROR_DEVICE,
                 "A process or device of the job did not stop within %" PRIu64
                 " s, so its last records may be missing.",
                 job->driver_timeout_ms / MS_PER_S);
    job_notify(job, 0, PROFD__SEVERITY__SEVERITY_LOSS, &notice);
    process_report_all(job);
    end(job);
}

static void on_deadline(evutil_socket_t fd UNUSED, short what UNUSED, void *argument)
{
    struct job *job = argument;
    struct error error;

    if (job->state == JOB_EXAMINING) {
        error_format(&error, ERROR_SYSTEM,
                     "The result directory's file system did not answer. Choose another --output.");
        job_refuse(job, &error);
    } else if (job->state == JOB_WAITING) {
        queue_give_up(job);
    } else if (job->state == JOB_RUNNING && (job->application_ended || job->duration_seconds)) {
        if (job->application_ended)
            process_report_stragglers(job);
        drain(job);
    } else if (job->state == JOB_RUNNING) {
        error_format(&error, ERROR_LIMIT,
                     "The job reached profd's limit longest_job_seconds of %" PRIu64
                     ", so collection ended.",
                     job->longest_seconds);
        job_abort(job, JOB_OUTCOME_EXPIRED, error.text);
    } else if (job->state == JOB_DRAINING) {
        give_up_draining(job);
    }
}

static void on_client_closed(void *owner)
{
    struct job *job = owner;

    job->client = NULL;
    job->holds_directory = false;
    job_abort(job, JOB_OUTCOME_ABANDONED, "msprof went away.");
    pump_job(job);
    job_settle_soon(job);
}

static void on_client_drained(void *owner)
{
    pump_job(owner);
}

static void on_pump_timer(evutil_socket_t fd UNUSED, short what UNUSED, void *argument)
{
    pump_job(argument);
}

struct job *job_create(const struct peer *client, int directory_fd, struct error *error)
{
    struct job *job = calloc(1, sizeof(*job));

    if (!job) {
        error_format_errno(error, "profd cannot start a job");
        if (directory_fd >= 0)
            account_close(client->account, directory_fd);
        return NULL;
    }
    TAILQ_INSERT_TAIL(&jobs, job, link);
    job->directory_fd = directory_fd;
    job->lease_only = directory_fd < 0;
    job->account = account_retain(client->account);
    account_add(job->account, RESOURCE_JOBS, 1);
    job->deadline = evtimer_new(loop, on_deadline, job);
    job->settling = evtimer_new(loop, on_settling, job);
    job->pump_timer = evtimer_new(loop, on_pump_timer, job);
    if (job->deadline && job->settling && job->pump_timer &&
        identity_copy(&job->identity, &client->identity))
        return job;
    error_format_errno(error, "profd cannot start a job");
    job_destroy(job);
    return NULL;
}

void job_take_client(struct job *job, struct peer *client)
{
    static const struct peer_role role = {PEER_JOB, on_client_closed, on_client_drained};

    job->client = client;
    peer_take_role(client, &role, job);
}

struct job *job_find(uint64_t id)
{
    struct job *job;

    TAILQ_FOREACH (job, &jobs, link) {
        if (id != 0 && job->record.id == id)
            break;
    }
    return job;
}

struct job *job_find_token(const char *token, uid_t uid)
{
    struct job *job;

    /* The uid is tested first, so the comparison's timing tells other users nothing. */
    TAILQ_FOREACH (job, &jobs, link) {
        if (job->identity.uid == uid && job->state == JOB_RUNNING && !job->lease_only &&
            text_equal(job->token, token))
            break;
    }
    return job;
}
