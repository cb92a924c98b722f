/* The chosen launches' directories: device<N>/<kernel>/<i>/dump while collecting, then flattened.
 */
#pragma once

#include "client/base/array.h"
#include "common/error.h"

struct dump {
    char *directory; /* the kernel directory */
    char *path;      /* its dump/ */
    char *name;
    uint32_t device;
    uint32_t blocks;
    bool is_taken; /* by a launch of this run of the application */
    bool is_measured;
};

struct dumps {
    const char *root;
    struct ARRAY_OF(struct dump) list;
};

struct dump *dumps_add(struct dumps *dumps, uint32_t device, const char *name, uint32_t blocks,
                       struct error *error);

/* For a later run of the application: the next dump of such a launch, or NULL. */
struct dump *dumps_take_again(struct dumps *dumps, uint32_t device, const char *name,
                              uint32_t blocks);

bool dump_write(const struct dump *dump, const char *file, bool append, const void *data,
                size_t size, struct error *error);

/* Removes the dumps that hold no measurement, and moves the rest to the vendor's places. */
bool dumps_flatten(struct dumps *dumps, struct error *error);

void dumps_free(struct dumps *dumps);
