/*
 * Between jobs. The process either connects to the msprof that launched it, or listens for one that
 * attaches; a sleeping thread then takes that msprof's invitations.
 */
#pragma once

#include "proto/protocol.h"

#include <stdbool.h>

/* Reads the environment. */
bool standby_is_wanted(void);

/* A launching msprof answers at once with the present invitation, which the caller frees. */
Profd__Invitation *standby_begin(void);

/* Tells the msprof that launched us what profd cannot: that this process is missing. */
void standby_complain(const char *token, const char *problem);

/* In a forked child. */
void standby_forget(void);
