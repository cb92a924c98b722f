/* Aligned columns for people. Cells are made printable, since users wrote some of them. */
#pragma once

#include "client/base/array.h"
#include "client/cli/terminal.h"

struct table_cell {
    char *text;
    enum style style;
};

struct table {
    size_t columns;
    struct ARRAY_OF(struct table_cell) cells;
    /* A bit for each column; set them after table_begin. */
    unsigned numbers; /* aligned to the right */
    unsigned elastic; /* shortened as far as the table needs to fit TERMINAL_COLUMNS */
};

/* `headings` ends in NULL. */
void table_begin(struct table *table, const char *const *headings);

/* The next cell, row by row. */
void table_add(struct table *table, const char *format, ...) PRINTF_LIKE(2);

/* Of the cell that was added last. */
void table_style(struct table *table, enum style style);

/* Prints and frees. */
void table_end(struct table *table);
