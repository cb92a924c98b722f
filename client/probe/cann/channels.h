/*
 * The channels that run in this process: a job's, when task_channels is "process", or a tap's.
 * Driver calls run on a thread of their own, so that one that hangs does not take the application
 * with it.
 */
#pragma once

#include "hal/hal.h"
#include "proto/protocol.h"

/*
 * With no grant, it starts those that time tasks on a known chip. Both calls tell profd, sooner or
 * later, when the process has no channels on the device any more.
 */
bool channels_start(struct hal_sink sink, const struct hal_device *device,
                    const Profd__DeviceGranted *grant, struct error *error);
bool channels_stop(const struct hal_device *device, struct error *error);

/* Of a device whose channels run: returns when all that it has recorded is delivered. */
void channels_flush(const struct hal_device *device);

/* Returns once no driver call is left, however long that takes. */
void channels_await_idle(void);

/* In a forked child. */
void channels_forget(void);
