/*
 * The process's membership of a job. msprof invites it through the environment, and it joins when
 * it first has something to record, so that the shells and tools around it never do. A process
 * that stands by may then join one job after another.
 */
#pragma once

#include "proto/protocol.h"

#include "common/error.h"

/* Whether session_join would try. Cheap. */
bool session_is_invited(void);

/* Takes up the invitation, if there is one. A failure is told on standard error. */
void session_join(void);

/* Whether msprof started the process, or it waits for one to attach. */
bool session_is_steered(void);

/* Joins a job now, once the last one is left, and returns when the open devices are armed. */
bool session_accept(const char *socket_path, const char *token, struct error *error);

/* Leaves the job, which goes on, and returns when this process's channels have stopped. */
void session_leave(void);

/* Has the job end in failure, and say why. */
void session_fail(const struct error *error);

/* To be called before the first use of state that a fork must reset. */
void session_watch_forks(void);
