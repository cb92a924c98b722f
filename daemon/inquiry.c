#include "daemon/inquiry.h"

#include "daemon/counters.h"
#include "daemon/device.h"
#include "daemon/inventory.h"
#include "daemon/journal.h"
#include "daemon/loss.h"
#include "daemon/policy.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    /* With the longest texts, this many still fit one frame. */
    MAX_LISTED_JOBS = 900
};

struct counters counters;

struct job_infos {
    size_t count;
    size_t unlisted;
    Profd__JobInfo items[MAX_LISTED_JOBS];
    Profd__JobInfo *pointers[MAX_LISTED_JOBS];
};

/* Outlives a peer that leaves before the journal answers. */
struct pending_list {
    struct peer *peer;
};

static Profd__JobInfo *add_info(struct job_infos *infos, const struct job_record *record,
                                const struct peer *peer)
{
    Profd__JobInfo *info = &infos->items[infos->count];

    job_record_describe(record, &peer->identity, info);
    infos->pointers[infos->count++] = info;
    return info;
}

static const char *live_state(const struct job *job)
{
    if (job->state == JOB_WAITING)
        return "waiting";
    if (job->state == JOB_RUNNING)
        return "running";
    return job->state == JOB_ENDED && job->holds_directory ? "exporting" : "draining";
}

static struct loss_totals describe_live_jobs(struct job_infos *infos, const struct peer *peer)
{
    struct loss_totals all = {0};
    const struct job *job;

    TAILQ_FOREACH (job, &jobs, link) {
        struct loss_totals lost = loss_unreported(job);

        all.records += lost.records;
        all.bytes += lost.bytes;
        if (job->state != JOB_WAITING && !job->record.started)
            continue;
        if (infos->count == MAX_LISTED_JOBS) {
            infos->unlisted++;
            continue;
        }
        Profd__JobInfo *info = add_info(infos, &job->record, peer);
        info->state = (char *)live_state(job);
        info->dropped_records += lost.records;
        info->dropped_bytes += lost.bytes;
    }
    return all;
}

static void send_status(struct peer *peer, Profd__Status *status, struct loss_totals unreported)
{
    const struct {
        const char *name;
        uint64_t value;
    } values[] = {
        {"jobs_started", counters.jobs_started},
        {"jobs_ended", counters.jobs_ended},
        {"jobs_refused", counters.jobs_refused},
        {"peers_refused", counters.peers_refused},
        {"bytes", counters.bytes},
        {"dropped_records", counters.dropped_records + unreported.records},
        {"dropped_bytes", counters.dropped_bytes + unreported.bytes},
        {"connections", account_total(RESOURCE_CONNECTIONS)},
        {"ring_bytes", account_total(RESOURCE_RING_BYTES)},
        {"queue_bytes", account_total(RESOURCE_QUEUE_BYTES)},
    };
    Profd__Statistic statistics[COUNT_OF(values)];
    Profd__Statistic *pointers[COUNT_OF(values)];

    for (size_t i = 0; i < COUNT_OF(values); i++) {
        profd__statistic__init(&statistics[i]);
        statistics[i].name = (char *)values[i].name;
        statistics[i].value = values[i].value;
        pointers[i] = &statistics[i];
    }
    status->n_counters = COUNT_OF(values);
    status->counters = pointers;
    peer_send(peer, PROTOCOL_REPLY(STATUS, status, status));
}

void inquiry_status(struct peer *peer)
{
    Profd__Status status = PROFD__STATUS__INIT;
    Profd__DeviceStatus devices[HAL_MAX_DEVICES];
    Profd__DeviceStatus *pointers[HAL_MAX_DEVICES];
    Profd__DeviceFacts facts[HAL_MAX_DEVICES];
    struct job_infos infos;

    for (uint64_t rest = inventory.present; rest;) {
        uint32_t id = device_take(&rest);
        const struct job *holder = device_holder(id);

        profd__device_status__init(&devices[id]);
        inventory_describe(id, &facts[id]);
        devices[id].device = id;
        devices[id].facts = &facts[id];
        devices[id].state = (char *)device_state_name(id);
        devices[id].job = holder ? holder->record.id : 0;
        pointers[status.n_devices++] = &devices[id];
    }
    infos.count = infos.unlisted = 0;
    struct loss_totals unreported = describe_live_jobs(&infos, peer);
    status.devices = pointers;
    status.n_jobs = infos.count;
    status.jobs = infos.pointers;
    status.unlisted_jobs = infos.unlisted;
    send_status(peer, &status, unreported);
}

static void send_history(struct peer *peer, const struct job_record *records, size_t count)
{
    Profd__JobList list = PROFD__JOB_LIST__INIT;
    struct job_infos infos;

    infos.count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct job *live = records[i].ended ? NULL : job_find(records[i].id);

        add_info(&infos, live ? &live->record : &records[i], peer);
    }
    list.n_jobs = infos.count;
    list.jobs = infos.pointers;
    peer_send(peer, PROTOCOL_REPLY(JOB_LIST, job_list, &list));
}

static void on_history(void *context, const struct job_record *records, size_t count,
                       const struct error *error)
{
    struct peer *peer = ((struct pending_list *)context)->peer;

    free(context);
    if (!peer)
        return;
    peer_drop_role(peer, PEER_GREETED);
    if (error)
        peer_send_refusal(peer, error);
    else
        send_history(peer, records, count);
}

static void on_asker_closed(void *owner)
{
    ((struct pending_list *)owner)->peer = NULL;
}

void inquiry_list_jobs(struct peer *peer, uint32_t limit)
{
    static const struct peer_role role = {.phase = PEER_ASKING, .closed = on_asker_closed};
    struct pending_list *pending = malloc(sizeof(*pending));
    struct error error = {ERROR_SYSTEM, "profd is out of memory."};

    if (!pending || !journal_list(MIN_OF(limit, MAX_LISTED_JOBS), on_history, pending, &error)) {
        free(pending);
        peer_send_refusal(peer, &error);
        return;
    }
    pending->peer = peer;
    peer_take_role(peer, &role, pending);
}

static bool may_cancel(const struct identity *identity, const struct job *job, uint64_t id,
                       struct error *error)
{
    if (!job)
        return error_set(
            error, ERROR_NOT_FOUND,
            "Job %" PRIu64 " is not running or waiting; msprof status lists those that are.", id);
    if (job->state > JOB_RUNNING)
        return error_set(error, ERROR_INVALID,
                         "Job %" PRIu64
                         " is not running any more. It keeps its directory until its msprof, "
                         "pid %d, ends, and a device until the channels stop. If its processes are "
                         "stopped, continue or kill them.",
                         id, job->record.pid);
    return job->identity.uid == identity->uid || policy_is_administrator(identity) ||
           error_set(error, ERROR_DENIED,
                     "Job %" PRIu64
                     " belongs to user %s. Only they or an administrator may cancel it.",
                     id, job->record.user);
}

void inquiry_cancel(struct peer *peer, uint64_t id)
{
    struct job *job = job_find(id);
    struct error error;

    if (!may_cancel(&peer->identity, job, id, &error)) {
        peer_send_refusal(peer, &error);
        return;
    }
    snprintf(error.text, sizeof(error.text), "Job %" PRIu64 " was cancelled by %s (uid %u).", id,
             job->identity.uid == peer->identity.uid ? "its owner" : "an administrator",
             peer->identity.uid);
    job_abort(job, JOB_OUTCOME_CANCELLED, error.text);
    peer_send(peer, PROTOCOL_REPLY(DONE, done, PROTOCOL_EMPTY));
}
