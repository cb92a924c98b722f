/* msprof's side of one job: asks profd for it, and writes what profd then sends. */
#pragma once

#include "client/collect/recording.h"
#include "proto/connection.h"

struct collection {
    struct connection connection;
    const Profd__StartJob *request;
    struct results *results;
    const char *socket_path;
    int64_t asked_ns;
    bool locked_out; /* by a job of another profd */
    struct job_facts facts;
    char token[PROTOCOL_TOKEN_LENGTH + 1];
    struct ARRAY_OF(struct recording *) recordings; /* by serial, from 1 */
    struct recording *expected; /* made ahead of its process, which may never join */
    bool granted;
    bool finishing;
    bool ended;
    enum error_code failure; /* the first; it has been printed */
};

/*
 * Asks for the job; `granted` follows, perhaps after queueing. Of `facts` the caller fills what the
 * request does not say. The other arguments must outlive the collection.
 */
struct collection *collection_open(const char *socket_path, const Profd__StartJob *request,
                                   struct results *results, struct job_facts facts,
                                   struct error *error);

/* The recording of a process, made ahead if that has not joined. For one process only. */
struct recording *collection_expect(struct collection *collection, pid_t pid, const char *name);

/* Takes what the connection holds, without blocking. */
void collection_receive(struct collection *collection);

/* Asks profd to end the job; `ended` follows once the last records are here. */
void collection_finish(struct collection *collection, struct ending ending);

/* Prints the error, and keeps it for the verdict and the exit status. Collection goes on. */
void collection_fail(struct collection *collection, const struct error *error);

/* Ends it without profd, as incomplete. */
void collection_abandon(struct collection *collection, const struct error *why);

/* After `ended`: completes the PROF directories, and appends their paths for the caller to free. */
void collection_conclude(struct collection *collection, struct text_list *captures);

/* Gives up the directory too. */
void collection_free(struct collection *collection);
