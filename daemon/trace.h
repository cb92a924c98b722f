/* A connection that carries the system calls of one of its user's processes. */
#pragma once

#include "daemon/peer.h"

/* Takes `pidfd`. The answer is sent later, unless this fails. */
bool trace_start(struct peer *peer, int pidfd, struct error *error);

/* The last events follow, then TraceEnded. */
void trace_stop(struct peer *peer);
