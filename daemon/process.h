/* A process of a job, seen through its probe. It outlives its peer until its rings are empty. */
#pragma once

#include "common/ring.h"
#include "daemon/job.h"

struct process_ring {
    struct ring_reader reader;
    struct process_ring *next;
    bool spent; /* corrupt, or read for the last time after its writer went */
};

struct process {
    LIST_ENTRY(process) link;
    struct job *job;
    struct peer *peer; /* NULL once the connection has closed */
    uint32_t serial;
    uint32_t pid; /* as it knows itself */
    struct process_ring *rings;
    bool reported; /* msprof has had its ProcessLeft */

    /* Sets of devices. */
    uint64_t opening; /* at most one, whose answer is owed */
    uint64_t open;
    uint64_t running;   /* has channels of its own there, which only it can stop */
    uint64_t receiving; /* gets a copy of the channels that profd runs */
    uint64_t flushing;
    uint64_t announced;
    uint64_t unsampled; /* still to open, for a job without an application */

    /* The request for a device, while it has no answer. */
    bool asking;
    uint32_t asked_device;
    uint32_t asked_logical_id;
    int64_t patience_ends;
    struct event *retry;

    Profd__Loss *losses;
    size_t loss_count;
};

/* Each request's handler. False expels the peer; a plain "no" is answered inside. */
bool process_join(struct peer *peer, const Profd__Join *request, struct error *error);
bool process_add_ring(struct process *process, int fd, struct error *error);
bool process_open_device(struct process *process, const Profd__OpenDevice *request,
                         struct error *error);
bool process_close_device(struct process *process, uint32_t device, struct error *error);
void process_relay_notice(struct process *process, const Profd__Notice *notice);

/* For a lease: the job's client becomes its process. */
void process_from_client(struct job *job);

/* For a job without an application: a process with no probe opens the named devices. */
void process_start_sampling(struct job *job);

/* For process.c: opens these one by one; and goes on with the request, when `retry` fires. */
void process_sample_devices(struct process *process, uint64_t devices);
void process_try_to_lease(struct process *process);

/* The device's answer to `opening`. */
void process_grant_device(struct process *process, const struct plan *plan,
                          const struct hal_anchor *anchor);
void process_refuse_device(struct process *process, const struct error *error);

bool process_any_connected(const struct job *job);

/* Tells msprof of the processes that have outlived the application. */
void process_report_stragglers(struct job *job);

/* Asks the job's probes to stop. */
void process_stop_all(struct job *job);

/* Frees the processes that have gone and have nothing more to give. */
void process_retire_finished(struct job *job);

/* Gives msprof the last word on processes that would not stop. */
void process_report_all(struct job *job);
