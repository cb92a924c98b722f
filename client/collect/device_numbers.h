/* Turns this process's device numbers into physical ids, since a container renumbers its cards. */
#pragma once

#include "common/ascend/driver_abi.h"
#include "common/error.h"

#include <stdint.h>

/* Loads the software device's driver if `sim_machine` is not NULL, else the real one. */
bool device_numbers_load_driver(const char *sim_machine, struct error *error);

struct device_numbers {
    uint64_t physical;
    uint8_t own[DRIVER_MAX_DEVICES]; /* by physical id */
};

/* This process's numbers of all the devices that it sees. */
bool device_numbers_list(const char *sim_machine, uint64_t *present, struct error *error);

/*
 * Every device in `named` must exist. `visible` is ASCEND_RT_VISIBLE_DEVICES or NULL; as in CANN,
 * it counts up to its first entry that is not a device, and shows none unless it ascends.
 */
bool device_numbers_resolve(uint64_t named, const char *visible, const char *sim_machine,
                            struct device_numbers *numbers, struct error *error);
