#include "common/ascend/op_dump.h"
#include "common/ascend/op_socs.h"
#include "tests/unit/unit.h"

#include <string.h>

static uint32_t metrics_of(const char *list)
{
    struct error error;
    uint32_t metrics;

    ck_assert_msg(op_metrics_parse(list, &metrics, &error), "%s", error.text);
    return metrics;
}

static unsigned occurrences(const struct op_plan *plan, enum core_kind kind, uint16_t event)
{
    unsigned count = 0;

    for (uint32_t pass = 0; pass < plan->count; pass++) {
        for (size_t slot = 0; slot < OP_PASS_SLOTS; slot++)
            count += plan->passes[pass].events[kind][slot] == event;
    }
    return count;
}

START_TEST(some_metrics_bring_in_default)
{
    struct error error;
    uint32_t metrics;

    ck_assert_uint_eq(metrics_of("roofline"), metrics_of("Default, Roofline"));
    ck_assert_uint_eq(metrics_of("MemoryDetail"), metrics_of("DEFAULT,MemoryDetail"));
    ck_assert_uint_eq(metrics_of("KernelScale"), metrics_of("KernelScale,Default"));
    ck_assert_uint_eq(metrics_of("KernelScale,Memory") & OP_METRICS_DEFAULT,
                      OP_METRIC_BIT(OP_METRIC_MEMORY));
    ck_assert(!op_metrics_parse("Memory,", &metrics, &error));
    ck_assert(!op_metrics_parse("Memor", &metrics, &error));
    ck_assert_ptr_nonnull(strstr(error.text, "'Memor'"));
}
END_TEST

START_TEST(few_metrics_take_few_passes)
{
    static const struct {
        const char *list;
        uint32_t passes;
        bool l2;
    } cases[] = {
        {"Default", 10, true}, {"BasicInfo", 1, false}, {"MemoryUB,MemoryL0", 1, false},
        {"L2Cache", 2, true},  {"Occupancy", 2, false}, {"ArithmeticUtilization", 2, false},
    };
    struct op_plan plan;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        op_plan_passes(OP_FAMILY_A2, metrics_of(cases[i].list), &plan);
        ck_assert_msg(plan.count == cases[i].passes, "%s: %u", cases[i].list, plan.count);
        ck_assert_int_eq(plan.l2_events[0] != 0, cases[i].l2);
    }
}
END_TEST

static void check_union(enum op_family family, uint32_t groups)
{
    struct op_plan plan, alone;

    op_plan_passes(family, groups, &plan);
    for (int group = 0; group < OP_METRIC_GROUP_COUNT; group++) {
        op_plan_passes(family, groups & OP_METRIC_BIT(group), &alone);
        for (uint32_t i = 0; i < alone.count * CORE_KIND_COUNT * OP_PASS_SLOTS; i++) {
            enum core_kind kind = i / OP_PASS_SLOTS % CORE_KIND_COUNT;
            uint16_t event =
                alone.passes[i / OP_PASS_SLOTS / CORE_KIND_COUNT].events[kind][i % OP_PASS_SLOTS];

            if (event && occurrences(&plan, kind, event) != 1)
                ck_abort_msg("groups %#x, event %u", groups, event);
        }
    }
}

START_TEST(any_set_of_groups_counts_each_of_their_events_once)
{
    for (enum op_family family = 0; family < OP_FAMILY_COUNT; family++) {
        for (uint32_t groups = 1; groups <= OP_METRICS_DEFAULT; groups++)
            check_union(family, groups);
    }
}
END_TEST

START_TEST(a_collection_reads_back_and_no_part_of_one_does)
{
    struct op_collection written = {
        true, metrics_of("KernelScale,Memory"), 50000, 1650, 20, .memory_maker = 88};
    struct op_collection read;
    char text[OP_COLLECTION_TEXT_SIZE], again[OP_COLLECTION_TEXT_SIZE];
    struct error error;

    op_plan_passes(OP_FAMILY_A2, written.metrics, &written.plan);

    size_t length = op_collection_format(&written, text);

    for (size_t cut = 0; cut < length - strlen("1\n"); cut++) {
        memcpy(again, text, cut);
        again[cut] = '\0';
        ck_assert(!op_collection_parse(again, &read, &error));
    }
    memcpy(again, text, length + 1);
    ck_assert(op_collection_parse(again, &read, &error));
    op_collection_format(&read, again);
    ck_assert_str_eq(again, text);
    ck_assert_mem_eq(&read.plan, &written.plan, sizeof(read.plan));
}
END_TEST

START_TEST(a_chips_figures_follow_its_name_and_memory)
{
    struct op_soc soc;

    ck_assert(op_soc_find("Ascend910B4-1", 88, &soc));
    ck_assert(soc.l2_sets == 14336 && soc.peaks->links[OP_LINK_GM_TO_L1] == 274);
    ck_assert(op_soc_find("Ascend910B2C", 0, &soc));
    ck_assert(soc.megahertz == 1800 && soc.cube_cores == 24);
    ck_assert(op_soc_find("Ascend910_9372", 88, &soc));
    ck_assert(soc.cube_cores == 20 && soc.peaks->links[OP_LINK_GM_TO_L1] == 264);
    ck_assert(!op_soc_find("Ascend910A", 0, &soc));
}
END_TEST

UNIT_SUITE(op_events, some_metrics_bring_in_default, few_metrics_take_few_passes,
           any_set_of_groups_counts_each_of_their_events_once,
           a_collection_reads_back_and_no_part_of_one_does,
           a_chips_figures_follow_its_name_and_memory)
