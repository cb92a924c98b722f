/* Takes the records that CANN's components report to libprofapi. */
#pragma once

#include <stdbool.h>

/*
 * A hook takes records away from the vendor's collector. Each library that holds this code says
 * here whether it leaves them alone while it has no use for them.
 */
extern const bool hooks_yield_when_idle;

/* Once libprofapi is loaded, and again whenever a tap comes or goes. */
void hooks_install(void);
