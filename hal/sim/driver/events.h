/* What a counter shows for a task's activity. An event that the model lacks never happens. */
#pragma once

#include "hal/sim/machine/chip.h"
#include "hal/sim/machine/task_report.h"

uint64_t events_count_on_core(const struct sim_chip *chip, uint32_t event,
                              const uint64_t activity[ACTIVITY_COUNT]);
uint64_t events_count_on_cache(uint32_t event, const uint64_t activity[ACTIVITY_COUNT]);
/* An event of a core again, in the units that the formulas of `msprof op` take. */
uint64_t events_count_for_operator(const struct sim_chip *chip, uint32_t event,
                                   const uint64_t activity[ACTIVITY_COUNT]);
