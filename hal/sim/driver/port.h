/*
 * How the stand-in runtime reaches a device, through the stand-in driver. A real driver has queue
 * and resource calls for this, which no profiler touches. Devices go by the driver's ids, and an
 * int is an enum driver_result.
 */
#pragma once

#include "hal/sim/core/core.h"
#include "hal/sim/machine/chip.h"
#include "hal/sim/machine/task_report.h"

#include <stdbool.h>
#include <stddef.h>

struct simdrv_state {
    bool vanished;
    bool wants_block_reports;
    core_observer *logger; /* the simulator has one; its context is NULL */
};

#pragma GCC visibility push(default)
/* Unlike drvGetDevNum, this is not subject to injected faults. */
unsigned simdrv_device_count(void);
const struct sim_chip *simdrv_chip(void);
unsigned simdrv_physical_id(unsigned device);
/* For a profiler to share the machine; -1 if there is none. Closing a copy drops our claims. */
int simdrv_machine_descriptor(void);

/* The caller keeps opens and closes apart, and uses the other calls only in between. */
int simdrv_open(unsigned device);
void simdrv_close(unsigned device);

/* Stream ids come from one pool per device. The caller serialises these two. */
int simdrv_take_stream_id(unsigned device, uint16_t *id);
void simdrv_return_stream_id(unsigned device, uint16_t id);

struct simdrv_state simdrv_state(unsigned device);
/* Hands finished tasks to the device's channels; changes `reports`. */
void simdrv_publish(unsigned device, struct task_report *reports, size_t count);
/* How much device memory this process holds now. */
void simdrv_set_allocated(unsigned device, uint64_t bytes);
#pragma GCC visibility pop
