/* The collection code that works for this library: the probe's if that is loaded, else our copy. */
#pragma once

#include "client/probe/tap.h"

const struct tap_host *host_get(void);

/* As its attach, after checking that the two libraries are of one release. */
bool host_attach(const struct tap *tap, struct error *error);

/* Whether the application's runtime and HCCL calls pass through this library. */
bool host_is_interposed(void);

extern _Atomic uint32_t host_own_process_id;

/* That of the process that attached last, which a forked child must do for itself. */
static inline uint32_t host_process_id(void)
{
    return host_own_process_id;
}
