#pragma once

#include <stdbool.h>

/* A program that is linked from workload.c may add steps. False for one that it does not know. */
__attribute__((weak)) bool workload_further_step(const char *step);

/* The stream of the main thread's launches on the current device, which is made if need be. */
void *workload_stream(void);
