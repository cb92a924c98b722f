/* The directory that a job's PROF directories go into. */
#pragma once

#include "common/error.h"

#include <stdint.h>
#include <sys/types.h>

struct results {
    char *path; /* absolute */
    int fd;
    int lock_fd; /* not `fd`, since profd's copy of that would keep the lock alive */
};

/* Replaces %h, %p, %q{VAR} and %%. The caller frees the result. */
char *results_expand(const char *pattern, pid_t pid, struct error *error);

/* Under ASCEND_WORK_PATH; else beside `program`, unless that is NULL or an interpreter; else here.
 */
char *results_default(const char *program);

/* Makes the directory if need be, and checks that it can be written. */
bool results_open(struct results *results, const char *path, struct error *error);

/* Keeps out the jobs of other daemons. `seconds` to wait for one; negative is without limit. */
bool results_lock(struct results *results, int64_t seconds, struct error *error);

void results_unlock(struct results *results);
void results_close(struct results *results);
