/*
 * A device's lease and its channels. Processes say what they want in their device sets; the device
 * then makes one driver call at a time, off the loop, until it matches.
 */
#pragma once

#include "daemon/job.h"

bool device_init(struct error *error);

/* What `task_channels` means on this machine, for a job that starts now. */
bool device_channels_in_process(void);

/* Whether the device exists, the job may use it, and its settings suit the chip. */
bool device_check(uint32_t id, const struct job *job, struct error *error);

struct job *device_holder(uint32_t id);
const char *device_state_name(uint32_t id);

/* For a free device that passed device_check. */
void device_lease(uint32_t id, struct job *job);

/* To be called after a process's device sets change. */
void device_reconcile(uint32_t id);

/* Frees the job's devices that nothing uses any more. True if it still holds one. */
bool device_release_idle(const struct job *job);
