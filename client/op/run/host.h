/* msprof's end of client/probe/replay/messages.h: it serves the processes of the application. */
#pragma once

#include "client/base/text_list.h"
#include "client/collect/gate.h"
#include "client/op/run/dumps.h"
#include "client/op/run/mode.h"
#include "client/op/run/selection.h"

/* One process on one device. */
struct host_guest {
    struct connection connection;
    int64_t heard_ns; /* 0 once its silence has been reported */
    pid_t pid;
    uint32_t device;
    struct selection_counts counts;
    uint32_t open_tickets;
    uint32_t claim; /* the ticket for which it has the device, or waits for it */
    bool waits;
    bool has_failed; /* since its last ticket ended */
};

/* The caller fills the first group and zeroes the rest, but for a listener of -1. */
struct op_host {
    const struct op_mode *mode;
    struct replay_terms terms;
    struct selection selection;
    struct dumps dumps;
    bool kills;

    int listener;
    char name[STANDBY_NAME_SIZE];
    struct ARRAY_OF(struct host_guest) guests;
    bool stopped;        /* no further launch or pass */
    bool lacks_a_device; /* a process has one that cannot be measured */
    uint32_t step_count; /* the most that a measurement has had */
    struct text_list said;
    enum error_code failure; /* the first; it has been printed */
};

bool op_host_listen(struct op_host *host, struct error *error);
void op_host_watch(const struct op_host *host, struct watch_list *list);

/* Takes arrivals, requests and departures, without blocking. */
void op_host_serve(struct op_host *host);

/* Warns of a measurement that stands still. Gives the milliseconds until it is due again, or -1. */
int op_host_mind_silence(struct op_host *host);

/* After each run of the application. Processes that it left behind run on, unmeasured. */
void op_host_dismiss(struct op_host *host);

/* Prints it, unless that has been done. */
void op_host_fail(struct op_host *host, const struct error *error);

void op_host_free(struct op_host *host);
