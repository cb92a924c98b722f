/* Which launches are measured, in the manual's order of filters, and why none was. */
#pragma once

#include "client/base/array.h"
#include "client/base/map.h"

struct seen_kernel {
    char *name;
    uint64_t launches;
};

/* The caller fills the first group and zeroes the rest. */
struct selection {
    uint32_t skip;
    const char *names; /* joined by |; NULL for all */
    uint32_t count;

    struct ARRAY_OF(struct seen_kernel) seen;
    struct map seen_by_hash;
    uint64_t skipped;
    uint64_t outside_ranges;
    uint64_t otherwise_named;
};

/* Of one process on one device. */
struct selection_counts {
    uint64_t launches;
    uint32_t chosen;
};

bool selection_choose(struct selection *selection, struct selection_counts *counts,
                      const char *name, bool in_range);

/* Prints the error for a run in which nothing was chosen, with the kernels that were seen. */
void selection_explain(const struct selection *selection);

void selection_free(struct selection *selection);
