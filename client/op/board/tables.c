/* The columns of the metric CSVs. */
#include "client/op/board/board.h"

#include "client/op/board/counts.h"
#include "client/op/board/detail.h"
#include "common/xalloc.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum form {
    FORM_END,
    FORM_CORE_TIME,
    FORM_CORE_CYCLES,
    FORM_COUNT,
    FORM_TIME,
    FORM_RATIO,
    FORM_CUBE_SHARE, /* of the unit's busy cycles, split by the counts of each type */
    FORM_VECTOR_SHARE,
    FORM_CUBE_OPERATIONS,
    FORM_VECTOR_OPERATIONS,
    FORM_QUOTIENT,
    FORM_HIT_RATE,
    FORM_BANDWIDTH,
    FORM_HALF_BANDWIDTH,
    FORM_KILOBYTES,
    FORM_LINK_USE,
    FORM_ACTIVE_BANDWIDTH, /* `first` is a pipe */
    FORM_WAIT_ID,          /* `first` is the id */
};

struct column {
    const char *name;
    enum form form;
    unsigned first; /* enum board_count */
    unsigned second;
};

/* Columns that have values in the rows of these cores. */
struct section {
    const char *prefix;
    unsigned kinds;
    const struct column *columns;
};

#define COLUMNS(...) ((const struct column[]){__VA_ARGS__, {0}})
#define ON_CUBE (1U << CORE_CUBE)
#define ON_VECTOR (1U << CORE_VECTOR)

/* clang-format off */
#define SECTIONS(...) ((const struct section[]){__VA_ARGS__, {0}})
#define AIC(...) {"aic_", ON_CUBE, COLUMNS(__VA_ARGS__)}
#define AIV(...) {"aiv_", ON_VECTOR, COLUMNS(__VA_ARGS__)}
#define PLAIN(kinds, ...) {"", kinds, COLUMNS(__VA_ARGS__)}

#define COLUMN(name, form, count) {name, FORM_##form, COUNT_##count, 0}
#define PAIRED(name, form, first, second) {name, FORM_##form, COUNT_##first, COUNT_##second}
#define TOTALS COLUMN("time(us)", CORE_TIME, NONE), COLUMN("total_cycles", CORE_CYCLES, NONE)
#define RATIO(name, count) COLUMN(name "_ratio", RATIO, count)
#define TIME(name, count) COLUMN(name "_time(us)", TIME, count)
#define BUSY(name, unit) TIME(name, unit##_BUSY), RATIO(name, unit##_BUSY)
#define ACTIVE(name, pipe) {name "_active_bw(GB/s)", FORM_ACTIVE_BANDWIDTH, BOARD_PIPE_##pipe, 0}
#define RATE(name, count) COLUMN(name "(GB/s)", BANDWIDTH, count)
#define MOVER(name, pipe) \
    COLUMN(name "_instructions", COUNT, pipe##_INSTRUCTIONS), RATIO(name, pipe##_BUSY)
#define LINK(name, note, count) \
    COLUMN(name "_datas(KB)" note, KILOBYTES, count), \
    COLUMN(name "_bw_usage_rate(%)" note, LINK_USE, count)

#define ICACHE PAIRED("icache_miss_rate", QUOTIENT, ICACHE_MISSES, ICACHE_LOOKUPS)
#define SCALAR_ISSUE TIME("scalar_single", SINGLE_ISSUE), TIME("scalar_dual", DUAL_ISSUE)
#define MOVER_STALLS TIME("scalar_mte2_stall", MTE2_STALL), TIME("scalar_mte3_stall", MTE3_STALL)
#define SCALAR_WAITS TIME("scalar_wait_ib", FETCH_STALL), TIME("scalar_wait", SCALAR_WAIT)
#define MAIN_MEMORY RATE("main_mem_read_bw", GM_READ), RATE("main_mem_write_bw", GM_WRITE)
#define UB_AND_GM RATE("ub_to_gm_bw", UB_TO_GM), RATE("gm_to_ub_bw", GM_TO_UB)
#define MOVER_WAITS RATIO("mte2_wait", MTE2_WAIT), RATIO("mte3_wait", MTE3_WAIT)
#define CUBE_TYPES \
    RATIO("cube", CUBE_BUSY), COLUMN("cube_fp16_ratio", CUBE_SHARE, CUBE_FLOAT), \
    COLUMN("cube_int8_ratio", CUBE_SHARE, CUBE_INTEGER)
#define VECTOR_TYPES \
    RATIO("vec", VECTOR_BUSY), COLUMN("vec_fp32_ratio", VECTOR_SHARE, VECTOR_FP32), \
    COLUMN("vec_fp16_ratio", VECTOR_SHARE, VECTOR_FP16), \
    COLUMN("vec_int32_ratio", VECTOR_SHARE, VECTOR_S32), \
    COLUMN("vec_int16_ratio", VECTOR_SHARE, VECTOR_S16), \
    COLUMN("vec_misc_ratio", VECTOR_SHARE, VECTOR_MISC), \
    COLUMN("vec_fops", VECTOR_OPERATIONS, NONE)
#define L2_COLUMNS \
    COLUMN("write_cache_hit", COUNT, L2_WRITE_HITS), \
    COLUMN("write_cache_miss_allocate", COUNT, L2_WRITE_FILLS), \
    COLUMN("r0_read_cache_hit", COUNT, L2_PORT0_HITS), \
    COLUMN("r0_read_cache_miss_allocate", COUNT, L2_PORT0_FILLS), \
    COLUMN("r1_read_cache_hit", COUNT, L2_PORT1_HITS), \
    COLUMN("r1_read_cache_miss_allocate", COUNT, L2_PORT1_FILLS), \
    PAIRED("write_hit_rate(%)", HIT_RATE, L2_WRITE_HITS, L2_WRITES), \
    PAIRED("read_hit_rate(%)", HIT_RATE, L2_READ_HITS, L2_READS), \
    PAIRED("total_hit_rate(%)", HIT_RATE, L2_HITS, L2_LOOKUPS)
#define L0_COLUMNS \
    RATE("l0a_read_bw", L0A_TO_CUBE), RATE("l0a_write_bw", TO_L0A), \
    RATE("l0b_read_bw", L0B_TO_CUBE), RATE("l0b_write_bw", TO_L0B), \
    RATE("l0c_read_bw_cube", L0C_TO_CUBE), RATE("l0c_write_bw_cube", CUBE_TO_L0C)
#define UB_COLUMNS \
    RATE("ub_read_bw_vector", UB_TO_VECTOR), RATE("ub_write_bw_vector", VECTOR_TO_UB), \
    RATE("ub_read_bw_scalar", UB_TO_SCALAR), RATE("ub_write_bw_scalar", SCALAR_TO_UB)
#define CONFLICTS \
    RATIO("vec_total_cflt", ANY_CONFLICT), RATIO("vec_bankgroup_cflt", BANK_GROUP_CONFLICT), \
    RATIO("vec_bank_cflt", BANK_CONFLICT), RATIO("vec_resc_cflt", RESOURCE_CONFLICT), \
    RATIO("vec_mte_cflt", MTE_CONFLICT)

static const struct section *const groups[OP_FAMILY_COUNT][OP_METRIC_GROUP_COUNT] = {
    [OP_FAMILY_A2] = {
        [OP_METRIC_ARITHMETIC] = SECTIONS(
            AIC(TOTALS, CUBE_TYPES,
                PAIRED("cube_fops", CUBE_OPERATIONS, CUBE_FLOAT_INSTRUCTIONS,
                       CUBE_INTEGER_INSTRUCTIONS),
                COLUMN("cube_total_instr_number", COUNT, CUBE_INSTRUCTIONS),
                COLUMN("cube_fp_instr_number", COUNT, CUBE_FLOAT_INSTRUCTIONS),
                COLUMN("cube_int_instr_number", COUNT, CUBE_INTEGER_INSTRUCTIONS)),
            AIV(TOTALS, VECTOR_TYPES)),
        [OP_METRIC_L2_CACHE] = SECTIONS(AIC(TOTALS, L2_COLUMNS), AIV(TOTALS, L2_COLUMNS)),
        [OP_METRIC_MEMORY] = SECTIONS(
            /* This one column counts 128 bytes for a request that has 256 everywhere else. */
            AIC(TOTALS, COLUMN("l1_read_bw(GB/s)", HALF_BANDWIDTH, L1_READ),
                RATE("l1_write_bw", L1_WRITE), MAIN_MEMORY, MOVER("mte1", MTE1),
                MOVER("mte2", MTE2), MOVER("mte3", MTE3)),
            AIV(TOTALS, UB_AND_GM, MAIN_MEMORY, MOVER("mte2", MTE2), MOVER("mte3", MTE3)),
            PLAIN(ON_CUBE | ON_VECTOR, COLUMN("read_main_memory_datas(KB)", KILOBYTES, GM_READ),
                  COLUMN("write_main_memory_datas(KB)", KILOBYTES, GM_WRITE)),
            PLAIN(ON_CUBE, LINK("GM_to_L1", "", GM_TO_L1), LINK("L1_to_GM", "(estimate)", L1_TO_GM),
                  LINK("L0C_to_L1", "", L0C_TO_L1), LINK("L0C_to_GM", "", L0C_TO_GM)),
            PLAIN(ON_VECTOR, LINK("GM_to_UB", "", GM_TO_UB), LINK("UB_to_GM", "", UB_TO_GM))),
        [OP_METRIC_MEMORY_L0] = SECTIONS(AIC(TOTALS, L0_COLUMNS), AIV(TOTALS)),
        [OP_METRIC_MEMORY_UB] = SECTIONS(AIC(TOTALS), AIV(TOTALS, UB_COLUMNS)),
        [OP_METRIC_PIPE] = SECTIONS(
            AIC(TOTALS, BUSY("cube", CUBE), BUSY("mte1", MTE1), BUSY("mte2", MTE2),
                BUSY("mte3", MTE3), ACTIVE("mte3", MTE3), BUSY("fixpipe", FIXPIPE),
                ACTIVE("fixpipe", FIXPIPE), ICACHE, BUSY("scalar", SCALAR), SCALAR_ISSUE,
                TIME("scalar_mte1_stall", MTE1_STALL), MOVER_STALLS,
                TIME("scalar_cube_stall", CUBE_STALL), SCALAR_WAITS),
            AIV(TOTALS, BUSY("vec", VECTOR), BUSY("mte2", MTE2), ACTIVE("mte2", MTE2),
                BUSY("mte3", MTE3), ACTIVE("mte3", MTE3), ICACHE, BUSY("scalar", SCALAR),
                SCALAR_ISSUE, MOVER_STALLS, TIME("scalar_stall_by_ub", UB_STALL),
                TIME("scalar_vector_stall", VECTOR_STALL), SCALAR_WAITS)),
        [OP_METRIC_CONFLICT] = SECTIONS(
            AIC(TOTALS, RATIO("cube_wait", CUBE_WAIT), RATIO("mte1_wait", MTE1_WAIT), MOVER_WAITS),
            AIV(TOTALS, CONFLICTS, RATIO("vec_wait", VECTOR_WAIT), MOVER_WAITS)),
    },
    [OP_FAMILY_310P] = {
        [OP_METRIC_ARITHMETIC] = SECTIONS(
            AIC(TOTALS, CUBE_TYPES, PAIRED("cube_fops", CUBE_OPERATIONS, CUBE_FLOAT, CUBE_INTEGER),
                COLUMN("cube_total_instr_number", COUNT, CUBE_INSTRUCTIONS), VECTOR_TYPES)),
        [OP_METRIC_L2_CACHE] = SECTIONS(
            AIC(PAIRED("l2_cache_hit_rate(%)", HIT_RATE, L2_HITS, L2_LOOKUPS))),
        [OP_METRIC_MEMORY] = SECTIONS(
            AIC(TOTALS, RATE("l1_read_bw", L1_READ), RATE("l1_write_bw", L1_WRITE), UB_AND_GM,
                MAIN_MEMORY, MOVER("mte1", MTE1), MOVER("mte2", MTE2), MOVER("mte3", MTE3))),
        [OP_METRIC_MEMORY_L0] = SECTIONS(
            AIC(TOTALS, L0_COLUMNS, RATE("l0c_read_bw", L0C_TO_VECTOR),
                RATE("l0c_write_bw", VECTOR_TO_L0C))),
        [OP_METRIC_MEMORY_UB] = SECTIONS(AIC(TOTALS, UB_COLUMNS)),
        [OP_METRIC_PIPE] = SECTIONS(
            AIC(TOTALS, BUSY("cube", CUBE), BUSY("scalar", SCALAR), BUSY("mte1", MTE1),
                BUSY("mte2", MTE2), BUSY("mte3", MTE3), ICACHE, BUSY("vec", VECTOR))),
        [OP_METRIC_CONFLICT] = SECTIONS(
            AIC(TOTALS, RATIO("cube_wait", CUBE_WAIT), RATIO("vec_wait", VECTOR_WAIT),
                RATIO("mte1_wait", MTE1_WAIT), MOVER_WAITS, CONFLICTS)),
    },
};

static const struct section detail_section = AIC(ACTIVE("mte1", MTE1), ACTIVE("mte2", MTE2));
/* clang-format on */

static float share_ratio(const struct board_kernel *kernel, const struct board_core *core,
                         double part, enum board_count whole, enum board_count busy)
{
    double all = board_count(kernel, core, whole);
    double scaled = part * board_count(kernel, core, busy);

    return board_ratio(kernel, core, all != 0 || isnan(scaled) ? floor(scaled / all) : 0);
}

static double vector_operations(const struct board_kernel *kernel, const struct board_core *core)
{
    double sum = 0;

    for (size_t i = 0; i < BOARD_VECTOR_TYPES; i++)
        sum += board_count(kernel, core, board_vector_types[i].count) *
               board_vector_types[i].operations[kernel->soc.family];
    return sum;
}

static double cell(const struct board_kernel *kernel, const struct board_core *core,
                   const struct column *column)
{
    bool of_count = column->form < FORM_ACTIVE_BANDWIDTH;
    double first = of_count ? board_count(kernel, core, column->first) : 0;
    double second = board_count(kernel, core, column->second);

    switch (column->form) {
    case FORM_CORE_TIME:
        return board_core_time(kernel, core);
    case FORM_CORE_CYCLES:
        return board_core_cycles(kernel, core);
    case FORM_TIME:
        return board_cycles_time(kernel, first);
    case FORM_RATIO:
        return board_ratio(kernel, core, first);
    case FORM_CUBE_SHARE:
        return share_ratio(kernel, core, first, COUNT_CUBE_TYPED, COUNT_CUBE_BUSY);
    case FORM_VECTOR_SHARE:
        return share_ratio(kernel, core, first, COUNT_VECTOR_INSTRUCTIONS, COUNT_VECTOR_BUSY);
    case FORM_CUBE_OPERATIONS:
        return first * BOARD_CUBE_FLOAT_OPERATIONS + second * BOARD_CUBE_INTEGER_OPERATIONS;
    case FORM_VECTOR_OPERATIONS:
        return vector_operations(kernel, core);
    case FORM_QUOTIENT:
        return board_quotient(first, second);
    case FORM_HIT_RATE:
        return first > second ? NAN : board_quotient(PERCENT * first, second);
    case FORM_BANDWIDTH:
        return board_bandwidth(kernel, core, column->first, first);
    case FORM_HALF_BANDWIDTH:
        return board_bandwidth(kernel, core, column->first, first) / 2;
    case FORM_KILOBYTES:
        return first * board_request_bytes(kernel, column->first) / KIB;
    case FORM_LINK_USE:
        return board_link_use(kernel, core, column->first);
    case FORM_ACTIVE_BANDWIDTH:
        return board_active_bandwidth(kernel, core, column->first);
    case FORM_WAIT_ID:
        return board_cycles_time(kernel, board_wait_id(kernel, core, column->first));
    default:
        return first;
    }
}

/* Tells whether any row has a value above 0. */
static bool add_column(const struct board_kernel *kernel, const struct section *section,
                       const struct column *column, struct board_table *table)
{
    struct board_column *added = array_push(table);
    bool used = false;

    snprintf(added->name, sizeof(added->name), "%s%s", section->prefix, column->name);
    added->is_count = column->form == FORM_CORE_CYCLES || column->form == FORM_COUNT ||
                      column->form == FORM_CUBE_OPERATIONS ||
                      column->form == FORM_VECTOR_OPERATIONS;
    added->values = xcalloc(kernel->cores.count + 1, sizeof(double));
    for (size_t row = 0; row < kernel->cores.count; row++) {
        const struct board_core *core = &kernel->cores.items[row];
        double value = section->kinds >> core->kind & 1 ? cell(kernel, core, column) : NAN;

        added->values[row] = isfinite(value) ? value : NAN;
        used |= value > 0;
    }
    return used;
}

static void add_section(const struct board_kernel *kernel, const struct section *section,
                        struct board_table *table)
{
    for (const struct column *column = section->columns; column->form; column++)
        add_column(kernel, section, column, table);
}

/* Only the flags that some core waited for get a column. */
static void add_wait_ids(const struct board_kernel *kernel, const struct section *section,
                         struct board_table *table)
{
    static const unsigned by_name[BOARD_WAIT_IDS] = {0, 10, 11, 12, 13, 14, 15, 1,
                                                     2, 3,  4,  5,  6,  7,  8,  9};

    for (size_t i = 0; i < BOARD_WAIT_IDS; i++) {
        char name[sizeof("scalar_wait_id4294967295_time(us)")];

        snprintf(name, sizeof(name), "scalar_wait_id%u_time(us)", by_name[i]);
        if (!add_column(kernel, section, &(struct column){name, FORM_WAIT_ID, by_name[i], 0},
                        table))
            free(table->items[--table->count].values);
    }
}

void board_table_build(const struct board_kernel *kernel, enum op_metric group,
                       struct board_table *table)
{
    const struct section *sections = groups[kernel->soc.family][group];

    *table = (struct board_table){0};
    for (const struct section *section = sections; section->prefix; section++)
        add_section(kernel, section, table);
    if (group != OP_METRIC_PIPE || kernel->soc.family != OP_FAMILY_A2)
        return;
    for (const struct section *section = sections; section->prefix; section++)
        add_wait_ids(kernel, section, table);
    if (kernel->detail->has_moves)
        add_section(kernel, &detail_section, table);
}

void board_table_free(struct board_table *table)
{
    array_each (column, table)
        free(column->values);
    array_free(table);
}
