/*
 * One msprof that collects. It has one window of collection, or with --dynamic=on any number; each
 * window is a job of its own, so that no lease is held between them.
 */
#pragma once

#include "client/cli/job_request.h"
#include "client/cli/prompt.h"
#include "client/collect/collection.h"
#include "client/collect/gate.h"
#include "client/collect/host_sampling.h"
#include "client/collect/signals.h"

struct run {
    const struct options *options;
    struct job_request request;
    struct storage_limit storage_limit;
    struct results results;
    struct signals signals;

    bool has_application;
    bool launched;
    struct environment environment;
    struct application application;
    struct gate gate;
    pid_t owner_pid; /* the application that started this msprof, if one did */

    struct collection *window; /* NULL between windows */
    bool announced;            /* the processes have been told of it */
    struct host_sampling *host_sampling;
    unsigned windows;
    int64_t opens_at_ns; /* 0 unless a window is due */
    struct prompt prompt;
    enum prompt_command unanswered;

    bool over; /* no further window */
    int interruption;
    enum error_code failure; /* the first; it has been printed */
    struct text_list captures;
};

/* All that comes before the first window. The run must be freed whatever the outcome. */
bool run_prepare(struct run *run, const struct options *options, struct error *error);
void run_free(struct run *run);

/* Returns after the last window, which stays in `window` so that it keeps the directory. */
void run_collect(struct run *run);

/* The steps of that loop, for one with other events. A failure is printed and kept in `failure`. */
void run_open_window(struct run *run);
void run_announce_window(struct run *run); /* once it is granted */
void run_close_window(struct run *run);    /* once it has ended */

void run_await_application(struct run *run);
