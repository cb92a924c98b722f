#include "hal/sim/core/core.h"

#include <stdlib.h>
#include <string.h>

#include "common/macros.h"
#include "hal/sim/core/core_state.h"

enum {
    FIRST_INSTRUCTION_ROOM = 256
};

static const struct {
    enum sim_core_type core_type;
    unsigned bytes;
} memories[CORE_MEMORIES] = {
    [SIM_UB] = {SIM_VECTOR_CORE, 192 * KIB}, [SIM_L1] = {SIM_CUBE_CORE, 512 * KIB},
    [SIM_L0A] = {SIM_CUBE_CORE, 64 * KIB},   [SIM_L0B] = {SIM_CUBE_CORE, 64 * KIB},
    [SIM_L0C] = {SIM_CUBE_CORE, 128 * KIB},
};

struct sim_core *core_create(const struct sim_chip *chip, core_find_allocation *find, void *context)
{
    struct sim_core *core = calloc(1, sizeof(*core));
    if (!core)
        return NULL;
    core->chip = chip;
    core->cache.capacity = cache_line_count(chip->cache_mib * MIB);
    core->find_allocation = find;
    core->find_context = context;
    for (unsigned memory = 0; memory < CORE_MEMORIES; memory++) {
        core->memories[memory].values = calloc(1, memories[memory].bytes);
        if (!core->memories[memory].values) {
            core_destroy(core);
            return NULL;
        }
    }
    return core;
}

void core_destroy(struct sim_core *core)
{
    if (!core)
        return;
    for (unsigned memory = 0; memory < CORE_MEMORIES; memory++)
        free(core->memories[memory].values);
    free(core->instructions);
    free(core);
}

void core_fault(struct sim_core *core, const char *reason)
{
    core->fault = reason;
    longjmp(core->on_fault, 1);
}

float *sim_alloc(struct sim_core *core, enum sim_memory memory, size_t count)
{
    if ((unsigned)memory >= CORE_MEMORIES ||
        memories[memory].core_type != core->launch->kernel->core_type)
        core_fault(core, "this type of core has no such memory");
    size_t used = core->memories[memory].used;
    if (count > memories[memory].bytes / sizeof(float) - used)
        core_fault(core, "a memory of the core is full");
    core->memories[memory].used += count;
    return core->memories[memory].values + used;
}

/* NULL unless all of it is device memory. */
static const struct allocation *allocation_of(struct sim_core *core, const void *address,
                                              size_t size)
{
    for (size_t i = 0; i < MIN_OF(core->known_count, CORE_KNOWN_ALLOCATIONS); i++) {
        if (address_range_holds(core->known[i].range, address, size))
            return &core->known[i];
    }
    struct allocation *found = &core->known[core->known_count++ % CORE_KNOWN_ALLOCATIONS];
    *found = core->find_allocation(core->find_context, address);
    return address_range_holds(found->range, address, size) ? found : NULL;
}

void core_access(struct sim_core *core, const float *first, size_t stride, size_t rows,
                 size_t columns, bool writes)
{
    const struct allocation *allocation = allocation_of(core, first, 1);

    for (size_t row = 0; allocation && row < rows; row++)
        cache_access(&core->cache, allocation->cache_lines,
                     (uintptr_t)(first + row * stride) - allocation->range.start,
                     columns * sizeof(float), writes, core->activity);
}

unsigned core_locate(struct sim_core *core, const float *address, size_t count)
{
    if (count <= SIZE_MAX / sizeof(float)) {
        for (unsigned memory = 0; memory < CORE_MEMORIES; memory++) {
            struct address_range used = {(uintptr_t)core->memories[memory].values,
                                         core->memories[memory].used * sizeof(float)};
            if (address_range_holds(used, address, count * sizeof(float)))
                return memory;
        }
        if (allocation_of(core, address, count * sizeof(float)))
            return CORE_DEVICE_MEMORY;
    }
    core_fault(core, "an operand lies outside allocated memory");
}

void core_emit(struct sim_core *core, struct instruction instruction)
{
    if (core->instruction_count == core->instruction_room) {
        size_t room = MAX_OF(FIRST_INSTRUCTION_ROOM, 2 * core->instruction_room);
        struct instruction *grown = reallocarray(core->instructions, room, sizeof(*grown));
        if (!grown)
            core_fault(core, "the host has no memory for its instructions");
        core->instructions = grown;
        core->instruction_room = room;
    }
    core->instructions[core->instruction_count++] = instruction;
}

enum device_unit core_unit_of(const struct sim_chip *chip, const struct sim_kernel *kernel)
{
    switch (kernel->core_type) {
    case SIM_CUBE_CORE:
        return UNIT_CUBE;
    case SIM_VECTOR_CORE:
        return sim_chip_facts(chip)->split_cores ? UNIT_VECTOR : UNIT_CUBE;
    case SIM_AI_CPU:
        return UNIT_AI_CPU;
    }
    return UNIT_NONE;
}

static void run_block(struct sim_core *core, uint32_t block, uint64_t activity[ACTIVITY_COUNT])
{
    memset(activity, 0, ACTIVITY_COUNT * sizeof(*activity));
    core->activity = activity;
    core->block = block;
    core->instruction_count = 0;
    for (unsigned memory = 0; memory < CORE_MEMORIES; memory++)
        core->memories[memory].used = 0;
    core->launch->kernel->run_block(core, core->launch->arguments);
    if (model_run_block(core->instructions, core->instruction_count, activity))
        core_fault(core, "it waits for a flag that nothing has set");
}

/* Blocks are dealt out to the cores in turn, and the task ends with its busiest core. */
static void run_blocks(struct sim_core *core, struct task_report *task,
                       struct task_report *block_reports)
{
    uint64_t core_cycles[SIM_MAX_CORES] = {0};
    struct task_report block = *task;
    block.kind = REPORT_BLOCK;
    for (uint32_t index = 0; index < core->launch->blocks; index++) {
        run_block(core, index, block.activity);
        block.block = (uint16_t)index;
        block.core = (uint8_t)(index % model_core_count(core->chip, task->unit));
        block.start_ns =
            task->start_ns + model_kernel_ns(core->chip, task->unit, core_cycles[block.core]);
        core_cycles[block.core] += block.activity[ACTIVITY_TOTAL_CYCLES];
        block.end_ns =
            task->start_ns + model_kernel_ns(core->chip, task->unit, core_cycles[block.core]);

        task->end_ns = MAX_OF(task->end_ns, block.end_ns);
        for (unsigned i = 0; i < ACTIVITY_COUNT; i++)
            task->activity[i] += block.activity[i];
        if (block_reports)
            block_reports[index] = block;
    }
}

const char *core_run_kernel(struct sim_core *core, const struct kernel_launch *launch,
                            struct task_report *task, struct task_report *block_reports)
{
    core->launch = launch;
    core->known_count = 0;
    core->fault = NULL;
    task->unit = (uint8_t)core_unit_of(core->chip, launch->kernel);
    task->block = (uint16_t)launch->blocks;
    task->end_ns = task->start_ns + model_kernel_ns(core->chip, task->unit, 0);
    if (setjmp(core->on_fault) == 0)
        run_blocks(core, task, block_reports);
    return core->fault;
}
