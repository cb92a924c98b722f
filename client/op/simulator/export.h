/* Parses saved logs again: one kernel's, or those of every launch in an OPPROF directory. */
#pragma once

#include "client/op/simulator/results.h"

/*
 * Results go to the same places under `root` as their kernels have under `source`. `wishes` gives
 * the metrics and cores, and the chip unless its name is NULL.
 */
bool simulator_export(const char *source, const char *root, const struct results_request *wishes,
                      struct error *error);
