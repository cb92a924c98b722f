/*
 * Devices for a process that reads their channels itself, as a job of its own in profd. The job
 * begins with the first device. Where no profd runs, every device may be taken.
 */
#pragma once

#include "hal/hal.h"
#include "proto/protocol.h"

/* Called under the devices' lock when profd ends the job. It must stop every channel. */
typedef void lease_revoked(const struct error *why);

/* Under the devices' lock. `grant` gets a reply to be freed, or NULL if there is no profd. */
bool lease_take(const struct hal_device *device, lease_revoked *revoked, Profd__Reply **grant,
                struct error *error);

/* Without the devices' lock, once the channels have stopped. */
void lease_end(void);

/* In a forked child. */
void lease_forget(void);
