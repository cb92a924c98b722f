/* Which profd a command talks to, and the private one for a machine that has none. */
#pragma once

#include "proto/connection.h"

#include <limits.h>
#include <sys/types.h>

struct daemon_link {
    struct connection connection;
    char socket[PATH_MAX]; /* absolute */
    pid_t private_pid;     /* 0 unless we started it */
};

/* --socket, else $PROFD_SOCKET, else NULL. */
const char *daemon_link_named_socket(const char *option);

/* Connects to the named or the system's profd. */
bool daemon_link_open(struct daemon_link *link, const char *option, struct error *error);

/* For a job: starts a private profd where none is named and the system has none that suits. */
bool daemon_link_open_for_job(struct daemon_link *link, const char *option, bool sim,
                              struct error *error);

/* The file of the daemon's software devices, as this process can reach it. NULL for real ones. */
char *daemon_link_sim_machine(const struct daemon_link *link);

/* Harmless after a failed open. */
void daemon_link_close(struct daemon_link *link);
