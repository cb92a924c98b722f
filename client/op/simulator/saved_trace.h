/* Reads a core's trace.json, for the vendor's results, which have no summary. */
#pragma once

#include "client/op/simulator/saved.h"

/* Fills `duration_us` and `pipes` from the core's directory. The pipes' names go into `strings`. */
bool saved_trace_read(struct saved_core *core, struct pool *strings, const char *directory,
                      struct error *error);
