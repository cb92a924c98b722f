#include "hal/sim/core/model.h"

#include <sys/param.h>

#include "common/clock.h"
#include "common/macros.h"

enum {
    BLOCK_SETUP_CYCLES = 300,
    ISSUE_CYCLES = 4,
    FRACTAL_SIDE = 16,
    VECTOR_REPEAT_BYTES = 256,
    INSTRUCTIONS_PER_ICACHE_MISS = 64,
    COPY_SETUP_NS = 2000,
    CORE_LAUNCH_NS = 1000,
};

/* An instruction keeps its pipe busy for latency + amount / per_cycle cycles. */
static const struct cost {
    enum sim_pipe pipe;
    unsigned latency;
    unsigned per_cycle;
    enum activity counted_in;
} costs[] = {
    [OP_SCALAR] = {SIM_PIPE_SCALAR, 0, 1, ACTIVITY_NONE},
    [OP_VECTOR] = {SIM_PIPE_VECTOR, 12, VECTOR_REPEAT_BYTES, ACTIVITY_VECTOR_WRITE_BYTES},
    [OP_MATMUL] = {SIM_PIPE_CUBE, 20, 1, ACTIVITY_CUBE_FRACTALS},
    [OP_GM_TO_UB] = {SIM_PIPE_MTE2, 200, 32, ACTIVITY_GM_TO_UB_BYTES},
    [OP_UB_TO_GM] = {SIM_PIPE_MTE3, 200, 32, ACTIVITY_UB_TO_GM_BYTES},
    [OP_GM_TO_L1] = {SIM_PIPE_MTE2, 200, 64, ACTIVITY_GM_TO_L1_BYTES},
    [OP_L1_TO_L0A] = {SIM_PIPE_MTE1, 20, 256, ACTIVITY_L1_TO_L0A_BYTES},
    [OP_L1_TO_L0B] = {SIM_PIPE_MTE1, 20, 128, ACTIVITY_L1_TO_L0B_BYTES},
    [OP_L0C_TO_GM] = {SIM_PIPE_FIXPIPE, 200, 64, ACTIVITY_L0C_TO_GM_BYTES},
};

static const enum activity busy_cycles[MODEL_PIPES] = {
    [SIM_PIPE_SCALAR] = ACTIVITY_SCALAR_CYCLES,   [SIM_PIPE_VECTOR] = ACTIVITY_VECTOR_CYCLES,
    [SIM_PIPE_CUBE] = ACTIVITY_CUBE_CYCLES,       [SIM_PIPE_MTE1] = ACTIVITY_MTE1_CYCLES,
    [SIM_PIPE_MTE2] = ACTIVITY_MTE2_CYCLES,       [SIM_PIPE_MTE3] = ACTIVITY_MTE3_CYCLES,
    [SIM_PIPE_FIXPIPE] = ACTIVITY_FIXPIPE_CYCLES,
};

static const struct {
    unsigned bytes_per_ns;
    enum activity counted_in[2];
} routes[] = {
    [ROUTE_IN_HOST] = {MODEL_PCIE_BYTES_PER_NS, {ACTIVITY_FROM_HOST_BYTES, ACTIVITY_TO_HOST_BYTES}},
    [ROUTE_FROM_HOST] = {MODEL_PCIE_BYTES_PER_NS,
                         {ACTIVITY_FROM_HOST_BYTES, ACTIVITY_MEMORY_WRITE_BYTES}},
    [ROUTE_TO_HOST] = {MODEL_PCIE_BYTES_PER_NS,
                       {ACTIVITY_MEMORY_READ_BYTES, ACTIVITY_TO_HOST_BYTES}},
    [ROUTE_IN_DEVICE] = {400, {ACTIVITY_MEMORY_READ_BYTES, ACTIVITY_MEMORY_WRITE_BYTES}},
    [ROUTE_HCCS] = {28, {ACTIVITY_HCCS_BYTES, ACTIVITY_MEMORY_WRITE_BYTES}},
    [ROUTE_ROCE] = {20, {ACTIVITY_ROCE_BYTES, ACTIVITY_MEMORY_WRITE_BYTES}},
};

struct pipes {
    uint64_t free_at[MODEL_PIPES];
    uint64_t flag_set_at[MODEL_PIPES][MODEL_PIPES][SIM_FLAG_IDS]; /* 0: not set */
};

uint64_t model_fractals(size_t m, size_t k, size_t n)
{
    return howmany(m, FRACTAL_SIDE) * howmany(k, FRACTAL_SIDE) * howmany(n, FRACTAL_SIDE);
}

/* Counts what an instruction does and returns how long that takes. */
static uint64_t count_work(const struct instruction *instruction, uint64_t *activity)
{
    const struct cost *cost = &costs[instruction->opcode];
    uint64_t steps = howmany(instruction->amount, cost->per_cycle);
    if (cost->counted_in != ACTIVITY_NONE)
        activity[cost->counted_in] += instruction->amount;
    if (instruction->opcode == OP_VECTOR) {
        activity[ACTIVITY_VECTOR_REPEATS] += steps;
        activity[ACTIVITY_VECTOR_READ_BYTES] += instruction->amount * instruction->inputs;
        activity[ACTIVITY_GROUP_CONFLICTS] += steps * instruction->group_conflict;
        activity[ACTIVITY_BANK_CONFLICTS] += steps * instruction->bank_conflict;
        steps *= 1 + instruction->group_conflict + instruction->bank_conflict;
    }
    activity[busy_cycles[cost->pipe]] += cost->latency + steps;
    return cost->latency + steps;
}

static enum sim_pipe pipe_of(const struct instruction *instruction)
{
    if (instruction->opcode == OP_SET_FLAG)
        return instruction->flag_from;
    if (instruction->opcode == OP_WAIT_FLAG)
        return instruction->flag_to;
    return costs[instruction->opcode].pipe;
}

const struct instruction *model_run_block(struct instruction *instructions, size_t count,
                                          uint64_t activity[ACTIVITY_COUNT])
{
    struct pipes pipes = {.free_at[SIM_PIPE_SCALAR] = BLOCK_SETUP_CYCLES};
    uint64_t last_cycle = BLOCK_SETUP_CYCLES;

    for (size_t i = 0; i < count; i++) {
        struct instruction *next = &instructions[i];
        uint64_t *flag = &pipes.flag_set_at[next->flag_from][next->flag_to][next->flag_id];
        pipes.free_at[SIM_PIPE_SCALAR] += ISSUE_CYCLES;
        next->pipe = pipe_of(next);
        next->start_cycle = MAX_OF(pipes.free_at[SIM_PIPE_SCALAR], pipes.free_at[next->pipe]);
        if (next->opcode == OP_SET_FLAG) {
            next->end_cycle = next->start_cycle;
            *flag = next->end_cycle;
        } else if (next->opcode == OP_WAIT_FLAG) {
            if (*flag == 0)
                return next;
            next->end_cycle = MAX_OF(next->start_cycle, *flag);
            *flag = 0;
        } else {
            next->end_cycle = next->start_cycle + count_work(next, activity);
        }
        pipes.free_at[next->pipe] = next->end_cycle;
        last_cycle = MAX_OF(last_cycle, next->end_cycle);
    }

    activity[ACTIVITY_TOTAL_CYCLES] += last_cycle;
    activity[ACTIVITY_SCALAR_CYCLES] += BLOCK_SETUP_CYCLES + count * ISSUE_CYCLES;
    activity[ACTIVITY_INSTRUCTIONS] += count;
    activity[ACTIVITY_ICACHE_MISSES] += howmany(count, INSTRUCTIONS_PER_ICACHE_MISS);
    return NULL;
}

unsigned model_core_count(const struct sim_chip *chip, enum device_unit unit)
{
    return unit == UNIT_AI_CPU   ? chip->ai_cpus
           : unit == UNIT_VECTOR ? chip->vector_cores
                                 : chip->cube_cores;
}

uint64_t model_kernel_ns(const struct sim_chip *chip, enum device_unit unit, uint64_t cycle)
{
    return (unit == UNIT_AI_CPU ? MODEL_AI_CPU_LAUNCH_NS : CORE_LAUNCH_NS) +
           cycle * NS_PER_US / chip->core_mhz;
}

uint64_t model_run_copy(enum copy_route route, uint64_t bytes, uint64_t activity[ACTIVITY_COUNT])
{
    for (size_t i = 0; i < COUNT_OF(routes[route].counted_in); i++)
        activity[routes[route].counted_in[i]] += bytes;
    return COPY_SETUP_NS + bytes / routes[route].bytes_per_ns;
}
