/* The job of an `msprof op`. It holds the directory and the devices; no record passes through it.
 */
#pragma once

#include "client/cli/options.h"
#include "client/collect/collection.h"
#include "client/collect/daemon_link.h"

struct op_lease {
    uint64_t named_devices; /* besides --devices; set before op_lease_ask */
    struct daemon_link daemon;
    Profd__Settings settings;
    Profd__StartJob request;
    char *command;
    struct collection *job; /* NULL until it is asked for */
};

#define OP_LEASE_INIT                                                                              \
    {                                                                                              \
        .daemon.connection.fd = -1, .settings = PROFD__SETTINGS__INIT,                             \
        .request = PROFD__START_JOB__INIT                                                          \
    }

/* The grant follows on the job's connection. Leads the application to software devices, if any. */
bool op_lease_ask(struct op_lease *lease, const struct options *options,
                  const struct application *application, struct environment *environment,
                  struct results *results, struct error *error);

/* What to wait on for collection_receive; -1 without a job, or after it. */
int op_lease_fd(const struct op_lease *lease);

void op_lease_free(struct op_lease *lease);
