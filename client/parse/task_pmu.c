#include "client/parse/task_pmu.h"

const struct pmu_reading *task_pmu(const struct device *device, const struct task *task,
                                   enum core_kind kind)
{
    static const struct pmu_reading idle;

    if (!task || !task->measured)
        return NULL;
    return task->pmu[kind] == NO_ROW ? &idle : &device->pmu.items[task->pmu[kind]];
}

double task_cube_utilization(const struct chip *chip, const struct device *device,
                             const struct task *task)
{
    const struct pmu_reading *reading = task_pmu(device, task, CORE_CUBE);
    double available = (double)device->megahertz[CORE_CUBE] * device->cores[CORE_CUBE] *
                       (double)(task->end - task->start) / NS_PER_US;
    /* Where one core has both units, its cycles count only if the cube unit did something. */
    const struct metric *mac =
        chip->split_cores ? NULL : metrics_find(&device->metrics[CORE_CUBE], "mac");

    if (available <= 0 || (mac && metric_value(mac, reading->counters, reading->cycles, 0) == 0))
        return 0;
    return PERCENT * (double)reading->cycles / available;
}

bool memory_bound_pipes(const struct metric_set *set, struct memory_bound_pipes *pipes)
{
    *pipes = (struct memory_bound_pipes){metrics_find(set, "vec"), metrics_find(set, "mac"),
                                         metrics_find(set, "mte2")};
    return pipes->vector && pipes->cube && pipes->loads;
}

double memory_bound_of(double loads, double vector, double cube)
{
    return MAX_OF(vector, cube) > 0 ? loads / MAX_OF(vector, cube) : 0;
}

double memory_bound(const struct memory_bound_pipes *pipes, const struct pmu_reading *reading)
{
    return memory_bound_of(metric_value(pipes->loads, reading->counters, reading->cycles, 0),
                           metric_value(pipes->vector, reading->counters, reading->cycles, 0),
                           metric_value(pipes->cube, reading->counters, reading->cycles, 0));
}
