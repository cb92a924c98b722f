/* Every core's figures by address, for the code hot spots of visualize_data.bin. */
#pragma once

#include "client/base/text_list.h"
#include "client/op/hot_spots.h"
#include "client/op/simulator/core_run.h"

struct instruction_cell {
    uint64_t calls;
    uint64_t cycles;
    struct measures measures;
};

struct instruction_row {
    uint64_t pc;
    size_t first_cell;
    string_id source;
    enum pipe pipe;
};

/* Start with {.capacity = the most cores that will be added}. */
struct instruction_table {
    size_t capacity;
    struct text_list cores;
    struct ARRAY_OF(struct instruction_row) rows;
    struct ARRAY_OF(struct instruction_cell) cells; /* `capacity` for each row */
    struct map row_of_pc;
    struct pool sources;
};

/* The sites' totals are filled in. */
void instruction_table_add(struct instruction_table *table, const char *core,
                           const struct core_run *run);

/* Nothing can be added afterwards. */
void instruction_table_write(struct instruction_table *table, struct visualize_writer *writer,
                             struct source_lines *lines, uint64_t start_pc);
void instruction_table_free(struct instruction_table *table);
