#include "client/op/simulator/saved_table.h"

#include "client/base/folders.h"
#include "common/io.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <fcntl.h>
#include <stdlib.h>

#define MAX_TABLE_BYTES (1024 * MIB)
#define CALLS_HEADING "call_count"

enum {
    MAX_FIELDS = 32
};

struct record {
    size_t count;
    const char *fields[MAX_FIELDS];
};

/* Unquotes and terminates the field where it lies. Gives the character that ended it. */
static char take_field(char **text)
{
    char *from = *text, *to = from, *first = from;
    bool quoted = false;

    from += strspn(from, " ");
    for (; *from && (quoted || (*from != ',' && *from != '\n')); from++) {
        if (*from != '"' || (quoted && from[1] == '"' && from++))
            *to++ = *from;
        else
            quoted = !quoted;
    }

    char ending = *from;

    while (to > first && (to[-1] == '\r' || to[-1] == ' '))
        to--;
    *to = '\0';
    *text = from + (ending != '\0');
    return ending;
}

static void take_record(char **text, struct record *record)
{
    record->count = 0;
    do {
        if (record->count < MAX_FIELDS)
            record->fields[record->count++] = *text;
    } while (take_field(text) == ',');
}

static bool sum_calls(struct saved_core *core, const char *path, char *text, struct error *error)
{
    struct record record;
    size_t column = 0, row = 0;
    uint64_t calls;

    text += text_bom_length(text);
    take_record(&text, &record);
    while (column < record.count && !text_equal(record.fields[column], CALLS_HEADING))
        column++;

    bool has_column = column < record.count;

    while (*text) {
        take_record(&text, &record);
        if (record.count == 1 && !*record.fields[0])
            continue;
        row++;
        if (!has_column || column >= record.count || !text_to_u64(record.fields[column], &calls))
            return error_set(error, ERROR_INVALID,
                             "Row %zu of %s lacks a number for " CALLS_HEADING ".", row, path);
        core->executed += calls;
    }
    return true;
}

bool saved_table_read(struct saved_core *core, const char *directory, struct error *error)
{
    char *name = folder_first_match(directory, "[!.]*" SIMULATOR_INSTRUCTION_TABLE "*.csv");

    if (!name)
        return error_set(error, ERROR_NOT_FOUND, "%s has no _" SIMULATOR_INSTRUCTION_TABLE ".csv.",
                         directory);

    char *path = xasprintf("%s/%s", directory, name);
    char *text = io_read_file(AT_FDCWD, path, MAX_TABLE_BYTES, NULL, error);
    bool read = text && sum_calls(core, path, text, error);

    free(text);
    free(path);
    free(name);
    return read;
}
