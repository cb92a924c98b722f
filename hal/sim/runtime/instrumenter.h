/* What sim/instrument.h offers: counts of a kernel's instructions, and a log of its data moves. */
#pragma once

#include "common/error.h"
#include "hal/sim/core/core.h"

struct instrumenter;

/* The one that this thread has asked for, now the caller's; else NULL. */
struct instrumenter *instrumenter_take(void);
void instrumenter_free(struct instrumenter *instrumenter);

/* False when memory is short. */
bool instrumenter_observe(struct instrumenter *instrumenter, const struct block_trace *trace);
bool instrumenter_write(struct instrumenter *instrumenter, struct error *error);
