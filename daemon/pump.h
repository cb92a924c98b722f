/*
 * Moves bytes from rings and device channels to a job's msprof, without looking into them. When
 * msprof lags, rings are left to fill first, because their writers can wait or count; a channel
 * cannot wait, so it has the rest of the queue and then loses, counted.
 */
#pragma once

#include "daemon/process.h"

/* Between a capture's thread and the loop. */
struct pump_channels {
    uint32_t device;
    _Atomic size_t in_flight;
    _Atomic uint64_t dropped[DRIVER_MAX_CHANNELS];
    struct task **held_end; /* not NULL while chunks are held back */
    struct task *held;
};

void pump_job(struct job *job);

/* Once, on a later turn of the loop, however often it is asked. */
void pump_job_soon(struct job *job);

/* True if the process's rings are now empty. */
bool pump_process(struct process *process);

bool pump_has_room(const struct job *job, size_t size);

struct hal_sink pump_channel_sink(struct pump_channels *channels);

/* Channels give their first bytes before they are all armed, when nobody receives them yet. */
void pump_channel_hold(struct pump_channels *channels);
void pump_channel_release(struct pump_channels *channels);

/* Counts what the capture's thread had to drop against the processes that receive the device. */
void pump_channel_settle(struct pump_channels *channels);
