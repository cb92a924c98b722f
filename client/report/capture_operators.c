#include "client/report/capture_operators.h"

#include "client/analyze/labels.h"
#include "client/analyze/units.h"
#include "client/base/sort.h"
#include "client/export/pmu_columns.h"
#include "client/export/session.h"
#include "client/parse/task_pmu.h"

#include <math.h>

static const char folded_name[] = "(smaller operators)";

struct operator_total {
    struct label label;
    const struct operator_info *op; /* operator_unknown for a collective */
    uint64_t count;
    int64_t total;
    int64_t shortest;
    int64_t longest;
    int64_t longest_start;
    uint64_t measured;
    double cycles[CORE_KIND_COUNT];
    /* A count is added as it is; a rate or share is weighted by the cycles, which are known even
     * where the block count, and so the core's time, is not. */
    double sums[CORE_KIND_COUNT][METRIC_SET_SIZE];
};

struct total_list ARRAY_OF(struct operator_total);

struct device_table {
    const struct capture *capture;
    const struct device *device; /* NULL for the host */
    int kinds;
    struct pmu_columns columns[CORE_KIND_COUNT];
    struct total_list totals;
};

DEFINE_SORT(sort_totals, struct operator_total, a->total > b->total)

static bool is_amount(const struct metric *metric)
{
    return metric->form == METRIC_COUNT || metric->form == METRIC_KILOBYTES;
}

/* Keeps the metrics' own columns: a pipe's time follows from its ratio. */
static void list_columns(struct device_table *table)
{
    const struct chip *chip = table->capture->chip;

    table->kinds = table->device && table->device->pmu.count ? pmu_kind_count(chip) : 0;
    for (int kind = 0; kind < table->kinds; kind++) {
        struct pmu_columns *columns = &table->columns[kind];
        uint32_t kept = 0;

        pmu_columns_list(columns, chip, table->device, kind, PMU_VIEW_SUMMARY);
        for (uint32_t i = 0; i < columns->count; i++) {
            const struct metric *metric = columns->items[i].metric;

            if (metric && !metric->unsupported &&
                (i + 1 == columns->count || columns->items[i + 1].metric != metric))
                columns->items[kept++] = columns->items[i];
        }
        columns->count = kept;
    }
}

static void add_total(struct operator_total *sum, const struct operator_total *part)
{
    if (!sum->count || part->longest > sum->longest) {
        sum->longest = part->longest;
        sum->longest_start = part->longest_start;
    }
    sum->shortest = sum->count ? MIN_OF(sum->shortest, part->shortest) : part->shortest;
    sum->count += part->count;
    sum->total = time_sum(sum->total, part->total);
    sum->measured += part->measured;
    for (int kind = 0; part->measured && kind < CORE_KIND_COUNT; kind++) {
        sum->cycles[kind] += part->cycles[kind];
        for (size_t i = 0; i < METRIC_SET_SIZE; i++)
            sum->sums[kind][i] += part->sums[kind][i];
    }
}

static struct operator_total total_of_run(const struct device_table *table,
                                          const struct operator_row *row)
{
    int64_t length = row->end - row->start;
    struct operator_total run = {.count = 1,
                                 .total = length,
                                 .shortest = length,
                                 .longest = length,
                                 .longest_start = row->start,
                                 .measured = row->task && row->task->measured};

    for (int kind = 0; run.measured && kind < table->kinds; kind++) {
        const struct pmu_reading *reading = task_pmu(table->device, row->task, kind);
        const struct pmu_columns *columns = &table->columns[kind];

        run.cycles[kind] = (double)reading->cycles;
        for (uint32_t i = 0; reading->cycles && i < columns->count; i++) {
            const struct metric *metric = columns->items[i].metric;

            run.sums[kind][i] =
                metric_value(metric, reading->counters, reading->cycles, columns->megahertz) *
                (is_amount(metric) ? 1 : run.cycles[kind]);
        }
    }
    return run;
}

/* Adds the total if there is none. Texts are told apart by address; the viewer joins equal ones. */
static struct operator_total *total_like(struct total_list *totals, struct pool *known,
                                         struct label label, const struct operator_info *op)
{
    const void *key[] = {label.name, label.type, label.core, op};
    string_id row = pool_add(known, key, sizeof(key));

    if (row == totals->count)
        *array_push(totals) = (struct operator_total){.label = label, .op = op};
    return &totals->items[row];
}

static void add_runs(struct device_table *table)
{
    struct operator_rows rows = {.capture = table->capture, .device = table->device};
    struct pool known = {0};

    for (const struct operator_row *row; (row = operator_rows_next(&rows));) {
        const struct operator_info *op = row->task || row->on_host ? row->op : &operator_unknown;
        struct operator_total run = total_of_run(table, row);

        add_total(total_like(&table->totals, &known, label_of_row(&rows, row), op), &run);
    }
    pool_free(&known);
    sort_totals(table->totals.items, table->totals.count);
}

/* Where even the types are too many, as at level 0 they can be, the rest share one row. */
static bool fold_smallest(struct total_list *totals, size_t budget)
{
    struct total_list rest = {0};
    struct pool known = {0};

    if (totals->count <= budget)
        return false;
    for (size_t i = budget; i < totals->count; i++) {
        struct label label = totals->items[i].label;

        label.name = folded_name;
        label.type = rest.count < budget ? label.type : folded_name;
        add_total(total_like(&rest, &known, label, &operator_unknown), &totals->items[i]);
    }
    totals->count = budget;
    array_each (total, &rest)
        *array_push(totals) = *total;
    array_free(&rest);
    pool_free(&known);
    return true;
}

static void write_metrics(struct json_writer *json, const struct device_table *table)
{
    json_open(json, "metrics", '[');
    for (int kind = 0; kind < table->kinds; kind++) {
        for (uint32_t i = 0; i < table->columns[kind].count; i++) {
            const struct pmu_column *column = &table->columns[kind].items[i];

            json_open(json, NULL, '{');
            json_put_string(json, "name", column->name);
            json_put_string(json, "unit", column->unit);
            json_put_bool(json, "share",
                          column->metric->form == METRIC_PIPE ||
                              column->metric->form == METRIC_RATIO);
            json_close(json, '}');
        }
    }
    json_close(json, ']');
}

/* Each metric's mean, and the weight with which it enters a mean of several rows. */
static void write_means(struct json_writer *json, const struct device_table *table,
                        const struct operator_total *total)
{
    json_open(json, "means", '[');
    for (int kind = 0; total->measured && kind < table->kinds; kind++) {
        for (uint32_t i = 0; i < table->columns[kind].count; i++) {
            double weight = is_amount(table->columns[kind].items[i].metric)
                                ? (double)total->measured
                                : total->cycles[kind];

            json_put_real(json, NULL, weight > 0 ? total->sums[kind][i] / weight : 0);
            json_put_real(json, NULL, ceil(weight));
        }
    }
    json_close(json, ']');
}

static void write_total(struct json_writer *json, const struct device_table *table,
                        const struct operator_total *total)
{
    const struct capture *capture = table->capture;

    json_open(json, NULL, '{');
    json_put_string(json, "name", total->label.name);
    json_put_string(json, "type", total->label.type);
    json_put_string(json, "core", total->label.core);
    json_put_string(json, "shapes", capture_cstr(capture, total->op->inputs.shapes));
    json_put_string(json, "data_types", capture_cstr(capture, total->op->inputs.types));
    json_put_bool(json, "has_type", total->op->type != STRING_NA);
    json_put_int(json, "blocks", total->op->blocks);
    json_put_int(json, "count", (int64_t)total->count);
    json_put_int(json, "total_ns", total->total);
    json_put_int(json, "min_ns", total->shortest);
    json_put_int(json, "max_ns", total->longest);
    json_put_int(json, "max_at_ns",
                 (int64_t)((uint64_t)total->longest_start - (uint64_t)session_span(capture).start));
    write_means(json, table, total);
    json_close(json, '}');
}

static bool write_device(struct json_writer *json, const struct capture *capture,
                         const struct device *device, size_t budget)
{
    struct device_table table = {.capture = capture, .device = device};

    list_columns(&table);
    add_runs(&table);

    bool folded = fold_smallest(&table.totals, budget);

    json_open(json, NULL, '{');
    json_put_int(json, "device", device ? device->id : HOST_DEVICE);
    json_put_bool(json, "folded", folded);
    write_metrics(json, &table);
    json_open(json, "rows", '[');
    array_each (total, &table.totals)
        write_total(json, &table, total);
    json_close(json, ']');
    json_close(json, '}');
    array_free(&table.totals);
    return folded;
}

bool capture_operators_write(struct page *page, const struct capture *capture, unsigned part,
                             size_t budget)
{
    struct json_writer *json = page_begin_block(page, "%u-operators", part);
    size_t share = budget / MAX_OF(capture->devices.count, 1);
    bool folded = false;

    json_open(json, NULL, '[');
    array_each (device, &capture->devices)
        folded |= write_device(json, capture, device, share);
    folded |= write_device(json, capture, NULL, share);
    json_close(json, ']');
    page_end_block(page);
    return folded;
}
