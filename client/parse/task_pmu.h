/* A task's counters, and the figures that follow from several metrics at once. */
#pragma once

#include "client/parse/capture.h"

/* A reading of all zeros where that kind of core was idle; NULL if the task was not measured. */
const struct pmu_reading *task_pmu(const struct device *device, const struct task *task,
                                   enum core_kind kind);

/* The share of all cube cores' cycles that a measured task used, in percent. */
double task_cube_utilization(const struct chip *chip, const struct device *device,
                             const struct task *task);

/* The pipes that tell whether a core waits for memory. */
struct memory_bound_pipes {
    const struct metric *vector;
    const struct metric *cube;
    const struct metric *loads;
};

/* False if the set lacks one of them. */
bool memory_bound_pipes(const struct metric_set *set, struct memory_bound_pipes *pipes);

/* The time spent loading over that of the busier computing unit: above 1, memory is the limit. */
double memory_bound_of(double loads, double vector, double cube);
double memory_bound(const struct memory_bound_pipes *pipes, const struct pmu_reading *reading);
