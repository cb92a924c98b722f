/* Takes the records that CANN's components report to libprofapi. */
#pragma once

/* Once libprofapi is loaded; further calls do nothing. */
void hooks_install(void);
