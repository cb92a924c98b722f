#pragma once

#include <stdlib.h>
#include <string.h>

/* The function's own name inside a mangled `_Z<length><name>...`; any other name is kept whole. */
static inline const char *kernel_name_plain(const char *name, size_t *length)
{
    char *rest = NULL;
    bool mangled = strncmp(name, "_Z", 2) == 0 && name[2] >= '1' && name[2] <= '9';

    *length = mangled ? strtoul(name + 2, &rest, 10) : 0;
    if (mangled && *length <= strlen(rest))
        return rest;
    *length = strlen(name);
    return name;
}
