/* The query table: a row for each raw directory and each model that ran in it. */
#include "client/base/sort.h"
#include "client/cli/captures.h"
#include "client/cli/commands.h"
#include "client/parse/capture.h"
#include "common/json_read.h"
#include "common/text.h"

#include <inttypes.h>
#include <stdio.h>

enum column {
    COLUMN_JOB,
    COLUMN_DEVICE,
    COLUMN_DIRECTORY,
    COLUMN_TIME,
    COLUMN_MODEL,
    COLUMN_ITERATIONS,
    COLUMN_LONGEST,
    COLUMN_RANK,
    COLUMNS,
};

enum {
    CELL_SIZE = 128,
    LONGEST_LISTED = 5,
};

struct row {
    char cells[COLUMNS][CELL_SIZE];
};

struct rows ARRAY_OF(struct row);

static const struct row header = {{"Job Info", "Device ID", "Dir Name", "Collection Time",
                                   "Model ID", "Iteration Number", "Top Time Iteration",
                                   "Rank ID"}};

static bool row_before(const struct row *a, const struct row *b)
{
    int order = strcmp(a->cells[COLUMN_JOB], b->cells[COLUMN_JOB]);

    return (order ? order : strcmp(a->cells[COLUMN_TIME], b->cells[COLUMN_TIME])) < 0;
}

DEFINE_SORT(sort_rows, struct row, row_before(a, b))
DEFINE_SORT(sort_by_model_and_length, struct iteration,
            a->model != b->model ? a->model < b->model : a->end - a->start > b->end - b->start)

static struct row *add_row(struct rows *rows, const struct directory *directory)
{
    const char *job = json_member_text(directory->info, "jobInfo");
    struct row *row = array_push(rows);

    *row = (struct row){{[COLUMN_MODEL] = "N/A", "N/A", "N/A"}};
    text_printable(row->cells[COLUMN_JOB], CELL_SIZE, *job ? job : "NA");
    if (directory->device != HOST_DEVICE)
        snprintf(row->cells[COLUMN_DEVICE], CELL_SIZE, "%d", directory->device);
    text_copy(row->cells[COLUMN_DIRECTORY], CELL_SIZE, directory->name);
    text_printable(row->cells[COLUMN_TIME], CELL_SIZE,
                   json_member_text(directory->start_info, "collectionDateBegin"));
    snprintf(row->cells[COLUMN_RANK], CELL_SIZE, "%" PRId64,
             json_member_integer(directory->info, "rank_id", -1));
    return row;
}

/* The model's iterations come longest first. Returns how many there are. */
static size_t describe_model(struct row *row, const struct iteration *iterations, size_t available)
{
    char *longest = row->cells[COLUMN_LONGEST];
    uint32_t last = 0;
    size_t count = 0;

    for (; count < available && iterations[count].model == iterations->model; count++) {
        last = MAX_OF(last, iterations[count].number);
        if (count < LONGEST_LISTED)
            longest += sprintf(longest, "%s%" PRIu32, count ? "," : "", iterations[count].number);
    }
    snprintf(row->cells[COLUMN_MODEL], CELL_SIZE, "%" PRIu32, iterations->model);
    snprintf(row->cells[COLUMN_ITERATIONS], CELL_SIZE, "%" PRIu32, last);
    return count;
}

static void add_device(struct rows *rows, struct device *device)
{
    size_t count = device->iterations.count;

    sort_by_model_and_length(device->iterations.items, count);
    for (size_t next = 0; next < count;)
        next += describe_model(add_row(rows, &device->directory), &device->iterations.items[next],
                               count - next);
    if (!count)
        add_row(rows, &device->directory);
}

static void print_table(const struct rows *rows)
{
    int widths[COLUMNS] = {0};

    array_each (row, rows)
        for (int column = 0; column < COLUMNS; column++)
            widths[column] = MAX_OF(widths[column], (int)strlen(row->cells[column]));
    array_each (row, rows) {
        for (int column = 0; column < COLUMNS; column++)
            printf("%-*s\t", widths[column], row->cells[column]);
        putchar('\n');
    }
}

static int query_one(const char *path, const struct options *options UNUSED)
{
    struct error error;
    struct rows rows = {0};

    captures_log_start("query", path);

    struct capture *capture = capture_open(path, &error);

    if (!capture)
        return captures_fail(&error);
    capture_parse_iterations(capture);
    *array_push(&rows) = header;
    if (capture->host.info)
        add_row(&rows, &capture->host);
    array_each (device, &capture->devices)
        add_device(&rows, device);
    sort_rows(rows.items + 1, rows.count - 1);
    print_table(&rows);
    array_free(&rows);
    capture_close(capture);
    captures_log_done("query", path);
    return 0;
}

int captures_then_query(int status, const char *path, const struct options *options)
{
    return status == EXIT_OTHER || query_one(path, options) ? EXIT_OTHER : status;
}

int command_query(const struct options *options)
{
    return captures_command(options, query_one);
}
