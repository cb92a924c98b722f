#include "common/ascend/chips.h"

#include "common/macros.h"

#include <stddef.h>

/* A chip with no product name of its own goes by its architecture's. */
static const struct chip chips[] = {
    {1, "Ascend910A", CHIP_FAMILY_HWTS, 100000, 64, 128, .logs_flips = true, .tracks_ai_cpu = true},
    {2, "V3_1_0", CHIP_FAMILY_HWTS, 38400, 64, 128, .logs_flips = false},
    {3, "V3_2_0", CHIP_FAMILY_HWTS, 38400, 64, 128, .logs_flips = true},
    {4, "Ascend310P", CHIP_FAMILY_HWTS, 38400, 64, 128, .logs_flips = true},
    {5, "Ascend910B", CHIP_FAMILY_STARS, 50000, 64, 128, 25, .split_cores = true,
     .logs_flips = true},
    {7, "Ascend310B", CHIP_FAMILY_STARS, 48000, 64, 128, 1, .logs_flips = true},
    {8, "V1_1_2", CHIP_FAMILY_STARS, 48000, 64, 128, 1, .logs_flips = true},
    {11, "V1_1_3", CHIP_FAMILY_STARS, 48000, 64, 128, 1, .logs_flips = false},
    {15, "Ascend950", CHIP_FAMILY_V6, 1000000, 32, 128, 36, .split_cores = true},
    {16, "V6_2_0", CHIP_FAMILY_V6, 1000000, 32, 128, 36, .split_cores = true},
};

const struct chip *chip_find(uint32_t id)
{
    for (size_t i = 0; i < COUNT_OF(chips); i++) {
        if (chips[i].id == id)
            return &chips[i];
    }
    return NULL;
}

const char *chip_unsupported_name(uint32_t id)
{
    static const char *const names[] = {[0] = "Ascend310", [9] = "V5_1_0 (nano)"};

    return id < COUNT_OF(names) ? names[id] : NULL;
}
