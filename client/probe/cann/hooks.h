/* Takes the records that CANN's components report to libprofapi. */
#pragma once

/* The library's own function of that name, past ours. NULL if it is not loaded or has none. */
void *hooks_find_original(const char *name);

/* Once libprofapi is loaded; further calls do nothing. */
void hooks_install(void);
