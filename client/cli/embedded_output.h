/* Where the results of an application's own job go. */
#pragma once

#include "common/error.h"
#include "proto/protocol.h"

/*
 * Makes the directory, checks that it can be written, and returns the value of --output that names
 * it, for the caller to free. `given` may be NULL.
 */
char *embedded_output_choose(const Profd__OwnJob *job, const char *given, struct error *error);
