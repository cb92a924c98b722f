/* The card that the software device poses as. */
#pragma once

#include <stdint.h>

#define SIM_CHIP_NAME "910B4"
#define SIM_SOC_NAME "Ascend" SIM_CHIP_NAME
#define SIM_MEMORY_BYTES (32ULL << 30)

enum {
    SIM_CHIP_ID = 5,
    SIM_CORE_MHZ = 1650,
    SIM_CUBE_CORES = 20,
    SIM_VECTOR_CORES = 40,
    SIM_AI_CPU_CORES = 6,
    SIM_FIRST_AI_CPU = 2,
    SIM_TICK_NS = 20,
};

/* Each device booted at a time of its own, so a clock anchor of the wrong device shows. */
static inline uint64_t sim_device_ns(unsigned physical, uint64_t host_raw_ns)
{
    const uint64_t boot_spacing_ns = 1000ULL * 1000 * 1000 * 1000;
    return host_raw_ns + (physical + 1ULL) * boot_spacing_ns;
}

static inline uint64_t sim_device_ticks(unsigned physical, uint64_t host_raw_ns)
{
    return sim_device_ns(physical, host_raw_ns) / SIM_TICK_NS;
}
