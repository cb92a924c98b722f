#include "common/ascend/metrics.h"

#include "common/text.h"

#include <stdio.h>

#define HERTZ_PER_MEGAHERTZ 1e6
#define BITS_PER_GIGABYTE 0x1p33

enum {
    CUBE = 1 << CORE_CUBE,
    VECTOR = 1 << CORE_VECTOR,
    BOTH = CUBE | VECTOR,
};

/* Their vector units take fewer integer and miscellaneous operands at once. */
#define NARROW_CHIPS CHIPS_310P

struct formula {
    const char *name;
    enum metric_form form;
    unsigned cores;
    struct {
        uint16_t event;
        double weight;
    } terms[METRIC_MAX_TERMS]; /* up to the first weight of 0 */
    uint16_t divisor;          /* 0 for the cycles */
    uint32_t chips;            /* 0 for all */
};

/* clang-format off */
#define FORMULA(form_, name_, cores_, ...) \
    {.name = (name_), .form = (form_), .cores = (cores_), .terms = {__VA_ARGS__}}
#define PIPE(...) FORMULA(METRIC_PIPE, __VA_ARGS__)
#define RATIO(...) FORMULA(METRIC_RATIO, __VA_ARGS__)
#define COUNT(...) FORMULA(METRIC_COUNT, __VA_ARGS__)
#define KILOBYTES(...) FORMULA(METRIC_KILOBYTES, __VA_ARGS__)
#define BANDWIDTH(...) FORMULA(METRIC_BANDWIDTH, __VA_ARGS__)
#define QUOTIENT(name_, cores_, event, divisor_) \
    {.name = (name_), .form = METRIC_RATIO, .cores = (cores_), .terms = {{event, 1}}, .divisor = (divisor_)}

/*
 * Rows are in column order. Generations of chips count a metric with different events, so a name
 * may have several rows: the first whose events were counted is taken.
 */
static const struct formula pipes[] = {
    PIPE("vec", VECTOR, {0x8, 1}),
    PIPE("vec", VECTOR, {0x501, 1}),
    PIPE("mac", CUBE, {0xa, 1}),
    PIPE("mac", CUBE, {0x416, 1}, {0x417, 1}),
    PIPE("mac", CUBE, {0x301, 1}),
    PIPE("scalar", BOTH, {0x9, 1}),
    PIPE("scalar", BOTH, {0x1, 1}),
    PIPE("mte1", CUBE, {0xb, 1}),
    PIPE("mte1", CUBE, {0x302, 1}),
    PIPE("mte1", CUBE, {0x701, 1}),
    PIPE("mte2", BOTH, {0xc, 1}),
    PIPE("mte2", BOTH, {0x202, 1}),
    PIPE("mte3", BOTH, {0xd, 1}),
    PIPE("mte3", BOTH, {0x203, 1}),
    PIPE("fixpipe", CUBE, {0x303, 1}),
    PIPE("fixpipe", CUBE, {0x714, 1}),
    QUOTIENT("icache_miss_rate", BOTH, 0x55, 0x54),
    QUOTIENT("icache_miss_rate", BOTH, 0x35, 0x34),
};

static const struct formula pipeline_execution[] = {
    PIPE("vec_exe", VECTOR, {0x12c, 1}),
    PIPE("mac_exe", CUBE, {0x49, 1}, {0x4a, 1}),
    PIPE("scalar_exe", BOTH, {0x9, 1}),
    PIPE("mte1_exe", CUBE, {0x302, 1}),
    PIPE("mte2_exe", BOTH, {0xc, 1}),
    PIPE("mte3_exe", BOTH, {0xd, 1}),
    PIPE("fixpipe_exe", CUBE, {0x303, 1}),
};

static const struct formula arithmetic[] = {
    RATIO("mac_fp16_ratio", CUBE, {0x49, 1}),
    RATIO("mac_fp16_ratio", CUBE, {0x323, 1}),
    RATIO("mac_int8_ratio", CUBE, {0x4a, 1}),
    RATIO("mac_int8_ratio", CUBE, {0x324, 1}),
    RATIO("vec_fp32_ratio", VECTOR, {0x4b, 1}),
    RATIO("vec_fp16_ratio", VECTOR, {0x4c, 1}, {0x4d, 1}),
    RATIO("vec_int32_ratio", VECTOR, {0x4e, 1}),
    RATIO("vec_misc_ratio", VECTOR, {0x4f, 1}),
    COUNT("cube_fops", CUBE, {0x49, 8192}, {0x4a, 16384}),
    COUNT("cube_fops", CUBE, {0x323, 8192}, {0x324, 16384}),
    {"vector_fops", METRIC_COUNT, VECTOR, {{0x4c, 128}, {0x4d, 64}, {0x4b, 64}, {0x4e, 16}, {0x4f, 16}}, 0, NARROW_CHIPS},
    COUNT("vector_fops", VECTOR, {0x4c, 128}, {0x4d, 64}, {0x4b, 64}, {0x4e, 64}, {0x4f, 32}),
};

static const struct formula memory[] = {
    BANDWIDTH("ub_read_bw", VECTOR, {0x15, 1024}),
    BANDWIDTH("ub_read_bw", VECTOR, {0x56f, 1024}, {0x571, 256}),
    BANDWIDTH("ub_write_bw", VECTOR, {0x16, 1024}),
    BANDWIDTH("ub_write_bw", VECTOR, {0x570, 1024}, {0x572, 128}),
    BANDWIDTH("l1_read_bw", CUBE, {0x31, 4096}),
    BANDWIDTH("l1_read_bw", CUBE, {0x707, 4096}),
    BANDWIDTH("l1_write_bw", CUBE, {0x32, 1024}),
    BANDWIDTH("l1_write_bw", CUBE, {0x709, 2048}),
    BANDWIDTH("main_mem_read_bw", BOTH, {0x12, 64}),
    BANDWIDTH("main_mem_read_bw", BOTH, {0x422, 64}),
    BANDWIDTH("main_mem_read_bw", BOTH, {0x400, 64}),
    BANDWIDTH("main_mem_write_bw", BOTH, {0x13, 64}),
    BANDWIDTH("main_mem_write_bw", BOTH, {0x423, 64}),
    BANDWIDTH("main_mem_write_bw", BOTH, {0x401, 64}),
    BANDWIDTH("l2_read_bw", BOTH, {0xf, 2048}),
    BANDWIDTH("l2_write_bw", BOTH, {0x10, 2048}),
};

static const struct formula memory_l0[] = {
    BANDWIDTH("l0a_read_bw", CUBE, {0x1b, 4096}),
    BANDWIDTH("l0a_read_bw", CUBE, {0x304, 4096}),
    BANDWIDTH("l0a_write_bw", CUBE, {0x1c, 4096}),
    BANDWIDTH("l0a_write_bw", CUBE, {0x703, 4096}),
    BANDWIDTH("l0b_read_bw", CUBE, {0x21, 4096}),
    BANDWIDTH("l0b_read_bw", CUBE, {0x306, 2048}),
    BANDWIDTH("l0b_write_bw", CUBE, {0x22, 2048}),
    BANDWIDTH("l0b_write_bw", CUBE, {0x705, 2048}),
    BANDWIDTH("l0c_read_bw", VECTOR, {0x27, 2048}),
    BANDWIDTH("l0c_read_bw", VECTOR, {0x712, 2048}),
    BANDWIDTH("l0c_write_bw", VECTOR, {0x29, 2048}),
    BANDWIDTH("l0c_read_bw_cube", CUBE, {0x28, 8192}),
    BANDWIDTH("l0c_read_bw_cube", CUBE, {0x30a, 2048}),
    BANDWIDTH("l0c_write_bw_cube", CUBE, {0x2a, 8192}),
    BANDWIDTH("l0c_write_bw_cube", CUBE, {0x308, 2048}),
};

static const struct formula memory_ub[] = {
    BANDWIDTH("ub_read_bw_mte", VECTOR, {0x1a5, 128}),
    BANDWIDTH("ub_read_bw_mte", VECTOR, {0x204, 128}),
    BANDWIDTH("ub_write_bw_mte", VECTOR, {0x1a6, 128}),
    BANDWIDTH("ub_write_bw_mte", VECTOR, {0x206, 128}),
    BANDWIDTH("ub_read_bw_vector", VECTOR, {0x43, 256}),
    BANDWIDTH("ub_read_bw_vector", VECTOR, {0x17f, 256}, {0x180, 256}),
    BANDWIDTH("ub_read_bw_vector", VECTOR, {0x571, 256}),
    BANDWIDTH("ub_write_bw_vector", VECTOR, {0x44, 256}),
    BANDWIDTH("ub_write_bw_vector", VECTOR, {0x191, 256}),
    BANDWIDTH("ub_write_bw_vector", VECTOR, {0x572, 256}),
    BANDWIDTH("ub_read_bw_scalar", BOTH, {0x37, 128}),
    BANDWIDTH("ub_read_bw_scalar", BOTH, {0x3, 128}),
    BANDWIDTH("ub_write_bw_scalar", BOTH, {0x38, 128}),
    BANDWIDTH("ub_write_bw_scalar", BOTH, {0x5, 128}),
    BANDWIDTH("fixp2ub_write_bw", BOTH, {0x70c, 2048}),
};

static const struct formula conflicts[] = {
    RATIO("vec_bankgroup_cflt_ratio", VECTOR, {0x64, 1}),
    RATIO("vec_bank_cflt_ratio", VECTOR, {0x65, 1}),
    RATIO("vec_bank_cflt_ratio", VECTOR, {0x540, 1}, {0x556, 1}),
    RATIO("vec_resc_cflt_ratio", VECTOR, {0x66, 1}),
    QUOTIENT("vec_resc_cflt_ratio", VECTOR, 0x528, 0x502),
};

static const struct formula l2_cache[] = {
    COUNT("write_cache_hit", BOTH, {0x500, 1}),
    COUNT("write_cache_miss_allocate", BOTH, {0x502, 1}),
    COUNT("r0_read_cache_hit", BOTH, {0x504, 1}),
    COUNT("r0_read_cache_miss_allocate", BOTH, {0x506, 1}),
    COUNT("r1_read_cache_hit", BOTH, {0x508, 1}),
    COUNT("r1_read_cache_miss_allocate", BOTH, {0x50a, 1}),
    COUNT("read_local_l2_hit", BOTH, {0x424, 1}),
    COUNT("read_local_l2_miss", BOTH, {0x425, 1}),
    COUNT("read_local_l2_victim", BOTH, {0x426, 1}),
    COUNT("write_local_l2_hit", BOTH, {0x42a, 1}),
    COUNT("write_local_l2_miss", BOTH, {0x42b, 1}),
    COUNT("write_local_l2_victim", BOTH, {0x42c, 1}),
};

static const struct formula memory_access[] = {
    KILOBYTES("read_main_memory_datas", BOTH, {0x50d, 1.0 / 8}, {0x50e, 1.0 / 8}),
    KILOBYTES("write_main_memory_datas", BOTH, {0x50c, 1.0 / 8}),
    KILOBYTES("GM_to_L1_datas", BOTH, {0x32, 1.0 / 4}, {0x206, -1.0 / 4}),
    KILOBYTES("L0C_to_L1_datas", BOTH, {0x206, 1.0 / 8}),
    KILOBYTES("L0C_to_GM_datas", BOTH, {0x20c, 1.0 / 8}, {0x206, -1.0 / 8}),
    KILOBYTES("GM_to_UB_datas", BOTH, {0x3e, 1.0 / 8}),
    KILOBYTES("UB_to_GM_datas", BOTH, {0x3d, 1.0 / 8}),
};

#define GROUP(name, formulas) {name, formulas, COUNT_OF(formulas)}
/* clang-format on */

static const struct {
    const char *name;
    const struct formula *formulas;
    size_t count;
} groups[] = {
    GROUP("PipeUtilization", pipes),
    GROUP("PipeUtilizationExct", pipes),
    GROUP("PipelineExecuteUtilization", pipeline_execution),
    GROUP("ArithmeticUtilization", arithmetic),
    GROUP("Memory", memory),
    GROUP("MemoryL0", memory_l0),
    GROUP("MemoryUB", memory_ub),
    GROUP("ResourceConflictRatio", conflicts),
    GROUP("L2Cache", l2_cache),
    GROUP("MemoryAccess", memory_access),
};

/* The vendor lists these as unsupported on a 310B, although it accepts their events. */
static bool is_unsupported(const struct chip *chip, const char *name)
{
    static const char *const names[] = {"vec", "ub_read_bw", "ub_write_bw", "l0c_write_bw",
                                        "l2_write_bw"};

    if (!(CHIPS_310B & CHIP_BIT(chip->id)))
        return false;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_equal(names[i], name))
            return true;
    return text_starts_with(name, "vec_") && text_ends_with(name, "_ratio");
}

static int slot_of(const struct metrics_events *events, uint16_t event)
{
    for (uint32_t slot = 0; slot < events->count; slot++)
        if (events->events[slot] == event)
            return (int)slot;
    return -1;
}

static bool bind_formula(const struct formula *formula, const struct metrics_events *events,
                         struct metric *metric)
{
    *metric = (struct metric){
        .form = formula->form,
        .has_unit = {formula->cores & CUBE, formula->cores & VECTOR},
        .divisor_slot = formula->divisor ? slot_of(events, formula->divisor) : -1,
    };
    text_copy(metric->name, sizeof metric->name, formula->name);
    for (uint32_t i = 0; i < METRIC_MAX_TERMS && formula->terms[i].weight != 0; i++) {
        int slot = slot_of(events, formula->terms[i].event);

        if (slot < 0)
            return false;
        metric->terms[i].slot = (uint32_t)slot;
        metric->terms[i].weight = formula->terms[i].weight;
        metric->term_count++;
    }
    return !formula->divisor || metric->divisor_slot >= 0;
}

static void bind_counters(const struct metrics_events *events, struct metric_set *set)
{
    for (; set->count < events->count; set->count++) {
        struct metric *metric = &set->metrics[set->count];

        *metric = (struct metric){"", METRIC_COUNT, {true, true}, false, -1, 1, {{set->count, 1}}};
        snprintf(metric->name, sizeof metric->name, "r%x", events->events[set->count]);
    }
}

void metrics_bind(const struct chip *chip, const struct metrics_events *events,
                  struct metric_set *set)
{
    set->count = 0;
    for (size_t group = 0; group < COUNT_OF(groups); group++) {
        if (!text_equal(groups[group].name, events->group))
            continue;
        for (size_t i = 0; i < groups[group].count && set->count < METRIC_SET_SIZE; i++) {
            const struct formula *formula = &groups[group].formulas[i];

            if ((!formula->chips || formula->chips & CHIP_BIT(chip->id)) &&
                !metrics_find(set, formula->name))
                set->count += bind_formula(formula, events, &set->metrics[set->count]);
        }
    }
    for (uint32_t i = 0; i < set->count; i++)
        set->metrics[i].unsupported = is_unsupported(chip, set->metrics[i].name);
    if (set->count == 0)
        bind_counters(events, set);
}

const struct metric *metrics_find(const struct metric_set *set, const char *name)
{
    for (const struct metric *metric = set->metrics; metric < set->metrics + set->count; metric++) {
        if (!text_starts_with(metric->name, name))
            continue;
        const char *rest = metric->name + strlen(name);
        if (!*rest || text_equal(rest, "_exe"))
            return metric;
    }
    return NULL;
}

const char *metric_unit(const struct metric *metric)
{
    return metric->form == METRIC_BANDWIDTH   ? "(GB/s)"
           : metric->form == METRIC_KILOBYTES ? "(KB)"
                                              : "";
}

double metric_value(const struct metric *metric, const uint64_t *counters, uint64_t cycles,
                    uint32_t megahertz)
{
    double sum = 0;

    for (uint32_t i = 0; i < metric->term_count; i++)
        sum += metric->terms[i].weight * (double)counters[metric->terms[i].slot];
    if (metric->form == METRIC_COUNT || metric->form == METRIC_KILOBYTES)
        return sum;
    if (metric->form == METRIC_BANDWIDTH)
        sum *= megahertz * HERTZ_PER_MEGAHERTZ / BITS_PER_GIGABYTE;
    uint64_t divisor = metric->divisor_slot < 0 ? cycles : counters[metric->divisor_slot];
    return divisor ? sum / (double)divisor : 0;
}
