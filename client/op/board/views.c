#include "client/op/board/views.h"

#include "client/op/board/board.h"
#include "client/op/board/detail.h"
#include "common/number_text.h"
#include "common/xalloc.h"

#include <math.h>
#include <stdio.h>

void board_format_number(char text[BOARD_NUMBER_SIZE], double value, bool is_count)
{
    if (!isfinite(value))
        memcpy(text, BOARD_NA, sizeof(BOARD_NA));
    else if (is_count && value >= 0 && value < 0x1p63)
        *put_uint(text, (uint64_t)value) = '\0';
    else
        snprintf(text, BOARD_NUMBER_SIZE, "%.*f", is_count ? 0 : 6, value);
}

void board_put_count(struct json_writer *json, const char *key, double value)
{
    char text[BOARD_NUMBER_SIZE];

    board_format_number(text, value, true);
    json_put_string(json, key, text);
}

void board_put_real(struct json_writer *json, const char *key, double value)
{
    char text[BOARD_NUMBER_SIZE];

    board_format_number(text, value, false);
    json_put_string(json, key, text);
}

void board_put_integer(struct json_writer *json, const char *key, double value)
{
    char text[BOARD_NUMBER_SIZE];

    board_format_number(text, value, true);
    json_put_verbatim(json, key, text);
}

void board_put_block_id(const struct board_kernel *kernel, struct json_writer *json,
                        const char *key, const struct board_core *core)
{
    board_put_count(json, key, kernel->soc.family == OP_FAMILY_310P ? NAN : (double)core->block);
}

void board_put_texts(struct json_writer *json, const char *key, const char *const *texts,
                     size_t count)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < count; i++)
        json_put_string(json, NULL, texts[i]);
    json_close(json, ']');
}

void board_put_advice(struct json_writer *json, struct text_list *advice)
{
    text_list_put_json(json, "advice", advice);
    text_list_free(advice);
}

void board_put_size(struct json_writer *json, size_t rows, size_t columns)
{
    json_open(json, "size", '[');
    json_put_int(json, NULL, (int64_t)rows);
    json_put_int(json, NULL, (int64_t)columns);
    json_close(json, ']');
}

char *board_block_json(const struct board_kernel *kernel, unsigned type)
{
    const struct board_view *view = board_views;

    while (view->write && view->type != type)
        view++;
    if (!view->write || !view->exists(kernel))
        return NULL;

    struct byte_list text = {0};
    struct out_buffer out;

    out_init(&out, bytes_drain, &text);
    view->write(kernel, &(struct json_writer){.out = &out});
    out_finish(&out);

    char *payload = xstrndup(text.items, text.count);

    array_free(&text);
    return payload;
}

static bool always(const struct board_kernel *kernel UNUSED)
{
    return true;
}

static bool has_counters(const struct board_kernel *kernel)
{
    return kernel->cores.count && (kernel->metrics & OP_METRICS_DEFAULT);
}

static bool has_moves(const struct board_kernel *kernel)
{
    return kernel->detail->has_moves;
}

const struct board_view board_views[] = {
    {VISUALIZE_BASIC, OP_METRIC_COUNT, always, board_view_basic},
    {VISUALIZE_LOAD_CHART, OP_METRIC_COUNT, has_counters, board_view_load_chart},
    {VISUALIZE_LOAD_TABLE, OP_METRIC_COUNT, has_counters, board_view_load_table},
    {VISUALIZE_MEMORY_MAP, OP_METRIC_COUNT, has_counters, board_view_memory_map},
    {VISUALIZE_MEMORY_TABLES, OP_METRIC_COUNT, has_counters, board_view_memory_tables},
    {VISUALIZE_OCCUPANCY, OP_METRIC_OCCUPANCY, board_has_occupancy, board_view_occupancy},
    {VISUALIZE_ROOFLINE, OP_METRIC_ROOFLINE, board_has_roofline, board_view_roofline},
    {VISUALIZE_TRACE, OP_METRIC_COUNT, board_has_trace, board_view_trace},
    {VISUALIZE_CACHE_MAP, OP_METRIC_COUNT, has_moves, board_view_cache_map},
    {0},
};
