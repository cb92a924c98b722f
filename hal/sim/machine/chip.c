#include "hal/sim/machine/chip.h"

#include "common/ascend/driver_abi.h"
#include "common/clock.h"
#include "common/macros.h"

#include <strings.h>

#define GIB (KIB * MIB)
#define BOOT_SPACING_NS (1000 * NS_PER_S)

enum {
    VERSION_CHIP_SHIFT = 8,
    CORTEX_A55 = 0x41d05,
    LITTLE_ENDIAN_CPU = 1,
};

static const struct sim_chip chips[] = {
    {"910B", "Ascend910B4", CHIP_ID_910B, 1650, 20, 40, 6, 32 * GIB, 96 * MIB, 2},
    {"910A", "Ascend910A", CHIP_ID_910A, 1000, 32, 0, 14, 32 * GIB, 32 * MIB, 4},
    {"310P", "Ascend310P3", CHIP_ID_310P, 1080, 8, 0, 7, 24 * GIB, 16 * MIB, 4},
    {"310B", "Ascend310B1", CHIP_ID_310B, 1250, 1, 1, 1, 12 * GIB, 4 * MIB, 1},
    {"950", "Ascend950", 15, 1650, 32, 64, 6, 128 * GIB, 128 * MIB, 4},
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

bool sim_chip_constant(const struct sim_chip *chip, int32_t module, int32_t info, int64_t *value)
{
    const struct {
        enum driver_module module;
        enum driver_info info;
        int64_t value;
    } constants[] = {
        {DRIVER_MODULE_SYSTEM, DRIVER_INFO_VERSION, chip->id << VERSION_CHIP_SHIFT},
        {DRIVER_MODULE_SYSTEM, DRIVER_INFO_DEVICE_COUNTER_KHZ,
         sim_chip_facts(chip)->default_counter_khz},
        {DRIVER_MODULE_AI_CPU, DRIVER_INFO_CORE_COUNT, chip->ai_cpus},
        {DRIVER_MODULE_AI_CPU, DRIVER_INFO_OCCUPANCY,
         ((1 << chip->ai_cpus) - 1) << SIM_FIRST_AI_CPU},
        {DRIVER_MODULE_AI_CPU, DRIVER_INFO_ID, SIM_FIRST_AI_CPU},
        {DRIVER_MODULE_CONTROL_CPU, DRIVER_INFO_CORE_COUNT, 1},
        {DRIVER_MODULE_CONTROL_CPU, DRIVER_INFO_ID, CORTEX_A55},
        {DRIVER_MODULE_CONTROL_CPU, DRIVER_INFO_ENDIAN, LITTLE_ENDIAN_CPU},
        {DRIVER_MODULE_AI_CORE, DRIVER_INFO_CORE_COUNT, chip->cube_cores},
        {DRIVER_MODULE_AI_CORE, DRIVER_INFO_RATED_MHZ, chip->core_mhz},
        {DRIVER_MODULE_AI_CORE, DRIVER_INFO_ID, 0},
        {DRIVER_MODULE_TS_CPU, DRIVER_INFO_CORE_COUNT, 0},
        {DRIVER_MODULE_VECTOR_CORE, DRIVER_INFO_CORE_COUNT, chip->vector_cores},
    };

    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        if ((int32_t)constants[i].module == module && (int32_t)constants[i].info == info) {
            *value = constants[i].value;
            return true;
        }
    }
    return false;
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
