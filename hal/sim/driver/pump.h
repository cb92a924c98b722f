/*
 * The channels that this process runs, and for each device the thread that fills their host rings
 * from the lanes of every process on the device. All of it is under one lock, which callers hold.
 */
#pragma once

#include "hal/sim/driver/channel.h"

#include <pthread.h>

struct pump {
    struct channel *channels[DRIVER_MAX_CHANNELS];
    unsigned channel_count;
    bool has_thread;
    uint64_t next_report[MACHINE_LANES];
};

extern struct pumps {
    pthread_mutex_t lock;
    pthread_cond_t changed; /* a channel was announced, read or removed */
    struct pump devices[DRIVER_MAX_DEVICES];
} pumps;

/* The channel sees only tasks that end from now on. False if no thread could be started. */
bool pump_add(unsigned device, struct channel *channel);
void pump_remove(unsigned device, const struct channel *channel);

/* Brings everything that the device has finished into the rings, whole records only. */
void pump_catch_up(unsigned device);
/* The same for a channel that is about to stop, which gets a last sample and nothing after. */
void pump_finish(unsigned device, struct channel *channel);
