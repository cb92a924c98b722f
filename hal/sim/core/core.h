/* One simulated core. It runs the blocks of a kernel one after another; one thread uses it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "hal/sim/machine/chip.h"
#include "hal/sim/machine/task_report.h"
#include "sim/kernel.h"

struct address_range {
    uintptr_t start;
    size_t size;
};

static inline bool address_range_holds(struct address_range range, const void *address, size_t size)
{
    uintptr_t offset = (uintptr_t)address - range.start;
    return offset < range.size && size <= range.size - offset;
}

struct allocation {
    struct address_range range;
    uint64_t *cache_lines;
};

/* The device allocation around an address, or one with an empty range. */
typedef struct allocation core_find_allocation(void *context, const void *address);

struct kernel_launch {
    const struct sim_kernel *kernel;
    const void *arguments;
    uint32_t blocks;
};

/* NULL when memory is short. */
struct sim_core *core_create(const struct sim_chip *chip, core_find_allocation *find,
                             void *context);
void core_destroy(struct sim_core *core);

/* Where cores are not split, vector kernels run on the cube cores. */
enum device_unit core_unit_of(const struct sim_chip *chip, const struct sim_kernel *kernel);

/*
 * Runs all blocks. task comes with its ids and start time and gets its end time and activity.
 * block_reports, unless NULL, gets a report for each block. Returns NULL, or a static text that
 * says what the kernel did wrong; the reports are then incomplete.
 */
const char *core_run_kernel(struct sim_core *core, const struct kernel_launch *launch,
                            struct task_report *task, struct task_report *block_reports);
