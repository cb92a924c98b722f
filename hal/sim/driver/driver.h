/* This process's view of its machine, which is opened on first use. */
#pragma once

#include "hal/sim/machine/machine.h"

struct driver {
    struct machine machine;
    unsigned device_count; /* 0 if the machine could not be opened */
    unsigned physical[DRIVER_MAX_DEVICES];
    uint64_t process; /* marks this process's task reports */
};

const struct driver *driver_get(void);
const struct sim_chip *driver_chip(void);
/* What the collector and the parser know of that chip. */
const struct chip *driver_facts(void);
uint64_t driver_ticks(unsigned physical, uint64_t host_raw_ns);

struct driver_use {
    bool is_open_here;
    uint64_t own_bytes;    /* allocated by this process */
    uint64_t device_bytes; /* by all */
};

struct driver_use driver_use_of(unsigned physical);

/*
 * Begins a driver call: checks the device and plays the faults set for the call, so it may block
 * until they are cleared. Returns DRIVER_OK if the call should go ahead, else its result.
 */
int driver_enter(unsigned device, enum fault_call call);
/* The same for a call that still works on a vanished device; `faults` gets the device's. */
int driver_enter_host_side(unsigned device, enum fault_call call, struct faults *faults);
