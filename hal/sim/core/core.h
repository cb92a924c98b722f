/* One simulated core. It runs the blocks of a kernel one after another; one thread uses it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "hal/sim/core/model.h"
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
    bool is_mapped;
};

/* The device allocation around an address, or one with an empty range. */
typedef struct allocation core_find_allocation(void *context, const void *address);

struct rank_place {
    unsigned rank;
    unsigned ranks;
};

/* Does the arithmetic of sim_all_reduce. Returns NULL, or a static text that says why not. */
typedef const char *core_all_reduce(void *context, void *communicator, float *values, size_t count,
                                    struct rank_place *place);

/* What a core asks of the device around it. */
struct core_services {
    core_find_allocation *find_allocation;
    core_all_reduce *all_reduce;
    void *context;
};

struct kernel_launch {
    const struct sim_kernel *kernel;
    const void *arguments;
    uint32_t blocks;
    size_t argument_size;
};

/* One run of the kernel's function that has been timed: a block, or a third of a mix block. */
struct block_trace {
    const struct sim_kernel *kernel;
    const struct task_report *report; /* of kind REPORT_BLOCK */
    const uint64_t *in_range;         /* the part of its activity that KernelScale counts */
    uint64_t start_cycle;             /* counted from the kernel's start */
    const struct instruction *instructions;
    size_t count;
    bool is_first; /* of its kernel */
};

/* Returns NULL, or a static text that ends the kernel as its fault. */
typedef const char *core_observer(void *context, const struct block_trace *trace);

/* NULL when memory is short. */
struct sim_core *core_create(const struct sim_chip *chip, struct core_services services);
void core_destroy(struct sim_core *core);

/* Where cores are not split, vector kernels run on the cube cores. Mix kernels start there. */
enum device_unit core_unit_of(const struct sim_chip *chip, const struct sim_kernel *kernel);

/*
 * Runs all blocks. task comes with its ids and start time and gets its end time and activity.
 * Returns NULL, or what the kernel did wrong, in a text that lasts until the next run.
 */
const char *core_run_kernel(struct sim_core *core, const struct kernel_launch *launch,
                            struct task_report *task, core_observer *observe, void *context);

/* Loads device memory into the L2 cache, and adds the traffic to `activity`. */
void core_prefetch(struct sim_core *core, const void *address, size_t size,
                   uint64_t activity[ACTIVITY_COUNT]);
void core_empty_cache(struct sim_core *core);
