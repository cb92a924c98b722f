/* Trees of <search.h> whose items begin with the handle or address that they are found by. */
#pragma once

#include <search.h>
#include <stdint.h>
#include <string.h>

static inline int handles_compare(const void *left, const void *right)
{
    uintptr_t a, b;

    memcpy(&a, left, sizeof(a));
    memcpy(&b, right, sizeof(b));
    return (a > b) - (a < b);
}

/* The item, or NULL. */
static inline void *handles_find(void *const *tree, const void *handle)
{
    void **found = tfind(&handle, tree, handles_compare);

    return found ? *found : NULL;
}
