/* What differs between chips. The collector, the parser and the software device all read it here.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The task scheduler, which decides the channels and the layout of their records. */
enum chip_family {
    CHIP_FAMILY_HWTS,
    CHIP_FAMILY_STARS,
    CHIP_FAMILY_V6,
};

/* The ids that code names, and the sets of chips that the tables' rows apply to. */
enum {
    CHIP_ID_910A = 1,
    CHIP_ID_310P = 4,
    CHIP_ID_910B = 5,
    CHIP_ID_310B = 7,
};

#define CHIP_BIT(id) (1U << (id))
#define CHIPS_910A CHIP_BIT(CHIP_ID_910A)
#define CHIPS_310P (CHIP_BIT(2) | CHIP_BIT(3) | CHIP_BIT(CHIP_ID_310P))
#define CHIPS_910B CHIP_BIT(CHIP_ID_910B)
#define CHIPS_310B (CHIP_BIT(CHIP_ID_310B) | CHIP_BIT(8) | CHIP_BIT(11))
#define CHIPS_HWTS (CHIPS_910A | CHIPS_310P)
#define CHIPS_STARS (CHIPS_910B | CHIPS_310B)
#define CHIPS_V6 (CHIP_BIT(15) | CHIP_BIT(16))

struct chip {
    uint32_t id; /* platform_version in info.json */
    const char *name;
    enum chip_family family;
    uint32_t default_counter_khz; /* for drivers too old to report it */
    uint32_t task_log_size;
    uint32_t task_pmu_size;
    uint32_t first_vector_core; /* in sampled PMU records; 0 if all cores are of one kind */
    bool split_cores;           /* cube and vector cores count a task's events apart */
    bool logs_flips;            /* wraps of the 16-bit task id are logged on both sides */
    bool tracks_ai_cpu;         /* AI CPU tasks are timed in ts_track, not in the task log */
};

/* NULL for an unknown chip. */
const struct chip *chip_find(uint32_t id);

/* The product name of a chip whose records we do not decode, or NULL if we know of none. */
const char *chip_unsupported_name(uint32_t id);
