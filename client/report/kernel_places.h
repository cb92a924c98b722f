/* Where the results and dumps of `msprof op` lie under a directory. */
#pragma once

#include "client/base/array.h"

#include <stdbool.h>

struct kernel_place {
    char *directory; /* may hold visualize_data.bin and simulator/ */
    char *dump;
    size_t earlier_launches; /* of the same kernel on its device */
    bool has_board_dump;
    bool has_simulator_logs;
    bool has_simulator_results; /* in simulator/ */
    bool file_is_simulators;    /* its visualize_data.bin was copied out of a simulator/ */
};

struct kernel_places ARRAY_OF(struct kernel_place);

/* In order of device, kernel and launch. `root` is a real path, and may be a kernel's dump/ too. */
struct kernel_places kernel_places_find(const char *root);
void kernel_places_free(struct kernel_places *places);
