#pragma once

#include "client/base/pool.h"

/* Prints the warning, or adds it to `collected` unless that is NULL. */
void simulator_warn(struct pool *collected, const char *format, ...) PRINTF_LIKE(2);
