/* Running a kernel task, with all that profilers want to know of its blocks. Not under the lock. */
#pragma once

#include "hal/sim/driver/port.h"
#include "hal/sim/runtime/task.h"

/* Completes the task's report and results. A kernel's fault is named on stderr. */
aclError kernel_run(struct sim_core *core, struct task *task, struct simdrv_state state);

/* Before the task's own report is published. */
void kernel_run_publish(unsigned device, const struct kernel_results *results);
