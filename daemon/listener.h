/* The listening socket: inherited from systemd or msprof, or made here. */
#pragma once

#include "common/error.h"

/*
 * Takes the activated socket if there is one, else binds `wanted`, or the default if that is NULL.
 * Anyone may connect; what they may do is the policy's business.
 */
bool listener_open(const char *wanted, struct error *error);

/* Absolute. */
const char *listener_path(void);

bool listener_start(struct error *error);

/* Stops accepting, and removes a socket that was made here. */
void listener_close(void);
