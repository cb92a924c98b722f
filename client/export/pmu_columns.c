#include "client/export/pmu_columns.h"

#include <math.h>
#include <stdio.h>

static void add(struct pmu_columns *columns, const char *prefix, const char *name,
                const char *suffix, const char *unit, const struct metric *metric)
{
    struct pmu_column *column = &columns->items[columns->count++];

    snprintf(column->name, sizeof column->name, "%s%s%s", prefix, name, suffix);
    column->unit = unit;
    column->metric = metric;
}

void pmu_columns_list(struct pmu_columns *columns, const struct chip *chip,
                      const struct device *device, enum core_kind kind, enum pmu_view view)
{
    const struct metric_set *set = &device->metrics[kind];
    bool split = chip->split_cores && view != PMU_VIEW_SAMPLED;
    const char *prefix = !split ? "" : kind == CORE_CUBE ? "aic_" : "aiv_";

    columns->view = view;
    columns->count = 0;
    columns->megahertz = device->megahertz[kind];
    if (view == PMU_VIEW_SUMMARY)
        add(columns, kind == CORE_CUBE ? "aicore_" : "aiv_", "time", "", "(us)", NULL);
    else
        add(columns, prefix, "total_time", "", "(us)", NULL);
    if (view != PMU_VIEW_SAMPLED)
        add(columns, prefix, "total_cycles", "", "", NULL);
    for (const struct metric *metric = set->metrics; metric < set->metrics + set->count; metric++) {
        bool pipe = metric->form == METRIC_PIPE;

        if (split && view == PMU_VIEW_SUMMARY && !metric->has_unit[kind])
            continue;
        if (pipe && view != PMU_VIEW_SAMPLED)
            add(columns, prefix, metric->name, "_time", "(us)", metric);
        add(columns, prefix, metric->name, pipe ? "_ratio" : "", metric_unit(metric), metric);
    }
}

void pmu_columns_evaluate(const struct pmu_columns *columns, const struct pmu_reading *reading,
                          double *values)
{
    bool sampled = columns->view == PMU_VIEW_SAMPLED;
    double time = reading->time_ns / (columns->view == PMU_VIEW_SUMMARY ? NS_PER_US : 1);
    uint32_t done = 0;

    values[done++] = time;
    if (!sampled)
        values[done++] = (double)reading->cycles;
    while (done < columns->count) {
        const struct metric *metric = columns->items[done].metric;
        double value = metric_value(metric, reading->counters, reading->cycles, columns->megahertz);

        if (metric->unsupported && columns->view != PMU_VIEW_DATABASE)
            value = NAN;
        if (metric->form == METRIC_PIPE && !sampled)
            values[done++] = value * time;
        values[done++] = value;
    }
}
