#include "client/op/simulator/instruction_table.h"

#include "client/base/sort.h"
#include "common/xalloc.h"

enum measure {
    MEASURE_CALLS,
    MEASURE_CYCLES,
    MEASURE_REGISTERS,
    MEASURE_BYTES,
    MEASURE_VECTOR_USE,
    MEASURE_READ_CONFLICTS,
    MEASURE_WRITE_CONFLICTS,
};

static const struct instruction_cell empty_cell = {
    .measures = {0, NO_MEASURE, NO_MEASURE, NO_MEASURE, 0}};

DEFINE_SORT(sort_rows, struct instruction_row, a->pc < b->pc)

static void add_cell(struct instruction_cell *sum, const struct instruction_cell *cell)
{
    struct measures *to = &sum->measures;
    const struct measures *from = &cell->measures;

    sum->calls += cell->calls;
    sum->cycles += cell->cycles;
    to->bytes += from->bytes;
    if (to->vector_percent < 0 ||
        (from->vector_percent >= 0 && from->vector_percent < to->vector_percent))
        to->vector_percent = from->vector_percent;
    to->read_conflicts = (int8_t)MAX_OF(to->read_conflicts, from->read_conflicts);
    to->write_conflicts = (int8_t)MAX_OF(to->write_conflicts, from->write_conflicts);
    to->live_registers = (int16_t)MAX_OF(to->live_registers, from->live_registers);
}

/* A flag's detail is its pipe, the waiting pipe and its id. Shown are the other pipe and the id. */
static bool describe_flag(struct byte_list *text, const char *detail, bool sets)
{
    const char *values[3];

    for (size_t i = 0; i < COUNT_OF(values); i++) {
        if (!(detail = strchr(detail, ':')))
            return false;
        values[i] = ++detail;
    }
    bytes_add(text, values[sets], strcspn(values[sets], ","));
    bytes_append(text, " ID:");
    bytes_add(text, values[2], strcspn(values[2], ","));
    return true;
}

/* The operands without their values, which differ from one execution to the next. */
static void describe_operands(struct byte_list *text, const char *detail)
{
    while (*detail) {
        size_t length = strcspn(detail, ",");
        const char *value = memmem(detail, length, "=0x", strlen("=0x"));

        value = value ? value : memmem(detail, length, ":0x", strlen(":0x"));
        bytes_add(text, detail, value ? (size_t)(value - detail) : length);
        detail += length + (detail[length] == ',');
        bytes_append(text, *detail ? "," : "");
    }
}

static uint32_t add_row(struct instruction_table *table, const struct core_run *run,
                        const struct site *site)
{
    const char *detail = run->details.items + site->detail;
    struct byte_list text = {0};

    bytes_append(&text, site_name(run, site));
    bytes_append(&text, " ");
    if (!role_is_flag(site->role) || !describe_flag(&text, detail, site->role == ROLE_SET_FLAG))
        describe_operands(&text, detail);
    *array_push(&table->rows) = (struct instruction_row){
        site->pc, table->cells.count, pool_add(&table->sources, text.items, text.count),
        site->table_pipe};
    for (size_t core = 0; core < table->capacity; core++)
        *array_push(&table->cells) = empty_cell;
    array_free(&text);
    map_put(&table->row_of_pc, site->pc, (uint32_t)table->rows.count - 1);
    return (uint32_t)table->rows.count - 1;
}

void instruction_table_add(struct instruction_table *table, const char *core,
                           const struct core_run *run)
{
    array_each (site, &run->sites) {
        if (!run->sites.items[site->leader].totals.calls)
            continue;

        uint32_t row = map_get(&table->row_of_pc, site->pc);

        row = row == NO_ROW ? add_row(table, run, site) : row;
        add_cell(
            &table->cells.items[table->rows.items[row].first_cell + table->cores.count],
            &(struct instruction_cell){site->totals.calls, site->totals.cycles, site->measures});
    }
    *array_push(&table->cores) = xstrdup(core);
}

static void put_measure(struct json_writer *json, enum measure measure,
                        const struct instruction_cell *cell)
{
    const int64_t integers[] = {
        [MEASURE_CALLS] = (int64_t)cell->calls,
        [MEASURE_CYCLES] = (int64_t)cell->cycles,
        [MEASURE_REGISTERS] = cell->measures.live_registers,
        [MEASURE_BYTES] = cell->measures.bytes ? (int64_t)cell->measures.bytes : NO_MEASURE,
        [MEASURE_READ_CONFLICTS] = cell->measures.read_conflicts,
        [MEASURE_WRITE_CONFLICTS] = cell->measures.write_conflicts,
    };

    if (measure == MEASURE_VECTOR_USE)
        visualize_put_float(json, NULL, cell->measures.vector_percent);
    else
        json_put_int(json, NULL, integers[measure]);
}

static void put_by_core(struct json_writer *json, const struct hot_column *column,
                        struct hot_rows rows)
{
    const struct instruction_table *table = rows.context;

    json_open(json, column->name, '[');
    for (size_t core = 0; core < table->cores.count; core++) {
        struct instruction_cell sum = empty_cell;

        for (size_t i = 0; i < rows.count; i++)
            add_cell(&sum, &table->cells.items[table->rows.items[rows.items[i]].first_cell + core]);
        put_measure(json, column->measure, &sum);
    }
    json_close(json, ']');
}

static const struct hot_column columns[] = {
    {"Instructions Executed", HOT_INTEGER, true, put_by_core, MEASURE_CALLS},
    {"Cycles", HOT_INTEGER, true, put_by_core, MEASURE_CYCLES},
    {"GPR Count", HOT_INTEGER, true, put_by_core, MEASURE_REGISTERS},
    {"Process Bytes", HOT_INTEGER, true, put_by_core, MEASURE_BYTES},
    {"Vector Utilization Percentage", HOT_PERCENTAGE, false, put_by_core, MEASURE_VECTOR_USE},
    {"UB Read Conflict", HOT_INTEGER, false, put_by_core, MEASURE_READ_CONFLICTS},
    {"UB Write Conflict", HOT_INTEGER, false, put_by_core, MEASURE_WRITE_CONFLICTS},
};

void instruction_table_write(struct instruction_table *table, struct visualize_writer *writer,
                             struct source_lines *lines, uint64_t start_pc)
{
    struct ARRAY_OF(struct hot_instruction) instructions = {0};

    sort_rows(table->rows.items, table->rows.count);
    array_each (row, &table->rows)
        *array_push(&instructions) = (struct hot_instruction){
            row->pc, pipe_rows[row->pipe].name, pool_get(&table->sources, row->source).text};
    hot_spots_write(writer, &(struct hot_spots){
                                .cores = (const char *const *)table->cores.items,
                                .core_count = table->cores.count,
                                .instructions = instructions.items,
                                .instruction_count = instructions.count,
                                .columns = columns,
                                .column_count = COUNT_OF(columns),
                                .context = table,
                                .lines = lines,
                                .start_pc = start_pc,
                            });
    array_free(&instructions);
}

void instruction_table_free(struct instruction_table *table)
{
    text_list_free(&table->cores);
    array_free(&table->rows);
    array_free(&table->cells);
    map_free(&table->row_of_pc);
    pool_free(&table->sources);
}
