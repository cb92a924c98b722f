/*
 * The blocks of visualize_data.bin. A view writes one JSON document, its keys in byte order as the
 * vendor has them.
 */
#pragma once

#include "client/op/board/counts.h"
#include "client/op/visualize_file.h"

#define BOARD_SIMULATED_NOTE                                                                       \
    "Simulated: the times and counters come from the software device, not from a card"

/* The last column of each CSV of a simulated dump, as in the exports of a capture. */
#define BOARD_SOURCE_COLUMN "Data Source"
#define BOARD_SOURCE_SIMULATED "simulated"

typedef void board_view_fn(const struct board_kernel *kernel, struct json_writer *json);

board_view_fn board_view_basic, board_view_load_chart, board_view_load_table;
board_view_fn board_view_memory_map, board_view_memory_tables;
board_view_fn board_view_occupancy, board_view_roofline, board_view_cache_map, board_view_trace;

/* Whether the dump has what these views need. */
bool board_has_occupancy(const struct board_kernel *kernel);
bool board_has_roofline(const struct board_kernel *kernel);
bool board_has_trace(const struct board_kernel *kernel);

struct board_view {
    enum visualize_type type;
    enum op_metric metric; /* that asks for it; OP_METRIC_COUNT if none has to */
    bool (*exists)(const struct board_kernel *kernel);
    board_view_fn *write;
};

/* In the order of the file, and ended by one without `write`. */
extern const struct board_view board_views[];

/* Blocks 1, 3 and 4. Given `hottest`, it logs what is missing and appends the hottest lines. */
void board_write_hot_spots(const struct board_kernel *kernel, struct visualize_writer *writer,
                           struct text_list *hottest);

enum {
    BOARD_NUMBER_SIZE = 64
};

/* A count, a real with six decimals, or NA. */
void board_format_number(char text[BOARD_NUMBER_SIZE], double value, bool is_count);

/* The same in JSON strings. */
void board_put_count(struct json_writer *json, const char *key, double value);
void board_put_real(struct json_writer *json, const char *key, double value);
void board_put_block_id(const struct board_kernel *kernel, struct json_writer *json,
                        const char *key, const struct board_core *core);

/* A JSON number; `value` is not NAN. */
void board_put_integer(struct json_writer *json, const char *key, double value);
void board_put_texts(struct json_writer *json, const char *key, const char *const *texts,
                     size_t count);
/* Also frees the advice. */
void board_put_advice(struct json_writer *json, struct text_list *advice);
void board_put_size(struct json_writer *json, size_t rows, size_t columns);
