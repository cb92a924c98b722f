#include "daemon/inventory.h"

#include "common/install_path.h"
#include "common/variables.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct inventory inventory;

static void find_devices(const char *driver)
{
    uint32_t indexes[HAL_MAX_DEVICES];
    uint32_t count;

    if (!hal_load(driver, &inventory.problem))
        return;
    inventory.problem = (struct error){0};
    if (!hal_list(indexes, &count, &inventory.problem))
        return;
    if (count == 0)
        error_format(&inventory.problem, ERROR_NOT_FOUND, "The driver shows no devices.");
    for (uint32_t i = 0; i < count; i++) {
        struct hal_device device;

        if (hal_describe(indexes[i], &device, &inventory.problem)) {
            inventory.devices[device.physical] = device;
            inventory.present |= device_bit(device.physical);
        }
    }
}

void inventory_find_real(void)
{
    find_devices(NULL);
}

bool inventory_make_simulated(const char *socket_path, unsigned count, struct error *error)
{
    char driver[PATH_MAX];
    char number[sizeof("4294967295")];

    if (!install_path(INSTALL_SIM_DRIVER, driver, error))
        return false;
    snprintf(inventory.sim_machine, sizeof(inventory.sim_machine), "%s" SIM_MACHINE_SUFFIX,
             socket_path);
    if (unlink(inventory.sim_machine) < 0 && errno != ENOENT)
        return error_errno(error, "Cannot replace %s", inventory.sim_machine);
    snprintf(number, sizeof(number), "%u", count);
    setenv(VARIABLE_SIM_MACHINE, inventory.sim_machine, true);
    setenv(VARIABLE_SIM_DEVICES, number, true);
    unsetenv(VARIABLE_SIM_VISIBLE);
    find_devices(driver);
    *error = inventory.problem;
    return inventory.present != 0;
}

void inventory_describe(uint32_t device, Profd__DeviceFacts *facts)
{
    struct hal_device *known = &inventory.devices[device];

    profd__device_facts__init(facts);
    facts->chip = known->chip;
    facts->soc = known->soc;
    facts->simulated = known->simulated;
    facts->driver_version = known->driver_version;
    facts->counter_khz = known->counter_khz;
    facts->core_mhz = known->core_mhz;
    facts->cube_cores = known->cube_cores;
    facts->vector_cores = known->vector_cores;
    facts->ai_cpus = known->ai_cpus;
    facts->first_ai_cpu = known->first_ai_cpu;
    facts->ai_cpu_bitmap = known->ai_cpu_bitmap;
    facts->control_cpus = known->control_cpus;
    facts->ts_cpus = known->ts_cpus;
}
