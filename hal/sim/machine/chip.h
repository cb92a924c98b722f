/* The cards that the software device can pose as. All devices of a machine are of one kind. */
#pragma once

#include "common/ascend/chips.h"

#define SIM_CHIP_CHOICES "expected 910B, 910A, 310P, 310B or 950"

enum {
    SIM_MAX_CORES = 64, /* of one kind */
    SIM_FIRST_AI_CPU = 2,
};

struct sim_chip {
    const char *name;
    const char *soc;
    uint32_t id;
    unsigned core_mhz;
    unsigned cube_cores;
    unsigned vector_cores;
    unsigned ai_cpus;
    uint64_t memory_bytes;
    uint64_t cache_bytes;
    unsigned llc_units;
};

const struct sim_chip *sim_chip_default(void);
/* These give NULL for a chip that it cannot pose as. */
const struct sim_chip *sim_chip_named(const char *name);
const struct sim_chip *sim_chip_with_id(uint32_t id);

/* What the collector and the parser know of the same chip. */
static inline const struct chip *sim_chip_facts(const struct sim_chip *chip)
{
    return chip_find(chip->id);
}

/* What halGetDeviceInfo says of it. False for what is unknown or changes with time. */
bool sim_chip_constant(const struct sim_chip *chip, int32_t module, int32_t info, int64_t *value);

/* A device's two clocks at a moment of the host's CLOCK_MONOTONIC_RAW. */
uint64_t sim_device_ns(unsigned physical, uint64_t host_raw_ns);
uint64_t sim_device_ticks(const struct sim_chip *chip, unsigned physical, uint64_t host_raw_ns);
