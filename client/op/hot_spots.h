/*
 * The code hot spots of visualize_data.bin: the source files, the table of their lines and the
 * table of instructions. The board and the simulator differ only in the columns that they measure.
 */
#pragma once

#include "client/op/source_lines.h"
#include "client/op/visualize_file.h"

/* How the viewer shows a column. */
enum hot_format {
    HOT_HIDDEN = 0,
    HOT_INTEGER = 1,
    HOT_TEXT = 3,
    HOT_PERCENTAGE = 4,
};

struct hot_instruction {
    uint64_t pc;
    const char *pipe;
    const char *source; /* the instruction as text */
};

/* One instruction, or all those of a source line, as indexes of hot_spots.instructions. */
struct hot_rows {
    const uint32_t *items;
    size_t count;
    const void *context; /* of the hot_spots */
};

struct hot_column {
    const char *name;
    enum hot_format format;
    bool for_lines; /* lines have it too, not only instructions */
    /* Writes one member named column->name. */
    void (*put)(struct json_writer *json, const struct hot_column *column, struct hot_rows rows);
    unsigned measure; /* for `put` */
};

struct hot_spots {
    const char *const *cores;
    size_t core_count;
    const struct hot_instruction *instructions; /* by PC */
    size_t instruction_count;
    const struct hot_column *columns; /* in any order; addresses, lines and texts are added */
    size_t column_count;
    const void *context;
    struct source_lines *lines; /* NULL without debug information */
    uint64_t start_pc;
};

/*
 * An instruction counts for each of the user's frames in its stack. Source files that cannot be
 * read get a warning and are left out; without any, only the instructions are written.
 */
void hot_spots_write(struct visualize_writer *writer, const struct hot_spots *spots);
