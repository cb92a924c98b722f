/* A list that owns its texts. */
#pragma once

#include "client/base/array.h"

#include <stdlib.h>

struct text_list ARRAY_OF(char *);

static inline void text_list_free(struct text_list *list)
{
    array_each (text, list)
        free(*text);
    array_free(list);
}
