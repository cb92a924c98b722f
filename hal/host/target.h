/* A process that is being observed. It is held by its /proc directory, so its pid may be reused. */
#pragma once

#include "common/error.h"

#include <sys/types.h>

struct target {
    int fd; /* -1 after a failed open; the holder closes it */
    pid_t pid;
    uid_t owner;
};

#define TARGET_NEW_OWNER_TEXT "The process changed its owner."

enum target_state {
    TARGET_SAME,
    TARGET_ENDED,
    TARGET_NEW_OWNER,
};

/* ERROR_DENIED unless the process is wholly `user`'s, or that is root. */
bool target_open(struct target *target, pid_t pid, uid_t user, struct error *error);

/* The same from a pidfd, which may come from another pid namespace. */
bool target_open_pidfd(struct target *target, int pidfd, uid_t user, struct error *error);

enum target_state target_check(const struct target *target);
