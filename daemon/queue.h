/*
 * Who gets a directory and devices next. Jobs are served first come, first served, and all or none.
 * A waiting job holds nothing, so nothing deadlocks; what it waits for is kept from later jobs, so
 * it cannot starve.
 */
#pragma once

#include "daemon/job.h"

/* A device that is being given up is worth this much waiting, even to those who do not wait. */
#define QUEUE_DRAIN_PATIENCE_MS 2000

enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_DRAINING,
    OBSTACLE_HELD,
};

/* Grants the job, refuses it, or leaves it waiting. */
void queue_enter(struct job *job);

/* Grants what can now be granted and tells the rest their places. */
void queue_advance(void);

/* Refuses a job whose time to wait is over. */
void queue_give_up(struct job *job);

/* What keeps `job` from the devices. Unless nothing, `error` names the holder. */
enum obstacle queue_device_obstacle(const struct job *job, uint64_t devices, struct error *error);
