/* The vendor's dump does not say which events it counted, so that is worked out from its files. */
#include "client/op/board/load.h"

#include "client/base/folders.h"
#include "client/op/board/detail.h"
#include "common/ascend/device_layouts.h"
#include "common/xalloc.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define CHARTS (OP_METRIC_BIT(OP_METRIC_ROOFLINE) | OP_METRIC_BIT(OP_METRIC_OCCUPANCY))

enum {
    OLDEST_PASSES = 6,
    MIDDLE_PASSES = 7,
};

static unsigned last_pass_file(const struct board_kernel *kernel)
{
    unsigned pass = OP_MAX_PASSES;

    for (char name[NAME_MAX]; pass; pass--) {
        snprintf(name, sizeof(name), OP_DUMP_PASS_FORMAT, pass);
        if (folder_holds(kernel->dump, name))
            break;
    }
    return pass;
}

/* The number of files alone would take a dump that has lost its last pass for an older one. */
static enum op_generation find_generation(const struct board_kernel *kernel,
                                          struct board_hints hints, unsigned last)
{
    if (hints.has_simt_key || last > MIDDLE_PASSES)
        return OP_GENERATION_CURRENT;
    if (last > OLDEST_PASSES || folder_holds(kernel->dump, OP_DUMP_L2_CACHE))
        return OP_GENERATION_7_PASSES;
    return hints.has_mc2_key && !folder_holds(kernel->dump, "aicpu_duration.bin")
               ? OP_GENERATION_7_PASSES
               : OP_GENERATION_6_PASSES;
}

static bool first_pass_counted(const struct board_kernel *kernel)
{
    size_t counters = kernel->soc.family == OP_FAMILY_A2 ? offsetof(struct stars_pmu, counters)
                                                         : offsetof(struct hwts_pmu, counters);
    static const uint64_t zeros[OP_PASS_SLOTS];
    size_t size = 0, record_size = kernel->soc.chip->task_pmu_size;
    char name[NAME_MAX];
    struct error error;
    bool counted = false;

    snprintf(name, sizeof(name), OP_DUMP_PASS_FORMAT, 1U);

    char *data = board_read_file(kernel, name, &size, &error);

    for (size_t at = 0; data && at + record_size <= size; at += record_size)
        counted |= memcmp(data + at + counters, zeros, sizeof(zeros)) != 0;
    free(data);
    return counted;
}

/* The groups whose CSVs the vendor's tool left beside the dump. */
static uint32_t groups_written(const struct board_kernel *kernel)
{
    char *directory = xasprintf("%s/..", kernel->dump);
    uint32_t groups = 0;

    for (int group = 0; group < OP_METRIC_GROUP_COUNT; group++) {
        char *pattern = xasprintf("%s[._]*csv", op_metric_name(group));
        char *name = folder_first_match(directory, pattern);

        groups |= name ? OP_METRIC_BIT(group) : 0;
        free(name);
        free(pattern);
    }
    free(directory);
    return groups;
}

/* Application replay, which records no pid, packs the events of the chosen groups anew. */
static bool infer_chosen_groups(struct board_kernel *kernel, enum op_generation generation,
                                unsigned last, uint32_t asked, struct error *error)
{
    struct op_collection *collection = &kernel->collection;
    uint32_t chosen = groups_written(kernel);

    chosen = chosen ? chosen | (asked & OP_METRIC_BIT(OP_METRIC_OCCUPANCY)) : asked;
    if (chosen)
        op_plan_of_vendor(OP_FAMILY_A2, generation, chosen, &collection->plan);
    if (!chosen || (collection->plan.count != last && (~chosen & OP_METRICS_DEFAULT)))
        return error_set(error, ERROR_INVALID,
                         "%s is from the vendor's application replay and does not record what its "
                         "%u passes counted. Give the --aic-metrics that it was collected with.",
                         kernel->dump, last);
    collection->metrics = chosen;
    kernel->told_collection = asked;
    return true;
}

bool board_infer_collection(struct board_kernel *kernel, struct board_hints hints, uint32_t asked,
                            struct error *error)
{
    struct op_collection *collection = &kernel->collection;
    enum op_family family = kernel->soc.family;
    unsigned last = last_pass_file(kernel);
    enum op_generation generation = find_generation(kernel, hints, last);
    bool basic_only = last <= 1 && !first_pass_counted(kernel);

    collection->metrics =
        basic_only ? OP_METRIC_BIT(OP_METRIC_BASIC_INFO) : OP_METRICS_DEFAULT | CHARTS;
    op_plan_of_vendor(family, generation, collection->metrics, &collection->plan);
    if (family == OP_FAMILY_A2 && !hints.has_pid && last < collection->plan.count && !basic_only &&
        !infer_chosen_groups(kernel, generation, last, asked, error))
        return false;
    collection->metrics |= board_detail_present(kernel);
    if (op_metrics_have(asked, OP_METRIC_KERNEL_SCALE)) {
        collection->metrics |= OP_METRIC_BIT(OP_METRIC_KERNEL_SCALE);
        kernel->told_collection = true;
    }
    return true;
}
