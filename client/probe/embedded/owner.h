/*
 * Who decides how this process is profiled. msprof's command line outranks every Profd__Origin, and
 * those rank in their order. The one that loses is told once, and the verdict notes it. msPTI
 * begins only where there is no owner, and then outranks every origin.
 */
#pragma once

#include "proto/protocol.h"

#include <stdbool.h>

/* Everything in this folder runs under this lock. Unlocking keeps the application's errno. */
void owner_lock(void);
void owner_unlock(void);

/* Whether the vendor's own msprof started the process, so that its collector is in charge. */
bool owner_is_vendor(void);

Profd__Origin owner_get(void);
const char *owner_name(Profd__Origin origin);

/* Who profiles this process, or NULL. */
const char *owner_describe(void);

/* False, and told, if another outranks `origin`. */
bool owner_allows(Profd__Origin origin);

/* For an origin that is allowed: ends the job of a lesser owner. */
void owner_take(Profd__Origin origin);

/* Ends the job, waits for every export, and leaves the process without an owner. */
Profd__Fault owner_release(void);

/* Dump and profiling together draw a warning, whichever comes first. */
void owner_set_dump(bool on);
void owner_check_dump(void);
