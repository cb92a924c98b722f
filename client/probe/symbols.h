/*
 * Functions of CANN's libraries, never the probe's own of the same name. Python loads CANN with
 * RTLD_LOCAL, where RTLD_NEXT does not look, so they are asked for by library. None is loaded for
 * this, and none is unloaded afterwards. NULL if there is no such function.
 */
#pragma once

void *symbols_find_in(const char *library, const char *name);
void *symbols_find_profapi(const char *name);

/* Of AscendCL or the runtime. */
void *symbols_find_runtime(const char *name);
