/* Leaving root. */
#pragma once

#include "common/error.h"

#include <sys/types.h>

struct privilege {
    bool change; /* false if profd was not started as root */
    uid_t uid;
    gid_t gid;
    bool has_driver_group;
    gid_t driver_group;
};

/* Finds the user and the driver's group that the settings name or imply. */
bool privilege_resolve(struct privilege *privilege, struct error *error);

/* Must come before any thread is started, since capabilities belong to a thread. */
bool privilege_drop(const struct privilege *privilege, struct error *error);

/* Switches CAP_PERFMON on or off for the calling thread, if profd has it. */
void privilege_use_perf(bool use);
