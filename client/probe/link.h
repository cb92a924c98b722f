/* The process's one connection to profd. Any thread may use it; calls take turns. */
#pragma once

#include "common/marker_record.h"
#include "proto/connection.h"

struct link_terms {
    bool wait_when_full;
    int driver_timeout_ms;
    struct marker_terms markers;
};

/* Valid while the link is open. */
extern struct link_terms link_terms;

bool link_open(const char *socket_path, const char *token, struct error *error);

/* As a job of its own. ERROR_NOT_FOUND if no profd there has devices of this kind. */
bool link_open_lease(const char *socket_path, const char *command, bool simulated,
                     struct error *error);

void link_close(void);

/* In a forked child, which must not keep its parent's connection alive. */
void link_forget(void);

/* As connection_call. */
Profd__Reply *link_call(const Profd__Request *request, int fd, Profd__Reply__BodyCase expected,
                        int timeout_ms, struct error *error);

/* For requests that have no reply. */
bool link_send(const Profd__Request *request);

bool link_notify(Profd__Severity severity, const struct error *notice);

/* Asks profd to read the rings now. Never blocks. */
void link_ring_bell(void);

/* Whether nobody will read the rings again. */
bool link_is_dead(void);

/* Returns when profd asks the process to stop, or has gone. */
void link_await_end(void);

/* Has link_await_end return, as if profd had asked. */
void link_end(void);
