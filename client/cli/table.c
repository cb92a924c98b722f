#include "client/cli/table.h"

#include "common/xalloc.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    COLUMN_GAP = 2,
    NARROWEST_COLUMN = 8,
};

void table_begin(struct table *table, const char *const *headings)
{
    *table = (struct table){0};
    for (; headings[table->columns]; table->columns++) {
        table_add(table, "%s", headings[table->columns]);
        table_style(table, STYLE_STRONG);
    }
}

void table_add(struct table *table, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    *array_push(&table->cells) =
        (struct table_cell){terminal_printable(*text ? text : "-"), STYLE_PLAIN};
    free(text);
}

void table_style(struct table *table, enum style style)
{
    table->cells.items[table->cells.count - 1].style = style;
}

/* Takes from the widest elastic column, one at a time. */
static void fit(const struct table *table, size_t *widths)
{
    size_t total = COLUMN_GAP * (table->columns - 1);

    for (size_t i = 0; i < table->columns; i++)
        total += widths[i];
    for (; total > TERMINAL_COLUMNS; total--) {
        size_t *widest = NULL;

        for (size_t i = 0; i < table->columns; i++)
            if (table->elastic >> i & 1 && widths[i] > (widest ? *widest : NARROWEST_COLUMN))
                widest = &widths[i];
        if (!widest)
            return;
        --*widest;
    }
}

static void print_cell(const struct table *table, struct table_cell *cell, size_t column,
                       size_t width)
{
    bool is_last = column + 1 == table->columns, on_right = table->numbers >> column & 1;

    terminal_shorten(cell->text, width);

    int padding = (int)(width - terminal_width(cell->text));

    printf("%*s", on_right ? padding : 0, "");
    terminal_print(cell->style, "%s", cell->text);
    if (is_last)
        putchar('\n');
    else
        printf("%*s", (on_right ? 0 : padding) + COLUMN_GAP, "");
}

void table_end(struct table *table)
{
    size_t *widths = xcalloc(table->columns, sizeof(*widths));

    for (size_t i = 0; i < table->cells.count; i++) {
        size_t width = terminal_width(table->cells.items[i].text);

        widths[i % table->columns] = MAX_OF(widths[i % table->columns], width);
    }
    fit(table, widths);
    for (size_t i = 0; i < table->cells.count; i++) {
        print_cell(table, &table->cells.items[i], i % table->columns, widths[i % table->columns]);
        free(table->cells.items[i].text);
    }
    free(widths);
    array_free(&table->cells);
}
