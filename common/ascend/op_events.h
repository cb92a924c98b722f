/* The metrics of `msprof op`, their PMU events, and the replay passes that count them. Libc only.
 */
#pragma once

#include "common/ascend/metrics.h"

/* Chips that share events and dump layouts. */
enum op_family {
    OP_FAMILY_A2, /* and A3: cube and vector cores count apart */
    OP_FAMILY_310P,
    OP_FAMILY_COUNT,
};

/* Values of --aic-metrics. A set of them is a mask of OP_METRIC_BIT. */
enum op_metric {
    OP_METRIC_ARITHMETIC,
    OP_METRIC_L2_CACHE,
    OP_METRIC_MEMORY,
    OP_METRIC_MEMORY_L0,
    OP_METRIC_MEMORY_UB,
    OP_METRIC_PIPE,
    OP_METRIC_CONFLICT,
    OP_METRIC_GROUP_COUNT, /* those above have a CSV each, and together are Default */
    OP_METRIC_BASIC_INFO = OP_METRIC_GROUP_COUNT,
    OP_METRIC_KERNEL_SCALE,
    OP_METRIC_ROOFLINE,
    OP_METRIC_OCCUPANCY,
    OP_METRIC_SOURCE,
    OP_METRIC_MEMORY_DETAIL,
    OP_METRIC_TIMELINE_DETAIL,
    OP_METRIC_COUNT,
};

#define OP_METRIC_BIT(metric) (1U << (metric))
#define OP_METRICS_DEFAULT (OP_METRIC_BIT(OP_METRIC_GROUP_COUNT) - 1)

enum {
    OP_PASS_SLOTS = 8,
    OP_MAX_PASSES = 10,
    OP_METRICS_TEXT_SIZE = 256,
};

static inline bool op_metrics_have(uint32_t metrics, enum op_metric metric)
{
    return metrics & OP_METRIC_BIT(metric);
}

/* As the option spells it, which for a group is also the name of its CSV. */
const char *op_metric_name(enum op_metric metric);

/*
 * Reads a comma-separated list in any letter case. Roofline, MemoryDetail and a KernelScale with
 * no group bring in Default.
 */
bool op_metrics_parse(const char *list, uint32_t *metrics, struct error *error);
void op_metrics_format(uint32_t metrics, char out[OP_METRICS_TEXT_SIZE]);

/* Those of `metrics` that the family does not have. */
uint32_t op_metrics_unsupported(enum op_family family, uint32_t metrics);

/* 0 is an unused slot. A 310P core counts the events of CORE_CUBE. */
struct op_pass {
    uint16_t events[CORE_KIND_COUNT][OP_PASS_SLOTS];
};

/* passes[i] is recorded in DeviceProf<i + 1>.bin. */
struct op_plan {
    uint32_t count;
    struct op_pass passes[OP_MAX_PASSES];
    uint16_t l2_events[OP_PASS_SLOTS]; /* for L2Cache.bin; all 0 if it is not needed */
};

/*
 * The fewest passes that count what the metrics need, and at least one, which times the blocks.
 * Default gives the vendor's own table, so that the vendor's parser reads the dump as well.
 */
void op_plan_passes(enum op_family family, uint32_t metrics, struct op_plan *plan);

/* The vendor's dumps do not record their events: these are its tables, oldest first. */
enum op_generation {
    OP_GENERATION_6_PASSES,
    OP_GENERATION_7_PASSES,
    OP_GENERATION_CURRENT,
};

/* It runs all of Default, except for BasicInfo and in application replay on A2 and A3. */
void op_plan_of_vendor(enum op_family family, enum op_generation generation, uint32_t metrics,
                       struct op_plan *plan);
