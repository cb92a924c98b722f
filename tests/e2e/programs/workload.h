#pragma once

#include <stdbool.h>

/* A program that is linked from workload.c may add steps. False for one that it does not know. */
__attribute__((weak)) bool workload_further_step(const char *step);
