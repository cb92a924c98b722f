#include "client/export/pmu_columns.h"

#include <stdio.h>

static void add(struct pmu_columns *columns, const char *prefix, const char *name,
                const char *suffix, enum pmu_quantity quantity, const struct metric *metric)
{
    struct pmu_column *column = &columns->items[columns->count++];

    snprintf(column->name, sizeof column->name, "%s%s%s", prefix, name, suffix);
    column->unit = quantity == PMU_TIME ? "(us)" : metric ? metric_unit(metric) : "";
    column->quantity = quantity;
    column->metric = metric;
}

void pmu_columns_list(struct pmu_columns *columns, const struct chip *chip,
                      const struct device *device, enum core_kind kind, enum pmu_view view)
{
    const struct metric_set *set = &device->metrics[kind];
    bool split = chip->split_cores && view != PMU_VIEW_SAMPLED;
    const char *prefix = !split ? "" : kind == CORE_CUBE ? "aic_" : "aiv_";

    columns->count = 0;
    columns->megahertz = device->megahertz[kind];
    if (view == PMU_VIEW_SUMMARY)
        add(columns, kind == CORE_CUBE ? "aicore_" : "aiv_", "time", "", PMU_TIME, NULL);
    else
        add(columns, prefix, "total_time", "", PMU_TIME, NULL);
    if (view != PMU_VIEW_SAMPLED)
        add(columns, prefix, "total_cycles", "", PMU_CYCLES, NULL);
    for (const struct metric *metric = set->metrics; metric < set->metrics + set->count; metric++) {
        bool pipe = metric->form == METRIC_PIPE;

        if (split && view == PMU_VIEW_SUMMARY && !metric->has_unit[kind])
            continue;
        if (pipe && view != PMU_VIEW_SAMPLED)
            add(columns, prefix, metric->name, "_time", PMU_TIME, metric);
        add(columns, prefix, metric->name, pipe ? "_ratio" : "", PMU_METRIC, metric);
    }
}

void pmu_columns_evaluate(const struct pmu_columns *columns, const struct pmu_reading *reading,
                          double *values)
{
    /* Backwards, since a pipe's time is a share of the total by the ratio that follows it. */
    for (uint32_t i = columns->count; i-- > 0;) {
        const struct pmu_column *column = &columns->items[i];

        if (column->quantity == PMU_METRIC)
            values[i] = metric_value(column->metric, reading->counters, reading->cycles,
                                     columns->megahertz);
        else if (column->quantity == PMU_CYCLES)
            values[i] = (double)reading->cycles;
        else
            values[i] = column->metric ? values[i + 1] * reading->time_ns : reading->time_ns;
    }
}
