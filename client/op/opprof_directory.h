/* The OPPROF directory that holds one command's results. */
#pragma once

#include "client/collect/results.h"

/* Where a tool that is still running, or was killed, has files that belong to no kernel yet. */
#define OPPROF_LIVE_DIRECTORY "tmp_dump"

/* Warns if another user could change `path`, or replace it. `option` names it in the message. */
void opprof_warn_if_shared(const char *option, const char *path);

/* Makes OPPROF_<time>_<letters> in an existing directory. The caller frees the path. */
char *opprof_create(const char *parent, struct error *error);

/* Makes and opens the value of --output, which may be NULL, and warns about it. */
bool opprof_open_output(const char *output, struct results *results, struct error *error);

/* Both of these, for a command that takes no lease. */
char *opprof_create_for_output(const char *output, struct error *error);

/* Moves the entries of `inner`, a directory somewhere under `root`, into `root`. */
bool opprof_lift(const char *root, const char *inner, struct error *error);
