#include "daemon/queue.h"

#include "common/clock.h"
#include "daemon/device.h"

enum {
    HOLDER_TEXT_SIZE = 256
};

static bool same_directory(const struct job *a, const struct job *b)
{
    return a->directory.device == b->directory.device && a->directory.inode == b->directory.inode;
}

static bool waits_ahead(const struct job *other, const struct job *job)
{
    return other->state == JOB_WAITING && other->record.id < job->record.id;
}

/* A NULL `error` only asks, which spares the formatting while a long queue is scanned. */
static enum obstacle blame(const struct job *other, int device, struct error *error)
{
    bool draining = device >= 0 && other->state > JOB_RUNNING;
    const char *relation = other->state == JOB_WAITING ? "is promised to the waiting"
                           : draining                  ? "is still draining after"
                                                       : "is held by";
    char holder[HOLDER_TEXT_SIZE];

    if (error) {
        job_record_name_holder(&other->record, holder, sizeof(holder));
        if (device >= 0)
            error_format(error, ERROR_BUSY, "Device %d %s %s.", device, relation, holder);
        else
            error_format(error, ERROR_BUSY, "The result directory %s %s.%s", relation, holder,
                         PROTOCOL_RANK_ADVICE);
    }
    return draining ? OBSTACLE_DRAINING : OBSTACLE_HELD;
}

enum obstacle queue_device_obstacle(const struct job *job, uint64_t devices, struct error *error)
{
    enum obstacle worst = OBSTACLE_NONE;
    const struct job *other;

    for (uint64_t rest = devices; rest && worst != OBSTACLE_HELD;) {
        uint32_t device = device_take(&rest);

        other = device_holder(device);
        if (other && other != job)
            worst = blame(other, (int)device, error);
    }
    TAILQ_FOREACH (other, &jobs, link) {
        uint64_t shared = other->named_devices & devices;

        if (worst == OBSTACLE_HELD)
            break;
        if (shared && waits_ahead(other, job) && !other->waits_for_directory)
            worst = blame(other, (int)device_take(&shared), error);
    }
    return worst;
}

static enum obstacle find_obstacle(struct job *job, struct error *error)
{
    const struct job *other;

    TAILQ_FOREACH (other, &jobs, link) {
        job->waits_for_directory =
            (other->holds_directory || waits_ahead(other, job)) && same_directory(job, other);
        if (job->waits_for_directory)
            return blame(other, -1, error);
    }
    return queue_device_obstacle(job, job->named_devices, error);
}

static uint32_t place_of(const struct job *job)
{
    const struct job *other;
    uint32_t place = 1;

    TAILQ_FOREACH (other, &jobs, link) {
        if (other == job)
            break;
        place += waits_ahead(other, job) &&
                 ((other->named_devices & job->named_devices) || same_directory(job, other));
    }
    return place;
}

static void announce_place(struct job *job)
{
    Profd__Queued queued = PROFD__QUEUED__INIT;
    struct error obstacle = {0};

    queued.place = place_of(job);
    if (queued.place == job->announced_place)
        return;
    job->announced_place = queued.place;
    find_obstacle(job, &obstacle);
    queued.obstacle = obstacle.text;
    peer_send(job->client, PROTOCOL_REPLY(QUEUED, queued, &queued));
}

static void consider(struct job *job)
{
    enum obstacle obstacle = find_obstacle(job, NULL);

    if (obstacle == OBSTACLE_NONE) {
        for (uint64_t devices = job->named_devices; devices;)
            device_lease(device_take(&devices), job);
        job_grant(job);
    } else if (job->wait) {
        announce_place(job);
    } else if (obstacle == OBSTACLE_HELD) {
        queue_give_up(job);
    }
}

void queue_enter(struct job *job)
{
    if (!job->wait)
        loop_start_timer(job->deadline, QUEUE_DRAIN_PATIENCE_MS);
    else if (job->wait_seconds)
        loop_start_timer(job->deadline, (uint64_t)job->wait_seconds * MS_PER_S);
    consider(job);
}

void queue_advance(void)
{
    struct job *job;

    TAILQ_FOREACH (job, &jobs, link) {
        if (job->state == JOB_WAITING)
            consider(job);
    }
}

void queue_give_up(struct job *job)
{
    struct error error;

    if (find_obstacle(job, &error) == OBSTACLE_NONE) {
        consider(job);
        return;
    }
    if (job->wait)
        error_format(&error, ERROR_BUSY, "%s Waited %u s.", error.text, job->wait_seconds);
    else
        error_format(&error, ERROR_BUSY, "%s" PROTOCOL_WAIT_ADVICE, error.text);
    job_refuse(job, &error);
}
