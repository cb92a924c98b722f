/* For the kernel launcher: a saved launch, with its memory put on the current device. */
#pragma once

#include "client/base/array.h"
#include "client/probe/replay/saved_launch.h"
#include "common/error.h"

struct restored_allocation {
    struct saved_allocation was;
    void *address;
};

struct restored_launch {
    struct saved_launch_header header;
    char *name;
    char *arguments; /* with the new addresses */
    struct ARRAY_OF(struct restored_allocation) allocations;
};

/* It must be freed whatever the outcome. */
bool restored_launch_read(struct restored_launch *launch, const char *dump, struct error *error);
void restored_launch_free(struct restored_launch *launch);
