#include "client/cli/table.h"

#include "common/text.h"
#include "common/xalloc.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    COLUMN_GAP = 2
};

void table_begin(struct table *table, const char *const *headings)
{
    *table = (struct table){0};
    for (; headings[table->columns]; table->columns++)
        table_add(table, "%s", headings[table->columns]);
}

void table_add(struct table *table, const char *format, ...)
{
    char text[PATH_MAX];
    char printable[PATH_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    text_printable(printable, sizeof(printable), text);
    *array_push(&table->cells) = xstrdup(*printable ? printable : "-");
}

void table_end(struct table *table)
{
    size_t *widths = xcalloc(table->columns, sizeof(*widths));

    for (size_t i = 0; i < table->cells.count; i++)
        widths[i % table->columns] =
            MAX_OF(widths[i % table->columns], strlen(table->cells.items[i]));
    for (size_t i = 0; i < table->cells.count; i++) {
        if ((i + 1) % table->columns == 0)
            puts(table->cells.items[i]);
        else
            printf("%-*s", (int)widths[i % table->columns] + COLUMN_GAP, table->cells.items[i]);
        free(table->cells.items[i]);
    }
    free(widths);
    array_free(&table->cells);
}
