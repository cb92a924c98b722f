/*
 * The thread that plays a device for this process. It gives each task a start and an end on the
 * device's timeline, runs it once the wall clock has reached its start, and retires it once the
 * wall clock has passed its end. With no task it sleeps.
 */
#pragma once

#include "hal/sim/runtime/runtime.h"

/* NULL when memory or threads are short. Neither of these is called under the lock. */
struct scheduler *scheduler_start(struct device *device);
/* The device has no streams left. */
void scheduler_stop(struct scheduler *scheduler);

/* A task is about to be queued on an idle stream. Under the lock. */
void scheduler_wake(struct scheduler *scheduler);
