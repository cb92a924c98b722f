/* The machine's devices, as found at start-up, by physical id. */
#pragma once

#include "hal/hal.h"
#include "proto/protocol.h"

#include <limits.h>

struct inventory {
    uint64_t present;
    struct hal_device devices[HAL_MAX_DEVICES];
    char sim_machine[PATH_MAX]; /* empty with the real driver */
    struct error problem;       /* why there are no devices, or why one is left out */
};

extern struct inventory inventory;

/* With no driver there are no devices; jobs that use none still run. */
void inventory_find_real(void);

/* Makes a machine of software devices in a file beside the socket. */
bool inventory_make_simulated(const char *socket_path, unsigned count, struct error *error);

/* Borrows from the inventory. */
void inventory_describe(uint32_t device, Profd__DeviceFacts *facts);
