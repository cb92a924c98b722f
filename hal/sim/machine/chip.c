#include "hal/sim/machine/chip.h"

#include "common/clock.h"
#include "common/macros.h"

#include <strings.h>

#define BOOT_SPACING_NS (1000 * NS_PER_S)

static const struct sim_chip chips[] = {
    {"910B", "Ascend910B4", 5, 1650, 20, 40, 6, 32, 96, 2},
    {"910A", "Ascend910A", 1, 1000, 32, 0, 14, 32, 32, 4},
    {"310P", "Ascend310P3", 4, 1080, 8, 0, 7, 24, 16, 4},
    {"310B", "Ascend310B1", 7, 1250, 1, 1, 1, 12, 4, 1},
    {"950", "Ascend950", 15, 1650, 32, 64, 6, 128, 128, 4},
};

const struct sim_chip *sim_chip_default(void)
{
    return &chips[0];
}

const struct sim_chip *sim_chip_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(chips); i++) {
        if (strcasecmp(chips[i].name, name) == 0)
            return &chips[i];
    }
    return NULL;
}

const struct sim_chip *sim_chip_with_id(uint32_t id)
{
    for (size_t i = 0; i < COUNT_OF(chips); i++) {
        if (chips[i].id == id)
            return &chips[i];
    }
    return NULL;
}

/* Each device booted at a time of its own, so a clock anchor of the wrong device shows. */
uint64_t sim_device_ns(unsigned physical, uint64_t host_raw_ns)
{
    return host_raw_ns + (physical + UINT64_C(1)) * BOOT_SPACING_NS;
}

uint64_t sim_device_ticks(const struct sim_chip *chip, unsigned physical, uint64_t host_raw_ns)
{
    uint64_t ns = sim_device_ns(physical, host_raw_ns);
    uint64_t khz = sim_chip_facts(chip)->default_counter_khz;

    return ns / NS_PER_MS * khz + ns % NS_PER_MS * khz / NS_PER_MS;
}
