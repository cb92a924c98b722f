/* A kernel that was measured on a board: the results beside its dump, else those of the dump. */
#include "client/op/board/board.h"
#include "client/report/kernel.h"
#include "client/report/scratch.h"

#include <stdlib.h>

#define ORIGIN "board"

static void write_table(struct json_writer *json, const struct board_kernel *kernel,
                        enum op_metric group)
{
    struct board_table table = {0};

    board_table_build(kernel, group, &table);
    json_open(json, NULL, '{');
    json_put_string(json, "name", op_metric_name(group));
    json_open(json, "columns", '[');
    array_each (column, &table) {
        json_open(json, NULL, '{');
        json_put_string(json, "name", column->name);
        json_open(json, "values", '[');
        for (size_t row = 0; row < kernel->cores.count; row++)
            json_put_real(json, NULL, column->values[row]);
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
    board_table_free(&table);
}

/* What the CSVs hold. */
static void write_metrics(struct kernel_part *part, const struct board_kernel *kernel)
{
    if (!kernel->cores.count || !(kernel->metrics & OP_METRICS_DEFAULT))
        return;

    struct json_writer *json = page_begin_block(part->contents->page, "%u-" ORIGIN "-metrics",
                                                contents_next(part->contents));

    json_open(json, NULL, '{');
    json_open(json, "cores", '[');
    array_each (core, &kernel->cores) {
        json_open(json, NULL, '{');
        json_put_int(json, "block", core->block);
        json_put_string(json, "name", core->name);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "groups", '[');
    for (enum op_metric group = 0; group < OP_METRIC_GROUP_COUNT; group++) {
        if (op_metrics_have(kernel->metrics, group))
            write_table(json, kernel, group);
    }
    json_close(json, ']');
    json_close(json, '}');
    page_end_block(part->contents->page);
}

/* These need not have been asked for: the default counters give them. */
static void write_unasked(struct kernel_part *part, const struct board_kernel *kernel,
                          uint32_t written)
{
    static const unsigned types[] = {VISUALIZE_OCCUPANCY, VISUALIZE_ROOFLINE};

    for (size_t i = 0; i < COUNT_OF(types); i++) {
        char *text = written & 1U << types[i] ? NULL : board_block_json(kernel, types[i]);

        if (text)
            kernel_write_block(
                part, ORIGIN,
                &(struct visualize_block){.type = types[i], .data = text, .size = strlen(text)});
        free(text);
    }
}

static bool write_from_dump(struct kernel_part *part, const struct board_kernel *kernel,
                            uint32_t *written, struct error *error)
{
    struct scratch scratch;
    bool done = scratch_make(&scratch, part->contents->stage->directory, error) &&
                board_write_visualize(kernel, scratch.path, error) &&
                kernel_write_file(part, ORIGIN, scratch.path, written, error);

    scratch_drop(&scratch);
    return done;
}

bool kernel_write_board(struct kernel_part *part, struct error *error)
{
    uint32_t written = 0;
    bool whole = kernel_write_file(part, ORIGIN, part->place->directory, &written, error);

    if (part->place->has_board_dump) {
        struct board_kernel *kernel = board_load(part->place->dump, 0, error);

        whole = kernel && (whole || write_from_dump(part, kernel, &written, error));
        if (kernel && !part->entry.only_listed) {
            write_unasked(part, kernel, written);
            write_metrics(part, kernel);
        }
        if (kernel) {
            part->entry.simulated |= kernel->collection.simulated;
            array_each (warning, &kernel->warnings)
                pool_add_cstr(&part->problems, *warning);
            board_free(kernel);
        }
    }
    if (written && !whole)
        pool_add_cstr(&part->problems, error->text);
    return written;
}
