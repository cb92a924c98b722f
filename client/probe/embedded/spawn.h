/* Starts the msprof of the probe's own tree, out of the application's sight. */
#pragma once

#include "common/error.h"

/*
 * Returns a socket to it, or -1. It is no child of ours, sends no SIGCHLD, and has a session of its
 * own, so that neither wait() nor Ctrl+C finds it.
 */
int spawn_msprof(struct error *error);
