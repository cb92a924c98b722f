/*
 * Range replay. The runtime captures a thread's launches instead of running them, and the capture
 * is then replayed as one. Whatever needs their results, or another stream, closes it early.
 */
#pragma once

#include "client/probe/replay/ticket.h"

bool range_is_open(void);

/* Whether the calling thread has a capture that a launch on this stream would join. */
bool range_takes(const struct device *device, void *stream);

/* With the device's lock: captures the launch and takes over its ticket. False if it cannot. */
bool range_add(struct device *device, const struct launch *launch, struct ticket *ticket,
               int32_t *status);

/* Without the lock: runs and measures the calling thread's capture, if it has one. */
void range_close(void);

/* The same for a wait, which gets the failure of any capture since the last. */
int32_t range_settle(void);
