/* Starts the msprof of the probe's own tree, out of the application's sight. */
#pragma once

#include "client/probe/own_socket.h"

/*
 * Opens a socket to it. It is no child of ours, sends no SIGCHLD, and has a session of its
 * own, so that neither wait() nor Ctrl+C finds it.
 */
bool spawn_msprof(struct own_socket *msprof, struct error *error);
