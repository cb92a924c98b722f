/*
 * The job that the process has asked for itself, and the msprof that reads its settings, holds it
 * and writes its results. Faults are told on standard error. The caller holds the owner's lock.
 */
#pragma once

#include "client/probe/own_socket.h"

/* Settings that an msprof has read. Either job_start or job_withdraw must follow. */
struct proposal {
    struct own_socket server; /* that msprof */
    Profd__Fault fault;       /* not yet told */
    struct error why;
    bool wanted;
};

/* Adds to `settings` what they must say of the process. */
void job_propose(const Profd__OwnJob *settings, struct proposal *proposal);
void job_withdraw(struct proposal *proposal);

/* Profiles `devices` alone, by the driver's ids. Returns when those that are open are armed. */
Profd__Fault job_start(struct proposal *proposal, uint64_t devices);
bool job_is_running(void);

/* Returns when the raw data is whole and the leases are free. Harmless without a job. */
Profd__Fault job_stop(void);
void job_stop_at_exit(int status);
void job_await_exports(void);

/* Whether this acl.json, or dump configuration, dumps operators' data. */
bool job_file_dumps(const char *path);

/* In a forked child, which must neither end its parent's job nor keep it alive. */
void job_forget(void);
