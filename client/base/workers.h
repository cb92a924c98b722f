/* Independent jobs on as many threads as the process may use. */
#pragma once

#include <stddef.h>

size_t workers_available(void);

/* Calls run(context, 0) to run(context, count - 1), starting them in that order, and waits for all.
 */
void workers_run(size_t count, void (*run)(void *context, size_t index), void *context);
