/* Aligned columns for people. Cells are made printable, since users wrote some of them. */
#pragma once

#include "client/parse/array.h"

struct table {
    size_t columns;
    struct ARRAY_OF(char *) cells;
};

/* `headings` ends in NULL. */
void table_begin(struct table *table, const char *const *headings);

/* The next cell, row by row. */
void table_add(struct table *table, const char *format, ...) PRINTF_LIKE(2);

/* Prints and frees. */
void table_end(struct table *table);
