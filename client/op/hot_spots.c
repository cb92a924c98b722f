#include "client/op/hot_spots.h"

#include "client/base/sort.h"
#include "client/op/addresses.h"
#include "common/log.h"
#include "common/xalloc.h"

#include <stdlib.h>

/* An instruction under one of its frames. */
struct use {
    const char *file;
    unsigned line;
    uint32_t row;
};

struct use_list ARRAY_OF(struct use);
struct column_list ARRAY_OF(struct hot_column);

/* What the columns that are added here need besides the rows. */
struct place {
    const struct hot_spots *spots;
    unsigned line;
};

enum own_column {
    OWN_ADDRESS,
    OWN_INNER_CODE,
    OWN_PIPE,
    OWN_SOURCE,
    OWN_RANGES,
    OWN_LINE,
};

static const struct hot_column instruction_columns[] = {
    {"Address", HOT_TEXT, .measure = OWN_ADDRESS},
    {"AscendC Inner Code", HOT_TEXT, .measure = OWN_INNER_CODE},
    {"Pipe", HOT_TEXT, .measure = OWN_PIPE},
    {"Source", HOT_TEXT, .measure = OWN_SOURCE},
};

static const struct hot_column line_columns[] = {
    {"Address Range", HOT_HIDDEN, .measure = OWN_RANGES},
    {"Line", HOT_INTEGER, .measure = OWN_LINE},
};

DEFINE_SORT(sort_columns, struct hot_column, strcmp(a->name, b->name) < 0)
DEFINE_SORT(sort_uses, struct use,
            a->file != b->file ? strcmp(a->file, b->file) < 0 : a->line < b->line)

static void find_stack(const struct hot_spots *spots, uint32_t row, struct source_stack *stack)
{
    source_lines_find(spots->lines, spots->instructions[row].pc - spots->start_pc, stack);
}

static void put_ranges(struct json_writer *json, const char *key, const struct hot_spots *spots,
                       struct hot_rows rows)
{
    struct address_ranges ranges = address_ranges_begin(json, key);

    for (size_t i = 0; i < rows.count; i++)
        address_ranges_add(&ranges, spots->instructions[rows.items[i]].pc);
    address_ranges_end(&ranges);
}

static void put_inner_code(struct json_writer *json, const char *key, const struct hot_spots *spots,
                           uint32_t row)
{
    struct source_stack stack;

    find_stack(spots, row, &stack);

    const struct source_frame *frame = source_stack_inner(&stack);
    char *text = frame ? xasprintf("%s:%u", frame->file, frame->line) : NULL;

    json_put_string(json, key, text ? text : "");
    free(text);
}

static void put_own(struct json_writer *json, const struct hot_column *column, struct place place,
                    struct hot_rows rows)
{
    const struct hot_instruction *first = &place.spots->instructions[rows.items[0]];

    switch ((enum own_column)column->measure) {
    case OWN_ADDRESS:
        address_put(json, column->name, first->pc);
        break;
    case OWN_INNER_CODE:
        put_inner_code(json, column->name, place.spots, rows.items[0]);
        break;
    case OWN_PIPE:
        json_put_string(json, column->name, first->pipe);
        break;
    case OWN_SOURCE:
        json_put_string(json, column->name, first->source);
        break;
    case OWN_RANGES:
        put_ranges(json, column->name, place.spots, rows);
        break;
    case OWN_LINE:
        json_put_int(json, column->name, place.line);
        break;
    }
}

static void put_row(struct json_writer *json, const struct column_list *columns, struct place place,
                    const uint32_t *items, size_t count)
{
    struct hot_rows rows = {items, count, place.spots->context};

    json_open(json, NULL, '{');
    array_each (column, columns) {
        if (column->put)
            column->put(json, column, rows);
        else
            put_own(json, column, place, rows);
    }
    json_close(json, '}');
}

static struct column_list list_columns(const struct hot_spots *spots, bool of_lines)
{
    struct column_list columns = {0};
    size_t own = of_lines ? COUNT_OF(line_columns) : COUNT_OF(instruction_columns);

    for (size_t i = 0; i < own; i++)
        *array_push(&columns) = of_lines ? line_columns[i] : instruction_columns[i];
    for (size_t i = 0; i < spots->column_count; i++)
        if (!of_lines || spots->columns[i].for_lines)
            *array_push(&columns) = spots->columns[i];
    sort_columns(columns.items, columns.count);
    return columns;
}

static struct json_writer *begin_table(struct visualize_writer *writer, enum visualize_type type,
                                       const struct hot_spots *spots, const char *key)
{
    struct json_writer *json = visualize_begin(writer, type);

    json_open(json, NULL, '{');
    json_open(json, "Cores", '[');
    for (size_t i = 0; i < spots->core_count; i++)
        json_put_string(json, NULL, spots->cores[i]);
    json_close(json, ']');
    json_open(json, key, '[');
    return json;
}

static void end_table(struct visualize_writer *writer, const char *formats_key,
                      const char *rows_key, struct column_list *columns)
{
    struct json_writer *json = &writer->json;

    json_close(json, ']');
    json_open(json, formats_key, '{');
    json_open(json, rows_key, '{');
    array_each (column, columns)
        json_put_int(json, column->name, column->format);
    for (int level = 0; level < 3; level++)
        json_close(json, '}');
    visualize_end(writer);
    array_free(columns);
}

/* Writes the source files, and gives the uses of those that could be read, by file and line. */
static struct use_list add_sources(struct visualize_writer *writer, const struct hot_spots *spots)
{
    struct use_list uses = {0};
    struct source_stack stack;
    const char *file = NULL, *missing = NULL;
    size_t kept = 0, missing_count = 0;

    for (uint32_t row = 0; row < spots->instruction_count; row++) {
        find_stack(spots, row, &stack);
        for (size_t i = 0; i < stack.count; i++)
            if (!stack.frames[i].in_toolkit)
                *array_push(&uses) = (struct use){stack.frames[i].file, stack.frames[i].line, row};
    }
    sort_uses(uses.items, uses.count);
    array_each (use, &uses) {
        if (use->file != file && !visualize_add_source(writer, use->file)) {
            missing = use->file;
            missing_count++;
        }
        file = use->file;
        if (file != missing)
            uses.items[kept++] = *use;
    }
    uses.count = kept;
    if (missing)
        log_warning("Source files that cannot be read are left out of " VISUALIZE_FILE_NAME
                    ": %zu, such as %s.",
                    missing_count, missing);
    return uses;
}

static void write_lines(struct visualize_writer *writer, const struct hot_spots *spots,
                        const struct use_list *uses)
{
    struct column_list columns = list_columns(spots, true);
    struct json_writer *json = begin_table(writer, VISUALIZE_LINES, spots, "Files");
    const struct use *use = uses->items, *end = use + uses->count;
    struct row_list rows = {0};

    while (use < end) {
        const char *file = use->file;

        json_open(json, NULL, '{');
        json_open(json, "Lines", '[');
        while (use < end && use->file == file) {
            unsigned line = use->line;

            for (rows.count = 0; use < end && use->file == file && use->line == line; use++)
                *array_push(&rows) = use->row;
            put_row(json, &columns, (struct place){spots, line}, rows.items, rows.count);
        }
        json_close(json, ']');
        json_put_string(json, "Source", file);
        json_close(json, '}');
    }
    end_table(writer, "Files Dtype", "Lines", &columns);
    array_free(&rows);
}

static void write_instructions(struct visualize_writer *writer, const struct hot_spots *spots)
{
    struct column_list columns = list_columns(spots, false);
    struct json_writer *json = begin_table(writer, VISUALIZE_INSTRUCTIONS, spots, "Instructions");

    for (uint32_t row = 0; row < spots->instruction_count; row++)
        put_row(json, &columns, (struct place){spots, 0}, &row, 1);
    end_table(writer, "Instructions Dtype", "Instructions", &columns);
}

void hot_spots_write(struct visualize_writer *writer, const struct hot_spots *spots)
{
    struct use_list uses = add_sources(writer, spots);

    if (uses.count)
        write_lines(writer, spots, &uses);
    if (spots->instruction_count)
        write_instructions(writer, spots);
    array_free(&uses);
}
