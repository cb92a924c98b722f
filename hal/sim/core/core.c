#include "hal/sim/core/core.h"

#include "common/macros.h"
#include "common/text.h"
#include "hal/sim/core/core_state.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static const struct {
    enum sim_core_type core_type;
    unsigned bytes;
} memories[CORE_MEMORIES] = {
    [SIM_UB] = {SIM_VECTOR_CORE, 192 * KIB}, [SIM_L1] = {SIM_CUBE_CORE, 512 * KIB},
    [SIM_L0A] = {SIM_CUBE_CORE, 64 * KIB},   [SIM_L0B] = {SIM_CUBE_CORE, 64 * KIB},
    [SIM_L0C] = {SIM_CUBE_CORE, 128 * KIB},
};

struct sim_core *core_create(const struct sim_chip *chip, struct core_services services)
{
    struct sim_core *core = calloc(1, sizeof(*core));
    if (!core)
        return NULL;
    core->chip = chip;
    core->cache.capacity = cache_line_count(chip->cache_bytes);
    core->services = services;
    for (unsigned memory = 0; memory < CORE_MEMORIES; memory++) {
        core->memories[memory].bytes = calloc(1, memories[memory].bytes);
        if (!core->memories[memory].bytes) {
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
        free(core->memories[memory].bytes);
    free(core->instructions.bytes);
    free(core->cube_instructions.bytes);
    free(core);
}

void core_fault(struct sim_core *core, const char *reason)
{
    text_copy(core->fault, sizeof(core->fault), reason);
    longjmp(core->on_fault, 1);
}

void core_fault_in_wait(struct sim_core *core, const struct instruction *wait)
{
    char line[CORE_FAULT_SIZE / 2] = "";
    char reason[CORE_FAULT_SIZE];

    if (wait->wait.file)
        snprintf(line, sizeof(line), " at %s:%u", wait->wait.file, wait->wait.line);
    snprintf(reason, sizeof(reason), "block %u waits for a flag that nothing has set or will set%s",
             core->block, line);
    core_fault(core, reason);
}

static void *take_room(struct sim_core *core, enum sim_memory memory, size_t count, size_t each)
{
    if ((unsigned)memory >= CORE_MEMORIES || memories[memory].core_type != core->kind)
        core_fault(core, "this type of core has no such memory");
    size_t start = roundup(core->memories[memory].used, each);
    if (count > (memories[memory].bytes - start) / each)
        core_fault(core, "a memory of the core is full");
    core->memories[memory].used = start + count * each;
    return core->memories[memory].bytes + start;
}

float *sim_alloc(struct sim_core *core, enum sim_memory memory, size_t count)
{
    return take_room(core, memory, count, sizeof(float));
}

sim_half *sim_alloc_halves(struct sim_core *core, enum sim_memory memory, size_t count)
{
    return take_room(core, memory, count, sizeof(sim_half));
}

/* NULL unless all of it lies in one allocation. */
static const struct allocation *allocation_of(struct sim_core *core, const void *address,
                                              size_t size)
{
    for (size_t i = 0; i < MIN_OF(core->known_count, CORE_KNOWN_ALLOCATIONS); i++) {
        if (address_range_holds(core->known[i].range, address, size))
            return &core->known[i];
    }
    struct allocation *found = &core->known[core->known_count++ % CORE_KNOWN_ALLOCATIONS];
    *found = core->services.find_allocation(core->services.context, address);
    return address_range_holds(found->range, address, size) ? found : NULL;
}

void core_access(struct sim_core *core, const void *first, size_t stride, size_t rows, size_t width,
                 bool writes)
{
    const struct allocation *allocation = allocation_of(core, first, 1);
    uint64_t *activity = core->in_range ? core->activity.in_range : core->activity.outside;

    for (size_t row = 0; allocation && row < rows; row++)
        cache_access(&core->cache, allocation->cache_lines,
                     (uintptr_t)first + row * stride - allocation->range.start, width, writes,
                     activity);
}

void core_prefetch(struct sim_core *core, const void *address, size_t size,
                   uint64_t activity[ACTIVITY_COUNT])
{
    struct allocation found = core->services.find_allocation(core->services.context, address);

    if (address_range_holds(found.range, address, size))
        cache_access(&core->cache, found.cache_lines, (uintptr_t)address - found.range.start, size,
                     false, activity);
}

void core_empty_cache(struct sim_core *core)
{
    cache_empty(&core->cache);
}

struct place core_locate(struct sim_core *core, const void *address, size_t size)
{
    /* The arguments are device memory too: they may hold a placeholder's data. */
    struct address_range arguments = {(uintptr_t)core->launch->arguments,
                                      core->launch->argument_size};

    for (unsigned memory = 0; memory < CORE_MEMORIES; memory++) {
        struct address_range used = {(uintptr_t)core->memories[memory].bytes,
                                     core->memories[memory].used};
        if (address_range_holds(used, address, size))
            return (struct place){memory, (uintptr_t)address - used.start};
    }
    if (address_range_holds(arguments, address, size) || allocation_of(core, address, size))
        return (struct place){CORE_DEVICE_MEMORY, (uintptr_t)address};
    core_fault(core, "an operand lies outside allocated memory");
}

struct instruction *core_emit(struct sim_core *core, enum opcode opcode, uintptr_t call)
{
    struct instruction *instruction = pile_extend(&core->instructions, sizeof(*instruction));

    if (!instruction)
        core_fault(core, "the host has no memory for its instructions");
    /* The model fills in the rest, and clearing that too would slow every launch down. */
    memset(instruction, 0, offsetof(struct instruction, pipe));
    instruction->opcode = opcode;
    instruction->call = call;
    return instruction;
}

static enum device_unit unit_of(const struct sim_chip *chip, enum sim_core_type type)
{
    switch (type) {
    case SIM_CUBE_CORE:
    case SIM_MIX:
        return UNIT_CUBE;
    case SIM_VECTOR_CORE:
        return sim_chip_facts(chip)->split_cores ? UNIT_VECTOR : UNIT_CUBE;
    case SIM_AI_CPU:
        return UNIT_AI_CPU;
    }
    return UNIT_NONE;
}

enum device_unit core_unit_of(const struct sim_chip *chip, const struct sim_kernel *kernel)
{
    return unit_of(chip, kernel->core_type);
}

struct run {
    struct task_report *task;
    struct task_report block;
    core_observer *observe;
    void *context;
    size_t runs;
};

/* Runs the kernel's function once, on core number `on`, and returns the cycle at which it ends. */
static uint64_t run_on(struct sim_core *core, struct run *run, unsigned on, uint64_t start_cycle)
{
    struct task_report *task = run->task;
    struct task_report *block = &run->block;

    core->activity = (struct block_activity){0};
    core->in_range = false;
    core->instructions.size = core->next_signal = 0;
    for (unsigned memory = 0; memory < CORE_MEMORIES; memory++)
        core->memories[memory].used = 0;
    core->launch->kernel->run_block(core, core->launch->arguments);
    size_t count = pile_count(&core->instructions, struct instruction);
    const struct instruction *stuck =
        model_run_block(core->instructions.bytes, count, &core->activity);
    if (stuck)
        core_fault_in_wait(core, stuck);

    /* A task's counters are those of one kind of core, but the cache sees all of a mix kernel. */
    block->unit = (uint8_t)unit_of(core->chip, core->kind);
    for (unsigned i = 0; i < ACTIVITY_COUNT; i++) {
        block->activity[i] = core->activity.outside[i] + core->activity.in_range[i];
        if (block->unit == task->unit || i >= ACTIVITY_FIRST_BEYOND_CORES)
            task->activity[i] += block->activity[i];
    }
    uint64_t end_cycle = start_cycle + block->activity[ACTIVITY_TOTAL_CYCLES];
    block->core = (uint8_t)on;
    block->block = (uint16_t)core->block;
    block->sub_block = (uint16_t)core->sub_block;
    block->start_ns = task->start_ns + model_kernel_ns(core->chip, task->unit, start_cycle);
    block->end_ns = task->start_ns + model_kernel_ns(core->chip, task->unit, end_cycle);
    task->end_ns = MAX_OF(task->end_ns, block->end_ns);

    struct block_trace trace = {
        core->launch->kernel,     block, core->activity.in_range, start_cycle,
        core->instructions.bytes, count, run->runs++ == 0};
    const char *fault = run->observe ? run->observe(run->context, &trace) : NULL;
    if (fault)
        core_fault(core, fault);
    return end_cycle;
}

/* Where cores are not split, one core plays the three parts one after another. */
static uint64_t run_mix_block(struct sim_core *core, struct run *run, unsigned on,
                              uint64_t start_cycle)
{
    bool split = sim_chip_facts(core->chip)->split_cores;

    core->kind = SIM_CUBE_CORE;
    uint64_t end_cycle = run_on(core, run, on, start_cycle);

    struct pile spare = core->cube_instructions;
    core->cube_instructions = core->instructions;
    core->instructions = spare;
    core->kind = SIM_VECTOR_CORE;
    for (; core->sub_block < MODEL_VECTORS_PER_CUBE; core->sub_block++) {
        uint64_t end =
            split ? run_on(core, run, MODEL_VECTORS_PER_CUBE * on + core->sub_block, start_cycle)
                  : run_on(core, run, on, end_cycle);

        end_cycle = MAX_OF(end_cycle, end);
    }
    return end_cycle;
}

/* Blocks are dealt out to the cores in turn, and the task ends with its busiest core. */
static void run_blocks(struct sim_core *core, struct run *run)
{
    uint64_t cycles[SIM_MAX_CORES] = {0};

    for (core->block = 0; core->block < core->launch->blocks; core->block++) {
        unsigned on = core->block % model_core_count(core->chip, run->task->unit);

        core->kind = core->launch->kernel->core_type;
        core->sub_block = 0;
        cycles[on] = (core->kind == SIM_MIX ? run_mix_block : run_on)(core, run, on, cycles[on]);
    }
}

const char *core_run_kernel(struct sim_core *core, const struct kernel_launch *launch,
                            struct task_report *task, core_observer *observe, void *context)
{
    core->launch = launch;
    core->known_count = 0;
    core->noted_file = NULL;
    task->unit = (uint8_t)core_unit_of(core->chip, launch->kernel);
    task->block = (uint16_t)launch->blocks;
    task->end_ns = task->start_ns + model_kernel_ns(core->chip, task->unit, 0);

    struct run run = {task, *task, observe, context, 0};
    run.block.kind = REPORT_BLOCK;
    if (setjmp(core->on_fault) != 0)
        return core->fault;
    run_blocks(core, &run);
    return NULL;
}
