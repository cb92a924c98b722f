#include "common/ascend/chips.h"

#include "common/macros.h"

#include <stddef.h>

static const struct chip chips[] = {
    {1, "Ascend910A", CHIP_FAMILY_HWTS, 100000, 64, 128},
    {4, "Ascend310P", CHIP_FAMILY_HWTS, 38400, 64, 128},
    {5, "Ascend910B", CHIP_FAMILY_STARS, 50000, 64, 128},
    {7, "Ascend310B", CHIP_FAMILY_STARS, 48000, 64, 128},
    {15, "Ascend950", CHIP_FAMILY_V6, 1000000, 32, 128},
};

const struct chip *chip_find(uint32_t id)
{
    for (size_t i = 0; i < COUNT_OF(chips); i++) {
        if (chips[i].id == id)
            return &chips[i];
    }
    return NULL;
}
