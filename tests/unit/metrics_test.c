#include "common/ascend/metrics.h"
#include "tests/unit/unit.h"

#include <string.h>

enum {
    CHIP_LIMIT = 32,
};

/* With counter i at 10 * (i + 1), over 1000 cycles at 1024 MHz. */
static double value_on(uint32_t chip, const char *group, enum core_kind kind, const char *name)
{
    static const uint64_t counters[METRICS_MAX_EVENTS] = {10, 20, 30, 40, 50, 60, 70, 80, 90, 100};
    struct metrics_selection selection;
    struct metric_set set;
    struct error error;

    ck_assert(metrics_select(chip_find(chip), group, &selection, &error));
    metrics_bind(chip_find(chip), kind == CORE_CUBE ? &selection.cube : &selection.vector, &set);

    const struct metric *metric = metrics_find(&set, name);
    ck_assert_msg(metric, "%s has no %s", group, name);
    return metric_value(metric, counters, 1000, 1024);
}

START_TEST(formulas_weigh_their_events)
{
    static const struct {
        uint32_t chip;
        enum core_kind kind;
        const char *group, *name;
        double value;
    } cases[] = {
        {CHIP_ID_910B, CORE_CUBE, "", "mac", 0.03},
        {CHIP_ID_910B, CORE_VECTOR, "", "mac", 0.02},
        {CHIP_ID_910B, CORE_VECTOR, "", "icache_miss_rate", 80.0 / 70},
        {CHIP_ID_910B, CORE_VECTOR, "ArithmeticUtilization", "vector_fops", 16320},
        {CHIP_ID_310P, CORE_CUBE, "ArithmeticUtilization", "vector_fops", 12320},
        {CHIP_ID_910B, CORE_CUBE, "Memory", "l1_read_bw", 14.6484375},
        {CHIP_ID_910B, CORE_CUBE, "MemoryAccess", "GM_to_L1_datas", -7.5},
        {CHIP_ID_910B, CORE_CUBE, "Custom:0x8, 10", "ra", 20},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_double_eq_tol(
            value_on(cases[i].chip, cases[i].group, cases[i].kind, cases[i].name), cases[i].value,
            1e-9);
}
END_TEST

START_TEST(every_group_of_every_chip_has_formulas)
{
    static const char *const groups[] = {"PipeUtilization",
                                         "PipelineExecuteUtilization",
                                         "ArithmeticUtilization",
                                         "Memory",
                                         "MemoryL0",
                                         "MemoryUB",
                                         "ResourceConflictRatio",
                                         "L2Cache",
                                         "MemoryAccess"};
    struct metrics_selection selection;
    struct metric_set set;
    struct error error;
    unsigned offered = 0;

    for (uint32_t id = 0; id < CHIP_LIMIT; id++) {
        for (size_t i = 0; chip_find(id) && i < COUNT_OF(groups); i++) {
            if (!metrics_select(chip_find(id), groups[i], &selection, &error))
                continue;
            offered++;
            metrics_bind(chip_find(id), &selection.cube, &set);
            ck_assert_msg(strspn(set.metrics[0].name, "r0123456789abcdef") <
                              strlen(set.metrics[0].name),
                          "chip %u shows %s as plain counters", id, groups[i]);
        }
    }
    ck_assert_uint_gt(offered, 60);
}
END_TEST

START_TEST(a_bad_request_names_its_cause)
{
    static const char *const cases[][2] = {
        {"MemoryAccess", "Ascend310P has no metric group MemoryAccess; choose from Pipe"},
        {"Custom:", "not a list of 1 to 8"},
        {"Custom:1,2,3,4,5,6,7,8,9", "not a list of 1 to 8"},
        {"Custom:0x8,-1", "not a list"},
        {"Custom:0x10000", "not a list"},
        {"Custom:0xa,10", "names event 0xa twice"},
    };
    struct metrics_selection selection;
    struct error error;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ck_assert(!metrics_select(chip_find(CHIP_ID_310P), cases[i][0], &selection, &error));
        ck_assert_msg(strstr(error.text, cases[i][1]), "%s", error.text);
    }
}
END_TEST

UNIT_SUITE(metrics, formulas_weigh_their_events, every_group_of_every_chip_has_formulas,
           a_bad_request_names_its_cause)
