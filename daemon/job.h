/* A job: one msprof's connection, its leases, and the processes that feed it. */
#pragma once

#include "common/marker_record.h"
#include "daemon/directory.h"
#include "daemon/job_record.h"
#include "daemon/peer.h"
#include "daemon/plan.h"

#include <sys/queue.h>

enum job_state {
    JOB_EXAMINING, /* its directory */
    JOB_WAITING,
    JOB_RUNNING,
    JOB_DRAINING, /* probes are stopping and rings emptying */
    JOB_ENDED,    /* msprof was told; it keeps the directory while it exports */
};

struct process;

struct job {
    TAILQ_ENTRY(job) link;
    enum job_state state;
    struct job_record record;
    struct peer *client; /* NULL once msprof has gone */
    struct account *account;
    struct identity identity;
    char token[PROTOCOL_TOKEN_LENGTH + 1];

    /* Fixed at the start, so that a reload does not touch the job. */
    struct plan_settings settings;
    bool wait_when_full;
    struct marker_terms markers;
    bool process_channels;
    uint64_t allowed_devices;
    bool without_application;
    bool lease_only;          /* its client becomes its one process, and it has no directory */
    uint64_t sampled_devices; /* those that it may sample as a whole */
    uint64_t longest_seconds;
    uint64_t duration_seconds; /* 0, or at most the longest */
    uint64_t driver_timeout_ms;
    uint64_t ring_limit;
    uint64_t queue_limit;

    int directory_fd; /* held, so that the inode number is not reused */
    struct directory_key directory;
    bool holds_directory;
    uint64_t named_devices;
    bool wait;
    uint32_t wait_seconds;
    uint32_t announced_place;
    bool waits_for_directory; /* so no device is kept for it yet */

    bool application_ended;
    bool early;
    unsigned notices;
    uint32_t last_process;
    uint64_t ring_bytes;
    bool rings_flow;
    LIST_HEAD(, process) processes;

    struct event *deadline; /* of the present state */
    struct event *settling;
    struct event *pump_timer;
    struct lane lane;
    struct task examination;
    bool examining;
    struct error examination_error;
};

/* In order of arrival. */
TAILQ_HEAD(job_list, job);
extern struct job_list jobs;

/*
 * For admission: a new job takes `directory_fd`, which is -1 for a lease. It is then destroyed, or
 * takes its client and from then on frees itself.
 */
struct job *job_create(const struct peer *client, int directory_fd, struct error *error);
void job_destroy(struct job *job);
void job_take_client(struct job *job, struct peer *client);

/* For the queue: the job now has its directory and named devices, or will not get them. */
void job_grant(struct job *job);
void job_refuse(struct job *job, const struct error *error);

void job_finish(struct job *job, const Profd__FinishJob *request);

/* Ends the collection before msprof asks. The application runs on. */
void job_abort(struct job *job, enum job_outcome outcome, const char *why);

/* Tells msprof. `process` is 0 for the whole job. */
void job_notify(struct job *job, uint32_t process, Profd__Severity severity,
                const struct error *notice);

/* Has the job look, on a later turn of the loop, whether it can end or be freed. */
void job_settle_soon(struct job *job);

struct job *job_find(uint64_t id);
struct job *job_find_token(const char *token, uid_t uid);
