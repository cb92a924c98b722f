#include "client/export/summary.h"

#include "client/base/stage.h"
#include "client/base/text_list.h"
#include "client/export/memo.h"
#include "common/clock.h"
#include "common/csv_writer.h"
#include "common/json_writer.h"
#include "common/number_text.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <math.h>
#include <stdlib.h>

#define SIMULATED_COLUMN "Data Source"
/* A number with its separator, tab or quotes. */
#define CELL_ROOM (NUMBER_TEXT_MAX + 4)

struct summary {
    struct out_buffer out;
    /* Set when a cell needs more than a comma before it: in JSON, and while no file is open. */
    bool slow;
    size_t column;
    struct leading_digits epoch;
    uint64_t rows;
    unsigned slices;
    struct staged_file *file;
    struct summaries *all;
    char *name;
    struct text_list columns;
};

static void add_column(struct summary *summary, const char *name, size_t size)
{
    char *column = xstrndup(name, size);
    unsigned copies = 1;

    /* A CSV may repeat a name; the keys of an object may not. */
    array_each (earlier, &summary->columns) {
        if (summary->all->json && text_equal(*earlier, column)) {
            free(column);
            column = xasprintf("%.*s %u", (int)size, name, ++copies);
        }
    }
    *array_push(&summary->columns) = column;
}

struct summary *summary_open(struct summaries *summaries, const char *name, const char *header)
{
    struct summary *summary = xcalloc(1, sizeof(*summary));

    summary->all = summaries;
    summary->name = xstrdup(name);
    summary->slow = true;
    while (*header) {
        size_t size = strcspn(header, ",");

        add_column(summary, header, size);
        header += size + (header[size] == ',');
    }
    if (summaries->simulated)
        add_column(summary, SIMULATED_COLUMN, strlen(SIMULATED_COLUMN));
    return summary;
}

static void name_slice(struct summary *summary, unsigned slice)
{
    char *stem = xasprintf("%s_slice_%u", summary->name, slice);

    staged_file_set_stem(summary->file, stem);
    free(stem);
}

static void end_file(struct summary *summary)
{
    if (summary->all->json)
        out_literal(&summary->out, "]\n");
    out_finish(&summary->out);
}

static void begin_file(struct summary *summary)
{
    bool json = summary->all->json;

    if (summary->slices == 1)
        name_slice(summary, 0);
    if (summary->slices)
        end_file(summary);
    summary->file =
        stage_create(summary->all->stage, OUTPUT_SUMMARY, summary->name, json ? ".json" : ".csv");
    if (summary->slices)
        name_slice(summary, summary->slices);
    summary->slices++;
    summary->rows = 0;
    summary->slow = json;
    out_init(&summary->out, staged_file_append, summary->file);
    for (size_t i = 0; !json && i < summary->columns.count; i++) {
        csv_write_text(&summary->out, summary->columns.items[i], strlen(summary->columns.items[i]));
        out_literal(&summary->out, i + 1 < summary->columns.count ? "," : "\n");
    }
}

static void write_key(struct summary *summary)
{
    const char *key =
        summary->column < summary->columns.count ? summary->columns.items[summary->column] : "";

    if (summary->column)
        out_literal(&summary->out, ",");
    else
        out_literal(&summary->out, summary->rows ? ",\n{" : "[{");
    json_write_string(&summary->out, key, strlen(key));
    out_literal(&summary->out, ":");
}

static char *begin_slow_cell(struct summary *summary)
{
    if (!summary->slices || summary->rows == summary->all->slice_rows)
        begin_file(summary);
    if (summary->all->json)
        write_key(summary);
    summary->column++;
    return out_reserve(&summary->out, CELL_ROOM);
}

/* Writes what precedes a cell. Returns room for a number, which the caller commits. */
static inline char *begin_cell(struct summary *summary)
{
    if (summary->slow)
        return begin_slow_cell(summary);

    char *at = out_reserve(&summary->out, CELL_ROOM);

    *at = ',';
    return at + (summary->column++ > 0);
}

void summary_end_row(struct summary *summary)
{
    if (summary->all->simulated)
        summary_cstr(summary, "simulated");
    if (summary->all->json)
        out_literal(&summary->out, "}");
    else
        out_literal(&summary->out, "\n");
    summary->column = 0;
    if (++summary->rows == summary->all->slice_rows)
        summary->slow = true;
}

void summary_close(struct summary *summary)
{
    if (summary->slices)
        end_file(summary);
    text_list_free(&summary->columns);
    free(summary->name);
    free(summary);
}

void summary_device(struct summary *summary, int device)
{
    if (device < 0)
        summary_cstr(summary, "host");
    else
        summary_int(summary, device);
}

void summary_int(struct summary *summary, int64_t value)
{
    out_commit(&summary->out, put_int(begin_cell(summary), value));
}

void summary_uint(struct summary *summary, uint64_t value)
{
    out_commit(&summary->out, put_uint(begin_cell(summary), value));
}

void summary_text(struct summary *summary, const char *text, size_t size)
{
    out_commit(&summary->out, begin_cell(summary));
    if (summary->all->json)
        json_write_string(&summary->out, text, size);
    else if (summary->all->verbatim)
        csv_write_verbatim(&summary->out, text, size);
    else
        csv_write_text(&summary->out, text, size);
}

void summary_cstr(struct summary *summary, const char *text)
{
    summary_text(summary, text, strlen(text));
}

void summary_shape(struct summary *summary, const char *text, size_t size)
{
    out_commit(&summary->out, begin_cell(summary));
    if (summary->all->json) {
        out_literal(&summary->out, "\"\\\"");
        json_write_escaped(&summary->out, text, size);
        out_literal(&summary->out, "\\\"\"");
    } else {
        csv_write_in_quotes(&summary->out, text, size);
    }
}

void summary_missing(struct summary *summary)
{
    char *at = begin_cell(summary);

    out_commit(&summary->out,
               summary->all->json ? put_literal(at, "\"N/A\"") : put_literal(at, "N/A"));
}

void summary_instant(struct summary *summary, int64_t epoch_ns)
{
    char *at = begin_cell(summary);

    /* A JSON number would lose the decimals in a reader's double. */
    if (summary->all->json)
        *at++ = '"';
    at = put_near_thousandths(at, epoch_ns, &summary->epoch);
    *at++ = summary->all->json ? '"' : '\t';
    out_commit(&summary->out, at);
}

void summary_micros(struct summary *summary, int64_t ns)
{
    out_commit(&summary->out, put_thousandths(begin_cell(summary), ns));
}

void summary_micros_short(struct summary *summary, int64_t ns)
{
    char *at = begin_cell(summary);

    out_commit(&summary->out,
               ns % NS_PER_US ? put_short_thousandths(at, ns) : put_int(at, ns / NS_PER_US));
}

void summary_real(struct summary *summary, double value)
{
    if (isfinite(value))
        out_commit(&summary->out, put_short_real(begin_cell(summary), value));
    else
        summary_missing(summary);
}

void summary_reals(struct summary *summary, const double *values, size_t count)
{
    size_t done = 0;

    if (!summary->slow && summary->column > 0 && count <= OUT_RESERVE_MAX / CELL_ROOM) {
        char *at = out_reserve(&summary->out, count * CELL_ROOM);

        for (; done < count && isfinite(values[done]); done++)
            at = put_short_real(put_literal(at, ","), values[done]);
        out_commit(&summary->out, at);
        summary->column += done;
    }
    for (; done < count; done++)
        summary_real(summary, values[done]);
}

void summary_fixed(struct summary *summary, double value, unsigned decimals)
{
    if (isfinite(value))
        out_commit(&summary->out, put_fixed(begin_cell(summary), value, decimals));
    else
        summary_missing(summary);
}

bool summary_recall(struct summary *summary, struct memo *memo, uint64_t key, size_t cells)
{
    bool recalled = memo_recall(memo, &summary->out, key);

    summary->column += recalled ? cells : 0;
    return recalled;
}

void summary_keep(struct summary *summary, struct memo *memo)
{
    memo_keep(memo, &summary->out);
}
