/*
 * On A2 and A3 the vendor's tool runs an empty kernel once the L2 channel has started, and its
 * dumps hold a record only for the kernel after that. We do the same where CANN has that kernel's
 * object.
 */
#pragma once

#include <stdbool.h>

/* Whether it has run. */
bool primer_run(void *stream);
