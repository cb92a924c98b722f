/* A kernel's result files. */
#include "client/op/board/results.h"

#include "client/op/board/detail.h"
#include "client/op/board/summary.h"
#include "client/op/board/views.h"
#include "common/csv_writer.h"
#include "common/log.h"
#include "common/xalloc.h"

#include <stdlib.h>

struct destination {
    const char *directory;
    char stamp[RESULT_STAMP_SIZE];
};

/* A comma follows every cell, as in the vendor's files. */
static void put_cell(struct result_file *file, const char *text)
{
    csv_write_text(&file->out, text, strlen(text));
    out_literal(&file->out, ",");
}

static void put_number(struct result_file *file, double value, bool is_count)
{
    char text[BOARD_NUMBER_SIZE];

    board_format_number(text, value, is_count);
    put_cell(file, text);
}

static bool write_basic_info(const struct board_kernel *kernel, const struct destination *to,
                             struct error *error)
{
    struct text_list fields = {0};
    struct result_file file;

    result_file_create(&file, to->directory, "OpBasicInfo%s.csv", to->stamp);
    board_basic_fields(kernel, &fields);
    for (size_t line = 0; line < 2; line++) {
        for (size_t i = line; i < fields.count; i += 2)
            put_cell(&file, fields.items[i]);
        out_literal(&file.out, "\n");
    }
    text_list_free(&fields);
    return result_file_finish(&file, error);
}

static void end_line(const struct board_kernel *kernel, struct result_file *file,
                     const char *if_simulated)
{
    if (kernel->collection.simulated)
        put_cell(file, if_simulated);
    out_literal(&file->out, "\n");
}

static bool write_group(const struct board_kernel *kernel, enum op_metric group,
                        const struct destination *to, struct error *error)
{
    bool has_ids = kernel->soc.family != OP_FAMILY_310P;
    struct board_table table;
    struct result_file file;

    result_file_create(&file, to->directory, "%s%s.csv", op_metric_name(group), to->stamp);
    board_table_build(kernel, group, &table);
    if (has_ids)
        out_literal(&file.out, "block_id,sub_block_id,");
    array_each (column, &table)
        put_cell(&file, column->name);
    end_line(kernel, &file, BOARD_SOURCE_COLUMN);
    for (size_t row = 0; row < kernel->cores.count; row++) {
        if (has_ids) {
            put_number(&file, kernel->cores.items[row].block, true);
            put_cell(&file, kernel->cores.items[row].name);
        }
        array_each (column, &table)
            put_number(&file, column->values[row], column->is_count);
        end_line(kernel, &file, BOARD_SOURCE_SIMULATED);
    }
    board_table_free(&table);
    return result_file_finish(&file, error);
}

static bool write_trace(const struct board_kernel *kernel, const char *directory,
                        struct error *error)
{
    struct result_file file;

    result_file_create(&file, directory, TRACE_FILE_NAME);
    board_view_trace(kernel, &(struct json_writer){.out = &file.out});
    return result_file_finish(&file, error);
}

/* Without `hottest`, nothing is said and the charts need no asking for. */
static bool write_visualize(const struct board_kernel *kernel, const char *directory,
                            struct text_list *hottest, struct error *error)
{
    struct visualize_writer writer;

    visualize_create(&writer, directory);
    if (kernel->detail->has_counts)
        board_write_hot_spots(kernel, &writer, hottest);
    for (const struct board_view *view = board_views; view->write; view++) {
        bool optional = hottest && view->metric != OP_METRIC_COUNT;

        if (optional && !op_metrics_have(kernel->metrics, view->metric))
            continue;
        if (view->exists(kernel)) {
            view->write(kernel, visualize_begin(&writer, view->type));
            visualize_end(&writer);
        } else if (optional) {
            log_warning("%s is left out: the dump lacks counters or times that it needs.",
                        op_metric_name(view->metric));
        }
    }
    return visualize_finish(&writer, error);
}

bool board_write_visualize(const struct board_kernel *kernel, const char *directory,
                           struct error *error)
{
    return write_visualize(kernel, directory, NULL, error);
}

static void warn_of_uncollected(const struct board_kernel *kernel)
{
    uint32_t uncollected = kernel->metrics & ~kernel->collection.metrics & OP_METRICS_DEFAULT;
    char names[OP_METRICS_TEXT_SIZE];

    op_metrics_format(uncollected, names);
    if (uncollected)
        log_warning("The dump was collected without %s, so columns of those files are NA.", names);
}

static void warn_of_empty_scale(const struct board_kernel *kernel)
{
    if (!op_metrics_have(kernel->metrics, OP_METRIC_KERNEL_SCALE) || !kernel->cores.count)
        return;
    array_each (core, &kernel->cores) {
        if (board_core_cycles(kernel, core) != 0)
            return;
    }
    log_warning("KernelScale counted nothing in %s: no code ran between MetricsProfStart and "
                "MetricsProfStop. Add those calls, or remove KernelScale.",
                kernel->name);
}

bool board_write_results(const struct board_kernel *kernel, const char *directory, bool stamped,
                         struct error *error)
{
    struct destination to = {.directory = directory};
    struct text_list hottest = {0};

    if (stamped)
        result_stamp(to.stamp);
    array_each (warning, &kernel->warnings)
        log_warning("%s", *warning);
    array_each (note, &kernel->notes)
        log_info("%s", *note);
    warn_of_uncollected(kernel);
    warn_of_empty_scale(kernel);

    bool written = write_basic_info(kernel, &to, error);

    for (enum op_metric group = 0; written && group < OP_METRIC_GROUP_COUNT; group++)
        written =
            !op_metrics_have(kernel->metrics, group) || write_group(kernel, group, &to, error);
    written = written && (!board_has_trace(kernel) || write_trace(kernel, directory, error)) &&
              write_visualize(kernel, directory, &hottest, error);
    if (written)
        board_print_summary(kernel, &hottest);
    text_list_free(&hottest);
    return written;
}

bool board_parse(const char *directory, bool stamped, struct error *error)
{
    char *dump = xasprintf("%s/%s", directory, OP_DUMP_DIRECTORY);
    struct board_kernel *kernel = board_load(dump, 0, error);
    bool written = kernel && board_write_results(kernel, directory, stamped, error);

    board_free(kernel);
    free(dump);
    return written;
}
