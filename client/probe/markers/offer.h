/* How a tool puts its functions into the tables of an application's mstx header. */
#pragma once

#define MSTX_NO_IMPL
#include "mstx/ms_tools_ext.h"

#include <stddef.h>

struct mstx_offer {
    mstxFuncModule module;
    unsigned slot;
    void *function;
};

/* Slots that are left alone do nothing. Older headers have fewer. */
static inline int mstx_offer(mstxGetModuleFuncTableFunc get_table, const struct mstx_offer *offers,
                             size_t count)
{
    for (size_t i = 0; get_table && i < count; i++) {
        mstxFuncTable table = NULL;
        unsigned size = 0;

        if (get_table(offers[i].module, &table, &size) == MSTX_SUCCESS && table &&
            offers[i].slot < size && table[offers[i].slot])
            *table[offers[i].slot] = offers[i].function;
    }
    return get_table ? MSTX_SUCCESS : MSTX_FAIL;
}
