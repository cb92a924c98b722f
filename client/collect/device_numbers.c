#include "client/collect/device_numbers.h"

#include "common/install_path.h"
#include "common/variables.h"
#include "hal/hal.h"
#include "proto/protocol.h"

#include <ctype.h>
#include <stdlib.h>

bool device_numbers_load_driver(const char *sim_machine, struct error *error)
{
    char driver[PATH_MAX];

    if (!sim_machine)
        return hal_load(NULL, error);
    setenv(VARIABLE_SIM_MACHINE, sim_machine, true);
    return install_path(INSTALL_SIM_DRIVER, driver, error) && hal_load(driver, error);
}

bool device_numbers_list(const char *sim_machine, uint64_t *present, struct error *error)
{
    uint32_t indexes[HAL_MAX_DEVICES];
    uint32_t count;

    *present = 0;
    if (!device_numbers_load_driver(sim_machine, error) || !hal_list(indexes, &count, error))
        return false;
    for (uint32_t i = 0; i < count; i++)
        *present |= indexes[i] < HAL_MAX_DEVICES ? device_bit(indexes[i]) : 0;
    return true;
}

static uint64_t read_visible(const char *list, uint64_t present)
{
    uint64_t devices = 0;

    for (char *end; list && isdigit((unsigned char)*list); list = *end == ',' ? end + 1 : NULL) {
        unsigned long index = strtoul(list, &end, 10);

        if (index >= HAL_MAX_DEVICES || !(present & device_bit((uint32_t)index)))
            break;
        if (devices >> index)
            return 0;
        devices |= device_bit((uint32_t)index);
        if (devices == present)
            break;
    }
    return devices;
}

bool device_numbers_resolve(uint64_t named, const char *visible, const char *sim_machine,
                            struct device_numbers *numbers, struct error *error)
{
    uint64_t present;

    numbers->physical = 0;
    if (!named && !visible)
        return true;
    /* Without a driver the variable means nothing, and the application may need no NPU. */
    if (!device_numbers_list(sim_machine, &present, error))
        return !named ||
               error_set(error, error->code, "%s Name no devices, or add --sim for software ones.",
                         error->text);
    uint64_t missing = named & ~present;
    if (missing)
        return error_set(error, ERROR_INVALID,
                         "There is no device %u here; the driver shows %d. Name one of those.",
                         device_take(&missing), __builtin_popcountll(present));
    for (uint64_t rest = named | read_visible(visible, present); rest;) {
        struct hal_device device;

        if (!hal_describe(device_take(&rest), &device, error))
            return false;
        numbers->physical |= device_bit(device.physical);
        numbers->own[device.physical] = (uint8_t)device.index;
    }
    return true;
}
