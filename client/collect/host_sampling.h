/* --host-sys and --host-sys-usage for one job. The samples go to their process's PROF directory. */
#pragma once

#include "client/collect/collection.h"

enum {
    HOST_SAMPLING_SYSCALLS = 1 << 4
};

/* The other bits of both lists are in the order of enum sampled. A number that is 0 is not given.
 */
struct host_options {
    unsigned sources;
    pid_t pid;
    unsigned usage;
    unsigned usage_hertz;
};

struct host_sampling;

/*
 * Once the job is granted; does nothing if the options ask for nothing. Without --host-sys-pid the
 * process is `pid`, called `name` unless that is NULL. Fails if the process is missing or not the
 * user's, or the whole host may not be sampled. A source that the machine cannot give goes to the
 * verdict, and the others run.
 */
bool host_sampling_start(struct host_sampling **started, const struct host_options *options,
                         pid_t pid, const char *name, struct collection *collection,
                         const char *socket, struct error *error);

/* Before collection_conclude. Frees it and clears the pointer; harmless if that is NULL. */
void host_sampling_stop(struct host_sampling **started);
