/* Follows the lists that aclrtKernelArgs* build, whose handles do not show what they hold. */
#pragma once

#include "client/probe/replay/saved_launch.h"

#include <stdbool.h>
#include <stddef.h>

/* The caller frees both. */
struct flat_arguments {
    char *bytes;
    size_t size;
    struct inner_pointer *pointers;
    size_t pointer_count;
};

/* The list as the kernel gets it. False if it has not been followed, or memory runs out. */
bool argument_lists_flatten(const void *handle, struct flat_arguments *flat);
