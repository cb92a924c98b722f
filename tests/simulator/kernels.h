#pragma once

#include <stdint.h>

/* One number of each kind that a launch can bring to its kernel. */
struct counted_arguments {
    uint64_t *in_memory;
    const uint64_t *among_arguments;
    uint64_t by_value;
};
