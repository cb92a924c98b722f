/* msprof's side of one job: asks profd for it, and writes what profd then sends. */
#pragma once

#include "client/collect/recording.h"
#include "proto/connection.h"

struct collection {
    struct connection *connection;
    struct job_facts facts;
    char token[PROTOCOL_TOKEN_LENGTH + 1];
    struct ARRAY_OF(struct recording *) recordings; /* by serial, from 1 */
    bool finishing;
    bool ended;
    enum error_code failure; /* the first; it has been printed */
};

/*
 * Returns once the job has its leases, which may mean queueing. The caller has filled `connection`
 * and, in `facts`, the results, the window and the framework switch. `request` must outlive it.
 */
bool collection_start(struct collection *collection, Profd__StartJob *request,
                      struct results *results, struct error *error);

/* Takes what the connection holds, without blocking. */
void collection_receive(struct collection *collection);

/* Asks profd to end the job; `ended` follows once the last records are here. */
void collection_finish(struct collection *collection, struct ending ending);

/* Ends it without profd, as incomplete. */
void collection_abandon(struct collection *collection, const struct error *why);

/* After `ended`: completes the PROF directories, and appends their paths for the caller to free. */
void collection_conclude(struct collection *collection, struct text_list *captures);

void collection_free(struct collection *collection);
