/* Runs the application of `msprof op` or `msprof op simulator`, and has its dumps parsed. */
#pragma once

#include "client/cli/options.h"
#include "client/op/run/mode.h"

/*
 * Sees to --config, the filters, --mstx, --kill, --timeout, --output, the lease and signals. Under
 * a lease, --sim too. Prints its own lines and returns the exit status.
 */
int op_run(const struct options *options, const struct op_mode *mode);

/* Says where the results are, or removes the OPPROF directory if nothing was written. */
void op_announce_results(const char *root);
