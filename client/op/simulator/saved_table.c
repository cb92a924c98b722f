#include "client/op/simulator/saved_table.h"

#include "client/base/sort.h"
#include "common/io.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>

#define MAX_TABLE_BYTES (1024 * MIB)

enum column {
    COLUMN_INSTRUCTION,
    COLUMN_CODE,
    COLUMN_ADDRESS,
    COLUMN_PIPE,
    COLUMN_DETAIL,
    COLUMN_CALLS,
    COLUMN_CYCLES,
    COLUMN_RUNNING,
    COLUMN_COUNT,
    MAX_FIELDS = 32,
};

static const char *const headings[COLUMN_COUNT] = {
    "instr", "code", "addr", "pipe", "detail", "call_count", "cycles", "running_time(us)"};

struct record {
    size_t count;
    const char *fields[MAX_FIELDS];
};

DEFINE_SORT(sort_rows, struct saved_row, a->cycles > b->cycles)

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

static bool read_count(const char *text, uint64_t *value)
{
    char *end;

    *value = strtoull(text, &end, text_starts_with(text, "0x") ? 16 : 10);
    return end > text && !*end && *text != '-';
}

static bool read_row(struct saved_row *row, struct pool *strings, const struct record *header,
                     const struct record *record)
{
    const char *cells[COLUMN_COUNT];
    char *end;

    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        cells[column] = "";
        for (size_t i = 0; i < header->count && i < record->count; i++)
            if (text_equal(header->fields[i], headings[column]))
                cells[column] = record->fields[i];
    }
    *row = (struct saved_row){
        .name =
            pool_add_cstr(strings, cells[*cells[COLUMN_CODE] ? COLUMN_CODE : COLUMN_INSTRUCTION]),
        .pipe = pool_add_cstr(strings, cells[COLUMN_PIPE]),
        .detail = pool_add_cstr(strings, cells[COLUMN_DETAIL]),
        .running_us = strtod(cells[COLUMN_RUNNING], &end),
    };
    return end > cells[COLUMN_RUNNING] && isfinite(row->running_us) &&
           (!*cells[COLUMN_ADDRESS] || read_count(cells[COLUMN_ADDRESS], &row->address)) &&
           read_count(cells[COLUMN_CALLS], &row->calls) &&
           read_count(cells[COLUMN_CYCLES], &row->cycles);
}

static bool read_rows(struct saved_rows *rows, struct pool *strings, const char *path, char *text,
                      struct error *error)
{
    struct record header, record;

    text += text_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    take_record(&text, &header);
    while (*text) {
        take_record(&text, &record);
        if ((record.count > 1 || *record.fields[0]) &&
            !read_row(array_push(rows), strings, &header, &record))
            return error_set(error, ERROR_INVALID,
                             "Row %zu of %s lacks a number for addr, call_count, cycles or "
                             "running_time(us).",
                             rows->count, path);
    }
    sort_rows(rows->items, rows->count);
    return true;
}

static char *find_table(const char *directory, const char *table)
{
    DIR *listing = opendir(directory);
    char *path = NULL;

    for (struct dirent *entry; listing && !path && (entry = readdir(listing));)
        if (entry->d_name[0] != '.' && strstr(entry->d_name, table) &&
            text_ends_with(entry->d_name, ".csv"))
            path = xasprintf("%s/%s", directory, entry->d_name);
    if (listing)
        closedir(listing);
    return path;
}

bool saved_table_read(struct saved_rows *rows, struct pool *strings, const char *directory,
                      const char *table, struct error *error)
{
    char *path = find_table(directory, table);

    if (!path)
        return error_set(error, ERROR_NOT_FOUND, "%s has no _%s.csv.", directory, table);

    char *text = io_read_file(AT_FDCWD, path, MAX_TABLE_BYTES, NULL, error);
    bool read = text && read_rows(rows, strings, path, text, error);

    free(text);
    free(path);
    return read;
}
