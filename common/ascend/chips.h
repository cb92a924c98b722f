/* What differs between chips. The collector, the parser and the software device all read it here.
 */
#pragma once

#include <stdint.h>

/* The task scheduler, which decides the channels and the layout of their records. */
enum chip_family {
    CHIP_FAMILY_HWTS,
    CHIP_FAMILY_STARS,
    CHIP_FAMILY_V6,
};

struct chip {
    uint32_t id; /* platform_version in info.json */
    const char *name;
    enum chip_family family;
    uint32_t default_counter_khz; /* for drivers too old to report it */
    uint32_t task_log_size;
    uint32_t task_pmu_size;
};

/* NULL for an unknown chip. */
const struct chip *chip_find(uint32_t id);
