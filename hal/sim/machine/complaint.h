/* How the stand-in libraries tell the user why a call failed, which its result cannot. */
#pragma once

#include "common/macros.h"

/* Prints a line on stderr, with what is not printable escaped. */
void sim_complain(const char *format, ...) PRINTF_LIKE(1);
