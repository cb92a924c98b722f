/* The figures here are worked out from the tables in docs/software-device.md. */
#include "common/ascend/metrics.h"
#include "hal/sim/core/cache.h"
#include "hal/sim/core/core.h"
#include "hal/sim/core/model.h"
#include "hal/sim/driver/events.h"
#include "hal/sim/machine/chip.h"
#include "tests/sim/rig.h"

#include <math.h>
#include <stdio.h>

#define FLAG(opcode, from, to)                                                                     \
    {                                                                                              \
        opcode, .flag_from = SIM_PIPE_##from, .flag_to = SIM_PIPE_##to                             \
    }

static float memory[4096];

static uint64_t cache_lines[sizeof(memory) / MODEL_CACHE_LINE_BYTES];

static struct allocation find_memory(UNUSED void *context, UNUSED const void *address)
{
    return (struct allocation){{(uintptr_t)memory, sizeof(memory)}, cache_lines, false};
}

static const char *run(enum sim_core_type type, void (*block)(struct sim_core *, const void *),
                       uint32_t blocks, const void *arguments, struct task_report *report)
{
    static char kept[1024];
    struct sim_kernel kernel = {"test", type, block};
    struct sim_core *core =
        core_create(sim_chip_default(), (struct core_services){.find_allocation = find_memory});

    *report = (struct task_report){0};
    const char *fault = core_run_kernel(
        core, &(struct kernel_launch){&kernel, arguments, blocks, 0}, report, NULL, NULL);
    snprintf(kept, sizeof(kept), "%s", fault ? fault : "");
    core_destroy(core);
    return fault ? kept : NULL;
}

START_TEST(pipes_overlap_until_a_flag_joins_them)
{
    struct instruction list[] = {
        {OP_GM_TO_UB, .amount = 3200},           {OP_VECTOR, .inputs = 2, .amount = 2560},
        FLAG(OP_SET_FLAG, MTE2, VECTOR),         FLAG(OP_WAIT_FLAG, MTE2, VECTOR),
        {OP_VECTOR, .inputs = 1, .amount = 257},
    };
    struct block_activity totals = {0};
    const uint64_t *activity = totals.outside;

    ck_assert_ptr_null(model_run_block(list, COUNT_OF(list), &totals));
    ck_assert(list[0].start_cycle == 304 && list[0].end_cycle == 304 + 200 + 100);
    ck_assert(list[1].start_cycle == 308 && list[1].end_cycle == 308 + 12 + 10);
    ck_assert(list[4].start_cycle == 604 && list[4].end_cycle == 604 + 12 + 2);
    ck_assert_uint_eq(activity[ACTIVITY_TOTAL_CYCLES], 618);
    ck_assert_uint_eq(activity[ACTIVITY_MTE2_CYCLES], 300);
    ck_assert_uint_eq(activity[ACTIVITY_VECTOR_CYCLES], 22 + 14);
    ck_assert_uint_eq(activity[ACTIVITY_SCALAR_CYCLES], 300 + 5 * 4);
    ck_assert_uint_eq(activity[ACTIVITY_VECTOR_READ_BYTES], 2 * 2560 + 257);
}
END_TEST

START_TEST(a_wait_uses_up_its_flag)
{
    struct instruction list[] = {FLAG(OP_SET_FLAG, CUBE, MTE1), FLAG(OP_WAIT_FLAG, CUBE, MTE1),
                                 FLAG(OP_WAIT_FLAG, CUBE, MTE1)};
    struct block_activity totals = {0};

    ck_assert_ptr_eq(model_run_block(list, COUNT_OF(list), &totals), &list[2]);
}
END_TEST

START_TEST(a_later_set_frees_a_pipe_but_not_the_scalar_pipe)
{
    struct instruction list[] = {FLAG(OP_WAIT_FLAG, MTE2, VECTOR),
                                 {OP_VECTOR, .inputs = 1, .amount = 256},
                                 {OP_GM_TO_UB, .amount = 32},
                                 FLAG(OP_SET_FLAG, MTE2, VECTOR)};
    struct block_activity totals = {0};

    ck_assert_ptr_null(model_run_block(list, COUNT_OF(list), &totals));
    ck_assert_uint_eq(list[1].start_cycle, 312 + 201);
    ck_assert_uint_eq(totals.outside[ACTIVITY_VECTOR_WAIT_CYCLES], 312 + 201 - 304);

    list[0].flag_to = list[3].flag_to = SIM_PIPE_SCALAR;
    ck_assert_ptr_eq(model_run_block(list, COUNT_OF(list), &totals), &list[0]);
}
END_TEST

START_TEST(pipes_that_wait_for_each_other_are_found)
{
    struct instruction list[] = {FLAG(OP_WAIT_FLAG, CUBE, MTE1), FLAG(OP_SET_FLAG, MTE1, CUBE),
                                 FLAG(OP_WAIT_FLAG, MTE1, CUBE), FLAG(OP_SET_FLAG, CUBE, MTE1)};
    struct block_activity totals = {0};

    ck_assert_ptr_eq(model_run_block(list, COUNT_OF(list), &totals), &list[0]);
}
END_TEST

START_TEST(a_full_queue_stalls_the_scalar_pipe)
{
    struct instruction list[34];
    struct block_activity totals = {0};

    for (size_t i = 0; i < COUNT_OF(list); i++)
        list[i] = (struct instruction){OP_GM_TO_UB, .amount = 32};
    ck_assert_ptr_null(model_run_block(list, 33, &totals));
    ck_assert_uint_eq(totals.outside[ACTIVITY_MTE2_STALL_CYCLES], 304 + 201 - (300 + 32 * 4));

    list[0] = (struct instruction)FLAG(OP_WAIT_FLAG, MTE3, MTE2);
    list[33] = (struct instruction)FLAG(OP_SET_FLAG, MTE3, MTE2);
    ck_assert_ptr_eq(model_run_block(list, COUNT_OF(list), &totals), &list[0]);
}
END_TEST

START_TEST(a_metrics_range_begins_and_ends_with_all_pipes_idle)
{
    struct instruction list[] = {{OP_GM_TO_UB, .amount = 320},
                                 {OP_METRICS_START, .amount = 0},
                                 {OP_UB_TO_GM, .amount = 640},
                                 {OP_METRICS_STOP, .amount = 0},
                                 {OP_SCALAR, .amount = 7}};
    struct block_activity totals = {0};

    ck_assert_ptr_null(model_run_block(list, COUNT_OF(list), &totals));
    ck_assert_uint_eq(totals.in_range[ACTIVITY_TOTAL_CYCLES], 4 + 220);
    ck_assert_uint_eq(totals.outside[ACTIVITY_TOTAL_CYCLES], 304 + 210 + 4 + 7);
    ck_assert_uint_eq(totals.in_range[ACTIVITY_UB_TO_GM_BYTES], 640);
    ck_assert_uint_eq(totals.in_range[ACTIVITY_GM_TO_UB_BYTES], 0);
}
END_TEST

static void take_one_microsecond(struct sim_core *core, UNUSED const void *arguments)
{
    sim_scalar(core, 1650 - 300 - 4);
}

START_TEST(blocks_beyond_the_cores_take_another_turn)
{
    struct task_report report;

    ck_assert_ptr_null(run(SIM_VECTOR_CORE, take_one_microsecond, 40, NULL, &report));
    ck_assert_uint_eq(report.end_ns, 1000 + 1000);
    ck_assert_ptr_null(run(SIM_CUBE_CORE, take_one_microsecond, 41, NULL, &report));
    ck_assert_uint_eq(report.end_ns, 1000 + 3 * 1000);
    ck_assert_uint_eq(report.activity[ACTIVITY_TOTAL_CYCLES], 41 * 1650);
}
END_TEST

/* Five values, so that both the vector loop and its tail run. */
static void rectify_square_plus_self(struct sim_core *core, UNUSED const void *arguments)
{
    float *x = sim_alloc(core, SIM_UB, 5);
    float *y = sim_alloc(core, SIM_UB, 5);

    sim_copy(core, x, memory, 5);
    sim_mul(core, y, x, x, 5);
    sim_relu(core, x, x, 5);
    sim_add(core, y, y, x, 5);
    sim_copy(core, memory, y, 5);
}

START_TEST(vector_operations_compute)
{
    const float input[] = {1, -2, 3, -4, 5, 7};
    const float expected[] = {2, 4, 12, 16, 30, 7};
    struct task_report report;

    memcpy(memory, input, sizeof(input));
    ck_assert_ptr_null(run(SIM_VECTOR_CORE, rectify_square_plus_self, 1, NULL, &report));
    ck_assert(example_equal(memory, expected, COUNT_OF(expected)));
}
END_TEST

static void multiply_twice(struct sim_core *core, UNUSED const void *arguments)
{
    float *staged = sim_alloc(core, SIM_L1, 4);
    float *a = sim_alloc(core, SIM_L0A, 4);
    float *b = sim_alloc(core, SIM_L0B, 4);
    float *c = sim_alloc(core, SIM_L0C, 4);

    sim_copy_rows(core, staged, 2, memory, 3, 2, 2);
    sim_copy(core, a, staged, 4);
    sim_copy(core, b, staged, 4);
    sim_matmul(core, c, a, b, 2, 2, 2, false);
    sim_matmul(core, c, a, b, 2, 2, 2, true);
    sim_copy(core, memory, c, 4);
}

START_TEST(matrix_products_compute_and_accumulate)
{
    const float input[] = {1, 2, 99, 3, 4};
    const float expected[] = {14, 20, 30, 44};
    struct task_report report;

    memcpy(memory, input, sizeof(input));
    ck_assert_ptr_null(run(SIM_CUBE_CORE, multiply_twice, 1, NULL, &report));
    ck_assert(example_equal(memory, expected, COUNT_OF(expected)));
    ck_assert_uint_eq(report.activity[ACTIVITY_CUBE_FRACTALS], 2);
    ck_assert_uint_eq(model_fractals(17, 16, 33), 2 * 1 * 3);
}
END_TEST

/* 1.5, -2, the smallest half and infinity, times 2. */
static void multiply_halves(struct sim_core *core, UNUSED const void *arguments)
{
    sim_half *staged = sim_alloc_halves(core, SIM_L1, 5);
    sim_half *a = sim_alloc_halves(core, SIM_L0A, 1);
    sim_half *b = sim_alloc_halves(core, SIM_L0B, 4);
    float *c = sim_alloc(core, SIM_L0C, 4);

    memcpy(staged, (sim_half[]){0x4000, 0x3e00, 0xc000, 0x0001, 0x7c00}, 5 * sizeof(sim_half));
    sim_copy_halves(core, a, 1, staged, 1, 1, 1);
    sim_copy_halves(core, b, 4, staged + 1, 4, 1, 4);
    sim_matmul_halves(core, c, a, b, 1, 1, 4, false);
    sim_copy(core, memory, c, 4);
}

START_TEST(halves_multiply_and_take_two_bytes)
{
    const float expected[] = {3, -4, 0x1p-23F, INFINITY};
    struct task_report report;

    ck_assert_ptr_null(run(SIM_CUBE_CORE, multiply_halves, 1, NULL, &report));
    ck_assert(example_equal(memory, expected, COUNT_OF(expected)));
    ck_assert_uint_eq(report.activity[ACTIVITY_L1_TO_L0B_BYTES], 8);
}
END_TEST

static void signal_once(struct sim_core *core, const void *waits)
{
    if (sim_core_kind(core) == SIM_CUBE_CORE) {
        sim_scalar(core, 1000);
        sim_signal_vectors(core, SIM_PIPE_SCALAR);
        return;
    }
    for (int i = 0; i < *(const int *)waits; i++)
        sim_wait_for_cube(core);
    sim_scalar(core, 338);
}

START_TEST(vector_cores_wait_for_their_cube)
{
    struct task_report report;

    ck_assert_ptr_null(run(SIM_MIX, signal_once, 1, &(int){1}, &report));
    ck_assert_uint_eq(report.activity[ACTIVITY_TOTAL_CYCLES], 1308);
    ck_assert_uint_eq(report.end_ns, 1000 + (1308 + 4 + 338) * 1000 / 1650);
    ck_assert_ptr_nonnull(strstr(run(SIM_MIX, signal_once, 1, &(int){2}, &report), __FILE__ ":"));
}
END_TEST

static const char *const mistakes[] = {
    "is full",         "no such memory", "outside",
    "outside",         "no pipe",        "wrong memory",
    "nothing has set", "no such flag",   "empty or too large",
};

static void make_mistake(struct sim_core *core, const void *which)
{
    float *local = sim_alloc(core, SIM_UB, 8);

    switch (*(const size_t *)which) {
    case 0:
        sim_alloc(core, SIM_UB, 192 * KIB / sizeof(float));
        break;
    case 1:
        sim_alloc(core, SIM_L1, 1);
        break;
    case 2:
        sim_copy(core, local, memory, 9);
        break;
    case 3:
        sim_copy(core, memory + COUNT_OF(memory) - 7, local, 8);
        break;
    case 4:
        sim_copy(core, memory, memory + 8, 8);
        break;
    case 5:
        sim_add(core, local, local, memory, 8);
        break;
    case 6:
        sim_wait_flag(core, SIM_PIPE_MTE2, SIM_PIPE_VECTOR, 0);
        break;
    case 7:
        sim_set_flag(core, SIM_PIPE_MTE2, SIM_PIPE_VECTOR, SIM_FLAG_IDS);
        break;
    default:
        sim_copy_rows(core, local, SIZE_MAX, memory, 1, 3, 1);
    }
}

START_TEST(a_kernels_mistake_is_named)
{
    struct task_report report;

    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        const char *fault = run(SIM_VECTOR_CORE, make_mistake, 1, &i, &report);

        ck_assert_msg(fault && strstr(fault, mistakes[i]), "mistake %zu: %s", i, fault ?: "none");
    }
}
END_TEST

static void add_in_three_places(struct sim_core *core, UNUSED const void *arguments)
{
    float *values = sim_alloc(core, SIM_UB, 1024);

    sim_add(core, values + 512, values, values + 64, 64);
    sim_add(core, values + 512, values, values + 128, 128);
    sim_add(core, values, values, values + 320, 256);
}

START_TEST(a_bank_conflict_costs_a_cycle_for_each_repeat)
{
    struct task_report report;

    ck_assert_ptr_null(run(SIM_VECTOR_CORE, add_in_three_places, 1, NULL, &report));
    ck_assert_uint_eq(report.activity[ACTIVITY_GROUP_CONFLICTS], 2);
    ck_assert_uint_eq(report.activity[ACTIVITY_BANK_CONFLICTS], 4);
    ck_assert_uint_eq(report.activity[ACTIVITY_VECTOR_CYCLES], 3 * 12 + (1 + 2 + 4) + 2 + 4);
}
END_TEST

START_TEST(the_cache_drops_its_oldest_line)
{
    struct cache cache = {.capacity = 2};
    uint64_t activity[ACTIVITY_COUNT] = {0};

    cache_access(&cache, cache_lines, 511, 2, false, activity);
    cache_access(&cache, cache_lines, 0, 1024, false, activity);
    ck_assert_uint_eq(activity[ACTIVITY_CACHE_READ_MISSES], 2);
    ck_assert_uint_eq(activity[ACTIVITY_CACHE_READ_HITS], 2);
    ck_assert_uint_eq(activity[ACTIVITY_CACHE_VICTIMS], 0);

    cache_access(&cache, cache_lines, 512, 1000, true, activity);
    cache_access(&cache, cache_lines, 0, 1, false, activity);
    ck_assert_uint_eq(activity[ACTIVITY_CACHE_WRITE_HITS], 1);
    ck_assert_uint_eq(activity[ACTIVITY_CACHE_WRITE_MISSES], 1);
    ck_assert_uint_eq(activity[ACTIVITY_CACHE_VICTIMS], 2);
    ck_assert_uint_eq(activity[ACTIVITY_MEMORY_READ_BYTES], 3 * 512);
    ck_assert_uint_eq(activity[ACTIVITY_MEMORY_WRITE_BYTES], 1000);
}
END_TEST

static size_t modelled_events(const struct sim_chip *chip, const struct metrics_events *events)
{
    uint64_t activity[ACTIVITY_COUNT];
    size_t modelled = 0;

    for (unsigned i = 0; i < ACTIVITY_COUNT; i++)
        activity[i] = MIB;
    for (unsigned slot = 0; slot < events->count; slot++)
        modelled += events_count_on_core(chip, events->events[slot], activity) > 0;
    return modelled;
}

/* The rest are of data types and paths that kernels here lack. */
START_TEST(every_metric_group_of_every_chip_has_modelled_events)
{
    static const char *const chips[] = {"910B", "910A", "310P", "310B", "950"};
    static const struct {
        const char *name;
        size_t modelled[COUNT_OF(chips)]; /* 0: the chip has no such group */
    } groups[] = {
        {"PipeUtilization", {8, 8, 8, 8, 9}},
        {"PipelineExecuteUtilization", {0, 0, 0, 7, 0}},
        {"ArithmeticUtilization", {2, 2, 2, 2, 1}},
        {"Memory", {8, 8, 8, 8, 8}},
        {"MemoryL0", {7, 7, 7, 7, 6}},
        {"MemoryUB", {6, 6, 6, 4, 4}},
        {"ResourceConflictRatio", {2, 2, 2, 2, 3}},
        {"L2Cache", {4, 0, 0, 4, 5}},
        {"MemoryAccess", {6, 0, 0, 0, 0}},
    };

    for (size_t c = 0; c < COUNT_OF(chips); c++) {
        for (size_t g = 0; g < COUNT_OF(groups); g++) {
            const struct sim_chip *chip = sim_chip_named(chips[c]);
            struct metrics_selection selection;
            struct error error;
            size_t modelled =
                metrics_select(sim_chip_facts(chip), groups[g].name, &selection, &error)
                    ? modelled_events(chip, &selection.vector)
                    : 0;

            ck_assert_msg(modelled == groups[g].modelled[c], "%s on %s: %zu", groups[g].name,
                          chips[c], modelled);
        }
    }
}
END_TEST

UNIT_SUITE(model, pipes_overlap_until_a_flag_joins_them, a_wait_uses_up_its_flag,
           a_later_set_frees_a_pipe_but_not_the_scalar_pipe,
           pipes_that_wait_for_each_other_are_found, a_full_queue_stalls_the_scalar_pipe,
           a_metrics_range_begins_and_ends_with_all_pipes_idle, halves_multiply_and_take_two_bytes,
           vector_cores_wait_for_their_cube, blocks_beyond_the_cores_take_another_turn,
           vector_operations_compute, matrix_products_compute_and_accumulate,
           a_kernels_mistake_is_named, a_bank_conflict_costs_a_cycle_for_each_repeat,
           the_cache_drops_its_oldest_line, every_metric_group_of_every_chip_has_modelled_events)
