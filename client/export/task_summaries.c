/* The summaries with a row for each operator or task: op_summary and task_time. */
#include "client/export/tasks.h"

#include "client/export/memo.h"
#include "client/export/pmu_columns.h"
#include "client/parse/operator_rows.h"
#include "client/parse/task_pmu.h"
#include "common/text.h"

#define OPERATOR_HEADER                                                                            \
    "Op Name,OP Type,OP State,Task Type,Task Start Time(us),Task Duration(us),Task Wait Time(us)," \
    "Block Num,Mix Block Num,HF32 Eligible,Input Shapes,Input Data Types,Input Formats,"           \
    "Output Shapes,Output Data Types,Output Formats,Context ID"
#define PERCENT_DECIMALS 3
#define NAME_CELLS 4
#define DETAIL_CELLS 9

/* The PMU columns of one device. */
struct pmu_layout {
    int kinds; /* 0 without PMU data */
    struct pmu_columns columns[CORE_KIND_COUNT];
    struct memory_bound_pipes pipes;
    bool memory_bound;
    bool cube_utilization;
};

struct operator_table {
    const struct capture *capture;
    struct summary *out;
    bool by_graph;
    bool sides_apart;
    struct pmu_layout layout; /* of the device at hand */
    struct byte_list pmu_header;
    size_t pmu_cells;
    struct memo names;   /* by operator */
    struct memo details; /* by operator */
    struct memo idle;    /* by kind of core, and whether in the further columns of followers */
};

static void lay_out_pmu(struct pmu_layout *layout, const struct chip *chip,
                        const struct device *device)
{
    const struct metric_set *cube = &device->metrics[CORE_CUBE];
    const struct metric *mac = metrics_find(cube, "mac");

    layout->kinds = device->pmu.count ? pmu_kind_count(chip) : 0;
    for (int kind = 0; kind < layout->kinds; kind++)
        pmu_columns_list(&layout->columns[kind], chip, device, kind, PMU_VIEW_SUMMARY);
    layout->memory_bound = layout->kinds == 1 && memory_bound_pipes(cube, &layout->pipes);
    layout->cube_utilization = layout->kinds && mac && text_equal(mac->name, "mac");
}

static void add_column(struct byte_list *header, const char *prefix, const char *name,
                       const char *unit)
{
    bytes_append(header, ",");
    bytes_append(header, prefix);
    bytes_append(header, name);
    bytes_append(header, unit);
}

/* Returns the number of columns. */
static size_t list_pmu_header(const struct pmu_layout *layout, const char *prefix,
                              struct byte_list *header)
{
    size_t cells = (size_t)layout->memory_bound + layout->cube_utilization;

    for (int kind = 0; kind < layout->kinds; kind++)
        for (uint32_t i = 0; i < layout->columns[kind].count; i++, cells++)
            add_column(header, prefix, layout->columns[kind].items[i].name,
                       layout->columns[kind].items[i].unit);
    if (layout->memory_bound)
        add_column(header, prefix, "memory_bound", "");
    if (layout->cube_utilization)
        add_column(header, prefix, "cube_utilization", "(%)");
    *array_push(header) = '\0';
    return cells;
}

static void write_reading(struct summary *out, const struct pmu_columns *columns,
                          const struct pmu_reading *reading)
{
    double values[PMU_COLUMNS_MAX];

    pmu_columns_evaluate(columns, reading, values);
    summary_real(out, values[0]);
    summary_uint(out, reading->cycles);
    summary_reals(out, values + 2, columns->count - 2);
}

static void write_core(struct operator_table *table, const struct device *device,
                       const struct task *task, enum core_kind kind, bool followers)
{
    const struct pmu_columns *columns = &table->layout.columns[kind];
    bool idle = task->pmu[kind] == NO_ROW;

    if (idle && summary_recall(table->out, &table->idle, map_key(followers, kind), columns->count))
        return;
    write_reading(table->out, columns, task_pmu(device, task, kind));
    if (idle)
        summary_keep(table->out, &table->idle);
}

static void write_pmu(struct operator_table *table, const struct device *device,
                      const struct task *task, bool followers)
{
    const struct pmu_layout *layout = &table->layout;

    if (!task || !task->measured || !layout->kinds) {
        for (size_t i = 0; i < table->pmu_cells; i++)
            summary_missing(table->out);
        return;
    }
    for (int kind = 0; kind < layout->kinds; kind++)
        write_core(table, device, task, kind, followers);
    if (layout->memory_bound)
        summary_real(table->out, memory_bound(&layout->pipes, task_pmu(device, task, CORE_CUBE)));
    if (layout->cube_utilization)
        summary_fixed(table->out, task_cube_utilization(table->capture->chip, device, task),
                      PERCENT_DECIMALS);
}

/*
 * The vendor's table of one iteration has only the cores that lead a mixed kernel in its PMU
 * columns. Those that follow get further columns.
 */
static void write_pmu_sides(struct operator_table *table, const struct device *device,
                            const struct task *task)
{
    enum core_kind leads = task && task->vector_leads ? CORE_VECTOR : CORE_CUBE;
    enum core_kind follows = leads == CORE_CUBE ? CORE_VECTOR : CORE_CUBE;
    struct task leader = task ? *task : (struct task){0}, follower = leader;

    leader.pmu[follows] = follower.pmu[leads] = NO_ROW;
    write_pmu(table, device, &leader, false);
    write_pmu(table, device, follower.pmu[follows] == NO_ROW ? NULL : &follower, true);
}

static void write_tensors(const struct operator_table *table, const struct tensor_list *tensors)
{
    struct string shapes = capture_string(table->capture, tensors->shapes);

    if (tensors->shapes == STRING_NA)
        summary_missing(table->out);
    else
        summary_shape(table->out, shapes.text, shapes.length);
    summary_string(table->out, table->capture, tensors->types);
    summary_string(table->out, table->capture, tensors->formats);
}

/* A collective is no row of capture.operators, and has a name of its own each time. */
static bool recall_operator(const struct operator_table *table, struct memo *memo,
                            const struct operator_row *row, size_t cells)
{
    return (row->task || row->on_host) &&
           summary_recall(table->out, memo, (uint64_t)(row->op - table->capture->operators.items),
                          cells);
}

static void keep_operator(const struct operator_table *table, struct memo *memo,
                          const struct operator_row *row)
{
    if (row->task || row->on_host)
        summary_keep(table->out, memo);
}

static void write_names(struct operator_table *table, const struct operator_row *row)
{
    if (recall_operator(table, &table->names, row, NAME_CELLS))
        return;
    summary_string(table->out, table->capture, row->op->name);
    summary_string(table->out, table->capture, row->op->type);
    summary_string(table->out, table->capture, row->op->state);
    summary_string(table->out, table->capture, row->op->task_type);
    keep_operator(table, &table->names, row);
}

static void write_details(struct operator_table *table, const struct operator_row *row)
{
    if (recall_operator(table, &table->details, row, DETAIL_CELLS))
        return;
    summary_uint(table->out, row->op->blocks);
    summary_uint_if(table->out, row->task, row->op->mix_blocks);
    summary_string(table->out, table->capture, row->op->hf32);
    write_tensors(table, &row->op->inputs);
    write_tensors(table, &row->op->outputs);
    keep_operator(table, &table->details, row);
}

static void write_operator(struct operator_table *table, const struct device *device,
                           const struct operator_row *row)
{
    const struct capture *capture = table->capture;
    const struct task *task = row->task;
    struct task_key key = task ? task->key : (struct task_key){.context = NO_CONTEXT};
    struct summary *out = table->out;

    summary_device(out, device ? device->id : HOST_DEVICE);
    if (table->by_graph)
        summary_string(out, capture, capture_model_name(capture, row->model));
    summary_uint(out, row->model);
    summary_uint_if(out, task, key.id);
    summary_uint_if(out, task || row->on_host, row->on_host ? row->on_host->thread : key.stream);
    if (table->by_graph)
        summary_uint(out, capture->iteration.number);
    write_names(table, row);
    summary_instant(out, row->start);
    summary_micros(out, row->end - row->start);
    summary_micros(out, row->wait);
    write_details(table, row);
    summary_uint_if(out, key.context != NO_CONTEXT, key.context);
    if (table->sides_apart)
        write_pmu_sides(table, device, task);
    else
        write_pmu(table, device, task, false);
    summary_end_row(out);
}

static void write_operators(struct operator_table *table, const struct device *device)
{
    struct operator_rows rows = {.capture = table->capture, .device = device};

    for (const struct operator_row *row; (row = operator_rows_next(&rows));)
        write_operator(table, device, row);
}

/* The devices share one header: that of the first with PMU data. */
static void open_operator_table(struct operator_table *table, struct summaries *summaries)
{
    struct byte_list header = {0};

    array_each (device, &table->capture->devices)
        if (!table->layout.kinds)
            lay_out_pmu(&table->layout, table->capture->chip, device);
    table->pmu_cells = list_pmu_header(&table->layout, "", &table->pmu_header);
    bytes_append(&header, table->by_graph
                              ? "Device_id,Model Name,Model ID,Task ID,Stream ID,Infer ID,"
                              : "Device_id,Model ID,Task ID,Stream ID,");
    bytes_append(&header, OPERATOR_HEADER);
    bytes_append(&header, table->pmu_header.items);
    if (table->sides_apart)
        list_pmu_header(&table->layout, "mix_", &header);
    *array_push(&header) = '\0';
    table->out = summary_open(summaries, "op_summary", header.items);
    array_free(&header);
}

/* A device that counted other events than the header names shows none. */
static void enter_device(struct operator_table *table, const struct device *device)
{
    struct byte_list header = {0};

    lay_out_pmu(&table->layout, table->capture->chip, device);
    list_pmu_header(&table->layout, "", &header);
    if (!text_equal(header.items, table->pmu_header.items))
        table->layout.kinds = 0;
    array_free(&header);
}

void write_op_summary(const struct export *export, struct summaries *summaries)
{
    const struct capture *capture = export->capture;
    struct operator_table table = {.capture = capture, .by_graph = capture_is_one_graph(capture)};

    table.sides_apart = table.by_graph && capture->chip->split_cores;
    open_operator_table(&table, summaries);
    array_each (device, &capture->devices) {
        enter_device(&table, device);
        write_operators(&table, device);
    }
    write_operators(&table, NULL);
    summary_close(table.out);
    array_free(&table.pmu_header);
    memo_free(&table.names);
    memo_free(&table.details);
    memo_free(&table.idle);
}

void write_task_time(const struct export *export, struct summaries *summaries)
{
    const struct capture *capture = export->capture;
    struct summary *out = summary_open(summaries, "task_time",
                                       "Device_id,kernel_name,kernel_type,stream_id,task_id,"
                                       "task_time(us),task_start(us),task_stop(us)");

    array_each (device, &capture->devices) {
        array_each (task, &device->tasks) {
            /* The table has no column for the context: a divided task shows as its first part. */
            if (task->encloses || (task->key.context != 0 && task->key.context != NO_CONTEXT))
                continue;
            summary_device(out, device->id);
            summary_string(out, capture, task_launch_or_none(capture, task)->kernel);
            summary_string(out, capture, task_type(capture, task));
            summary_uint(out, task->key.stream);
            summary_uint(out, task->key.id);
            summary_micros(out, task->end - task->start);
            summary_instant(out, task->start);
            summary_instant(out, task->end);
            summary_end_row(out);
        }
    }
    summary_close(out);
}
