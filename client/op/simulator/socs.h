/* The chips that have a simulator. */
#pragma once

#include "common/error.h"

#include <stdint.h>

enum simulated_family {
    SIMULATED_A2, /* and A3 */
    SIMULATED_310P,
    SIMULATED_OTHER,
    SIMULATED_950,
};

struct simulated_soc {
    const char *name;
    enum simulated_family family;
    uint32_t megahertz;
    const char *folder; /* under tools/simulator, shared by the family, where `name` has none */
};

/* `name` may also be a family's folder. The error lists the known names. */
bool simulated_soc_find(const char *name, struct simulated_soc *soc, struct error *error);
