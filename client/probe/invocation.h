/* How the process was started: its command line, and what its environment asks of the profiler. */
#pragma once

#include "proto/protocol.h"

#define INVOCATION_MODE_VARIABLE "PROFILING_MODE"

enum invocation_mode {
    INVOCATION_OFF,
    INVOCATION_ON,
    INVOCATION_DYNAMIC,
    INVOCATION_UNKNOWN,
};

enum invocation_mode invocation_mode(void);

/* PROFILING_OPTIONS, or "" if that is missing or blank. */
const char *invocation_options(void);

/* Into a buffer of zeros. */
void invocation_read_command(char command[PROTOCOL_MAX_TEXT]);
