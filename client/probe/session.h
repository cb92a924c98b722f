/*
 * The process's membership of a job. msprof invites it through the environment, and it joins when
 * it first has something to record, so that the shells and tools around it never do.
 */
#pragma once

#include "proto/protocol.h"

#include "common/error.h"

/* Whether session_join would try. Cheap. */
bool session_is_invited(void);

/* Takes up the invitation, if there is one. A failure is told on standard error. */
void session_join(void);

/* Has the job end in failure, and say why. */
void session_fail(const struct error *error);

/* To be called before the first use of state that a fork must reset. */
void session_watch_forks(void);
