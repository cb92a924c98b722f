/* The values that the outputs show for one reading of a kind of core, and their names. */
#pragma once

#include "client/parse/capture.h"

enum {
    PMU_COLUMNS_MAX = 2 + 2 * METRIC_SET_SIZE,
    PMU_COLUMN_NAME_SIZE = METRIC_NAME_SIZE + 16,
};

struct pmu_column {
    char name[PMU_COLUMN_NAME_SIZE];
    const char *unit;            /* as a summary's header gives it: "(us)", "" ... */
    const struct metric *metric; /* NULL for the total time and cycles */
};

enum pmu_view {
    PMU_VIEW_SUMMARY,  /* without the units that this kind of core lacks */
    PMU_VIEW_DATABASE, /* everything that was counted */
    PMU_VIEW_SAMPLED,  /* no prefix, no cycles, and no time but the total */
};

/*
 * The total time, the cycles, and then the metrics, a pipe's time before its ratio. Times are
 * microseconds in a summary and nanoseconds elsewhere. It points into the device.
 */
struct pmu_columns {
    enum pmu_view view;
    uint32_t count;
    uint32_t megahertz;
    struct pmu_column items[PMU_COLUMNS_MAX];
};

/* 2 where cube and vector cores count a task's events apart, else 1. */
static inline int pmu_kind_count(const struct chip *chip)
{
    return chip->split_cores ? CORE_KIND_COUNT : 1;
}

void pmu_columns_list(struct pmu_columns *columns, const struct chip *chip,
                      const struct device *device, enum core_kind kind, enum pmu_view view);

/* Fills one value for each column. Unless the view is the database's, an unsupported one is NaN. */
void pmu_columns_evaluate(const struct pmu_columns *columns, const struct pmu_reading *reading,
                          double *values);
