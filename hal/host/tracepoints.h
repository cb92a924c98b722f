/* The entries to and returns from system calls of a process's threads, present and future. */
#pragma once

#include "common/error.h"
#include "common/syscall_event.h"

#include <stddef.h>
#include <sys/types.h>

struct tracepoints;

/* Looks the tracepoints up, which most machines let only root do. Opening does it if need be. */
void tracepoints_find(void);

/*
 * Starts recording the process behind a pidfd, which must be `user`'s unless that is root. The
 * pidfd stays the caller's. The kernel detaches the events at a set-user-ID exec.
 */
struct tracepoints *tracepoints_open(int pidfd, uid_t user, struct error *error);

/* Returns when the kernel's buffers begin to fill, or after the timeout. */
void tracepoints_wait(const struct tracepoints *points, int timeout_ms);

/* The events up to now, in order of time. They last until the next call. */
const struct syscall_event *tracepoints_read(struct tracepoints *points, size_t *count);

bool tracepoints_owner_changed(const struct tracepoints *points);

/* Ends the recording; one more read gives the rest. */
void tracepoints_disable(struct tracepoints *points);

/* Returns how many events happened and were never read. It may take a tenth of a second. */
uint64_t tracepoints_close(struct tracepoints *points);
