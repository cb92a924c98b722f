/* The tables under the memory heatmap. */
#include "client/op/board/advice.h"
#include "client/op/board/views.h"

#include <stdio.h>

enum layout {
    LAYOUT_CACHE,
    LAYOUT_LINKS,
    LAYOUT_PEAKS, /* links, and their use of the peak */
    LAYOUT_PIPES,
    LAYOUT_SCALAR,
};

enum owner {
    OWNER_BLOCK,
    OWNER_EACH_CORE,
    OWNER_CUBE,
    OWNER_VECTOR,
};

struct row {
    const char *name;
    enum board_count count;
    enum board_count misses; /* of a cache */
    enum owner only;         /* in a table of each core: the kind that has the row */
};

struct table {
    const char *name;
    enum layout layout;
    enum owner owner;
    const struct row *rows;
};

/* clang-format off */
static const char *const *const headers[] = {
    [LAYOUT_CACHE] = (const char *const[]){"", "hit", "miss", "total", "hit rate(%)", NULL},
    [LAYOUT_LINKS] = (const char *const[]){"", "requests", "throughput(GB/s)", NULL},
    [LAYOUT_PEAKS] = (const char *const[]){"", "requests", "throughput(GB/s)", "peak(%)", NULL},
    [LAYOUT_PIPES] = (const char *const[]){"", "instructions", "cycle", "wait cycles",
                                           "active rate(%)", "active bw(GB/s)", NULL},
    [LAYOUT_SCALAR] = (const char *const[]){"", "cycle", "time(us)", NULL},
};

#define TABLE(name, layout, owner, ...) \
    {name, LAYOUT_##layout, OWNER_##owner, (const struct row[]){__VA_ARGS__, {0}}}
#define ROW(text, what) {.name = (text), .count = COUNT_##what}
#define ROW_OF(owner, text, what) {.name = (text), .count = COUNT_##what, .only = OWNER_##owner}
#define CACHE(text, what, missed) {.name = (text), .count = COUNT_##what, .misses = COUNT_##missed}

#define CACHE_TOTALS \
    CACHE("L2 Cache Total", L2_HITS, L2_FILLS), CACHE("iCache Total", ICACHE_HITS, ICACHE_MISSES)
#define CUBE_ROWS \
    ROW("Cube Read L0A", L0A_TO_CUBE), ROW("Cube Read L0B", L0B_TO_CUBE), \
    ROW("Cube Write L0C", CUBE_TO_L0C)
#define GM_TABLE \
    TABLE("GM", LINKS, EACH_CORE, ROW("Read Main Memory", GM_READ), \
          ROW("Write Main Memory", GM_WRITE))
#define L0_TABLE(buffer, source) \
    TABLE(#buffer, LINKS, CUBE, ROW(#buffer " Read MTE", TO_##buffer), \
          ROW(#buffer " Write Cube", buffer##_TO_CUBE), ROW(#buffer " Read " source, TO_##buffer))
#define UB_ROWS \
    ROW("UB Read MTE", GM_TO_UB), ROW("UB Write MTE", UB_TO_GM), ROW("UB Read GM", GM_TO_UB), \
    ROW("UB Write GM", UB_TO_GM), ROW("UB Write Vector", UB_TO_VECTOR), \
    ROW("UB Read Vector", VECTOR_TO_UB), ROW("UB Read Scalar", UB_TO_SCALAR), \
    ROW("UB Write Scalar", SCALAR_TO_UB)
#define VECTOR_TABLE \
    TABLE("Vector", LINKS, VECTOR, ROW("Vector Write UB", VECTOR_TO_UB), \
          ROW("Vector Read UB", UB_TO_VECTOR))
#define PIPE_TABLE {"Pipe", LAYOUT_PIPES, OWNER_EACH_CORE, NULL}

/* In order of name. */
static const struct table *const tables[OP_FAMILY_COUNT] = {
    [OP_FAMILY_A2] = (const struct table[]){
        TABLE("Cache", CACHE, BLOCK, CACHE("L2 Cache Write", L2_WRITE_HITS, L2_WRITE_FILLS),
              CACHE("L2 Cache Read", L2_READ_HITS, L2_READ_FILLS), CACHE_TOTALS),
        TABLE("Cube", LINKS, CUBE, CUBE_ROWS, ROW("Cube Read L0C", L0C_TO_CUBE)),
        GM_TABLE, L0_TABLE(L0A, "L1/GM"), L0_TABLE(L0B, "L1/GM"),
        TABLE("L0C", PEAKS, CUBE, ROW("L0C Read Cube", CUBE_TO_L0C),
              ROW("L0C Write Cube", L0C_TO_CUBE), ROW("L0C Write GM", L0C_TO_GM),
              ROW("L0C Write L1", L0C_TO_L1)),
        TABLE("L1", PEAKS, CUBE, ROW("L1 Read MTE", GM_TO_L1), ROW("L1 Write MTE", L1_READ),
              ROW("L1 Write L0A/L0B", L1_TO_L0), ROW("L1 Read L0C", L0C_TO_L1),
              ROW("L1 Write GM", L1_TO_GM), ROW("L1 Read GM", GM_TO_L1)),
        PIPE_TABLE,
        TABLE("Scalar", SCALAR, EACH_CORE, ROW("Scalar Time", SCALAR_BUSY),
              ROW("Scalar Single", SINGLE_ISSUE), ROW("Scalar Dual", DUAL_ISSUE),
              ROW_OF(CUBE, "Scalar Mte1 Stall", MTE1_STALL), ROW("Scalar Mte2 Stall", MTE2_STALL),
              ROW("Scalar Mte3 Stall", MTE3_STALL), ROW("Scalar WAIT IB", FETCH_STALL),
              ROW("Scalar Wait", SCALAR_WAIT), ROW_OF(CUBE, "Scalar Cube Stall", CUBE_STALL),
              ROW_OF(VECTOR, "Scalar Ub Stall", UB_STALL),
              ROW_OF(VECTOR, "Scalar Vector Stall", VECTOR_STALL)),
        TABLE("UB", PEAKS, VECTOR, UB_ROWS), VECTOR_TABLE, {0}},
    [OP_FAMILY_310P] = (const struct table[]){
        TABLE("Cache", CACHE, BLOCK, CACHE_TOTALS),
        TABLE("Cube", LINKS, CUBE, CUBE_ROWS),
        GM_TABLE, L0_TABLE(L0A, "L1"), L0_TABLE(L0B, "L1"),
        TABLE("L0C", LINKS, CUBE, ROW("L0C Read Cube", CUBE_TO_L0C),
              ROW("L0C Write UB", VECTOR_TO_L0C), ROW("L0C Read UB", L0C_TO_VECTOR)),
        TABLE("L1", LINKS, CUBE, ROW("L1 Read MTE", L1_WRITE), ROW("L1 Write MTE", L1_READ),
              ROW("L1 Read L0A/L0B/UB", L1_WRITE), ROW("L1 Write GM/UB", L1_READ)),
        PIPE_TABLE,
        TABLE("UB", LINKS, VECTOR, UB_ROWS, ROW("UB Write L0C", VECTOR_TO_L0C),
              ROW("UB Read L0C", L0C_TO_VECTOR)),
        VECTOR_TABLE, {0}},
};
/* clang-format on */

struct sheet {
    const struct board_kernel *kernel;
    struct json_writer *json;
    struct board_block block;
    const struct board_core *core;
    size_t rows;
};

static bool owns(const struct sheet *sheet, enum owner owner)
{
    return owner < OWNER_CUBE || board_core_acts_as(sheet->kernel, sheet->core,
                                                    owner == OWNER_CUBE ? CORE_CUBE : CORE_VECTOR);
}

static void begin_row(struct sheet *sheet, const char *name)
{
    json_open(sheet->json, NULL, '{');
    json_put_string(sheet->json, "name", name);
    json_open(sheet->json, "value", '[');
    sheet->rows++;
}

static void end_row(struct sheet *sheet)
{
    json_close(sheet->json, ']');
    json_close(sheet->json, '}');
}

static void put_cycles_row(struct sheet *sheet, const char *name, double cycles)
{
    begin_row(sheet, name);
    board_put_count(sheet->json, NULL, cycles);
    board_put_real(sheet->json, NULL, board_cycles_time(sheet->kernel, cycles));
    end_row(sheet);
}

static void put_cache_row(struct sheet *sheet, const struct row *row)
{
    double hits = board_block_count(sheet->kernel, sheet->block, row->count);
    double misses = board_block_count(sheet->kernel, sheet->block, row->misses);

    begin_row(sheet, row->name);
    board_put_count(sheet->json, NULL, hits);
    board_put_count(sheet->json, NULL, misses);
    board_put_count(sheet->json, NULL, hits + misses);
    board_put_real(sheet->json, NULL, board_percent(hits, hits + misses));
    end_row(sheet);
}

static void put_link_row(struct sheet *sheet, const struct row *row, bool with_peak)
{
    double requests = board_count(sheet->kernel, sheet->core, row->count);

    begin_row(sheet, row->name);
    board_put_count(sheet->json, NULL, requests);
    board_put_real(sheet->json, NULL,
                   board_bandwidth(sheet->kernel, sheet->core, row->count, requests));
    if (with_peak)
        board_put_real(sheet->json, NULL, board_link_use(sheet->kernel, sheet->core, row->count));
    end_row(sheet);
}

static void put_pipe_rows(struct sheet *sheet)
{
    const struct board_kernel *kernel = sheet->kernel;
    const struct board_core *core = sheet->core;
    bool unified = kernel->soc.family == OP_FAMILY_310P;
    bool lacks_cube_pipes = kernel->type == BOARD_TYPE_MIX && core->kind == CORE_VECTOR;

    for (enum board_pipe pipe = 0; pipe < BOARD_PIPE_COUNT; pipe++) {
        const struct board_pipe_counts *counts = &board_pipes[pipe];

        if ((pipe == BOARD_PIPE_FIXPIPE && (unified || lacks_cube_pipes)) ||
            (pipe == BOARD_PIPE_MTE1 && lacks_cube_pipes))
            continue;
        begin_row(sheet, counts->name);
        board_put_count(sheet->json, NULL, board_count(kernel, core, counts->instructions));
        board_put_count(sheet->json, NULL, board_count(kernel, core, counts->busy));
        board_put_count(sheet->json, NULL, board_count(kernel, core, counts->wait));
        board_put_real(sheet->json, NULL, board_busy_percent(kernel, core, counts->busy));
        if (!unified)
            board_put_real(sheet->json, NULL, board_active_bandwidth(kernel, core, pipe));
        end_row(sheet);
    }
}

static void put_wait_rows(struct sheet *sheet)
{
    for (unsigned id = 0; id < BOARD_WAIT_IDS; id++) {
        double cycles = board_wait_id(sheet->kernel, sheet->core, id);
        char name[BOARD_NUMBER_SIZE];

        if (cycles > 0) {
            snprintf(name, sizeof(name), "Scalar Internuclear ID%u", id);
            put_cycles_row(sheet, name, cycles);
        }
    }
}

static void put_rows(struct sheet *sheet, const struct table *table)
{
    for (const struct row *row = table->rows; row && row->name; row++) {
        if (!owns(sheet, row->only))
            continue;
        if (table->layout == LAYOUT_CACHE)
            put_cache_row(sheet, row);
        else if (table->layout == LAYOUT_SCALAR)
            put_cycles_row(sheet, row->name, board_count(sheet->kernel, sheet->core, row->count));
        else
            put_link_row(sheet, row, table->layout == LAYOUT_PEAKS);
    }
    if (table->layout == LAYOUT_PIPES)
        put_pipe_rows(sheet);
    if (table->layout == LAYOUT_SCALAR)
        put_wait_rows(sheet);
}

static void put_table_name(const struct sheet *sheet, const struct table *table)
{
    char name[BOARD_NUMBER_SIZE];

    if (sheet->kernel->type != BOARD_TYPE_MIX || table->owner == OWNER_BLOCK ||
        table->owner == OWNER_CUBE)
        snprintf(name, sizeof(name), "%s", table->name);
    else if (sheet->core->kind == CORE_CUBE)
        snprintf(name, sizeof(name), "%s Cube", table->name);
    else
        snprintf(name, sizeof(name), "%s%s Core%u", table->name,
                 table->owner == OWNER_EACH_CORE ? " Vector" : "", sheet->core->sub_block);
    json_put_string(sheet->json, "table_name", name);
}

static void put_table(struct sheet sheet, const struct table *table)
{
    size_t columns = 0;

    while (headers[table->layout][columns])
        columns++;
    /* The 310P does not count what a pipe's bandwidth needs. */
    columns -= table->layout == LAYOUT_PIPES && sheet.kernel->soc.family == OP_FAMILY_310P;
    json_open(sheet.json, NULL, '{');
    board_put_texts(sheet.json, "header_name", headers[table->layout], columns);
    json_open(sheet.json, "row", '[');
    put_rows(&sheet, table);
    json_close(sheet.json, ']');
    board_put_size(sheet.json, sheet.rows, columns - 1);
    put_table_name(&sheet, table);
    json_close(sheet.json, '}');
}

static void put_block(struct sheet sheet)
{
    struct text_list advice = {0};

    board_advise_pipes(sheet.kernel, sheet.block, &advice);
    json_open(sheet.json, NULL, '{');
    board_put_advice(sheet.json, &advice);
    board_put_block_id(sheet.kernel, sheet.json, "block_id", sheet.block.first);
    json_open(sheet.json, "table_detail", '[');
    for (const struct table *table = tables[sheet.kernel->soc.family]; table->name; table++) {
        for (sheet.core = sheet.block.first; sheet.core < sheet.block.end; sheet.core++) {
            if (owns(&sheet, table->owner))
                put_table(sheet, table);
            if (table->owner == OWNER_BLOCK)
                break;
        }
    }
    json_close(sheet.json, ']');
    json_put_string(sheet.json, "table_op_type", board_type_name(sheet.kernel->type));
    json_close(sheet.json, '}');
}

void board_view_memory_tables(const struct board_kernel *kernel, struct json_writer *json)
{
    json_open(json, NULL, '{');
    json_open(json, "table_per_block", '[');
    for (struct sheet sheet = {.kernel = kernel, .json = json};
         board_next_block(kernel, &sheet.block);)
        put_block(sheet);
    json_close(json, ']');
    json_close(json, '}');
}
