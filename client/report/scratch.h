/* A hidden directory that goes away even if the process is killed, since it may hold gigabytes. */
#pragma once

#include "common/error.h"

#include <sys/types.h>

struct scratch {
    char *path;
    pid_t sweeper; /* waits for the end of `lifeline`; not positive if there is none */
    int lifeline;
};

/* scratch_drop must follow, also after a failure. */
bool scratch_make(struct scratch *scratch, const char *parent, struct error *error);
void scratch_drop(struct scratch *scratch);
