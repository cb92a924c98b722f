#include "hal/sim/core/model.h"

#include <sys/param.h>

#include "common/clock.h"
#include "common/macros.h"

enum {
    QUEUE_DEPTH = 32,
    FRACTAL_SIDE = 16,
    COPY_SETUP_NS = 2000,
    CORE_LAUNCH_NS = 1000,
};

/* An instruction keeps its pipe busy for latency + amount / per_cycle cycles. */
static const struct cost {
    enum sim_pipe pipe;
    unsigned latency;
    unsigned per_cycle;
    enum activity counted_in;
} costs[OP_COUNT] = {
    [OP_SCALAR] = {SIM_PIPE_SCALAR, 0, 1, ACTIVITY_NONE},
    [OP_VECTOR] = {SIM_PIPE_VECTOR, 12, MODEL_VECTOR_REPEAT_BYTES, ACTIVITY_VECTOR_WRITE_BYTES},
    [OP_MATMUL] = {SIM_PIPE_CUBE, 20, 1, ACTIVITY_CUBE_FRACTALS},
    [OP_GM_TO_UB] = {SIM_PIPE_MTE2, 200, 32, ACTIVITY_GM_TO_UB_BYTES},
    [OP_UB_TO_GM] = {SIM_PIPE_MTE3, 200, 32, ACTIVITY_UB_TO_GM_BYTES},
    [OP_GM_TO_L1] = {SIM_PIPE_MTE2, 200, 128, ACTIVITY_GM_TO_L1_BYTES},
    [OP_L1_TO_L0A] = {SIM_PIPE_MTE1, 20, 256, ACTIVITY_L1_TO_L0A_BYTES},
    [OP_L1_TO_L0B] = {SIM_PIPE_MTE1, 20, 128, ACTIVITY_L1_TO_L0B_BYTES},
    [OP_L0C_TO_GM] = {SIM_PIPE_FIXPIPE, 200, 64, ACTIVITY_L0C_TO_GM_BYTES},
    [OP_ALL_REDUCE] = {SIM_PIPE_HCCL, 0, 1, ACTIVITY_NONE},
};

static const struct {
    enum activity busy, waiting, stalling, instructions;
} pipe_activities[MODEL_PIPES] = {
#define CYCLES(pipe)                                                                               \
    ACTIVITY_##pipe##_CYCLES, ACTIVITY_##pipe##_WAIT_CYCLES, ACTIVITY_##pipe##_STALL_CYCLES
    [SIM_PIPE_SCALAR] = {ACTIVITY_SCALAR_CYCLES, .waiting = ACTIVITY_SCALAR_WAIT_CYCLES},
    [SIM_PIPE_VECTOR] = {CYCLES(VECTOR), ACTIVITY_NONE},
    [SIM_PIPE_CUBE] = {CYCLES(CUBE), ACTIVITY_NONE},
    [SIM_PIPE_MTE1] = {CYCLES(MTE1), ACTIVITY_MTE1_INSTRUCTIONS},
    [SIM_PIPE_MTE2] = {CYCLES(MTE2), ACTIVITY_MTE2_INSTRUCTIONS},
    [SIM_PIPE_MTE3] = {CYCLES(MTE3), ACTIVITY_MTE3_INSTRUCTIONS},
    [SIM_PIPE_FIXPIPE] = {ACTIVITY_FIXPIPE_CYCLES, .instructions = ACTIVITY_FIXPIPE_INSTRUCTIONS},
#undef CYCLES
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

/* A ring that is held by its last instruction; NULL when empty. */
typedef struct instruction *queue;

struct pipes {
    uint64_t free_at[MODEL_PIPES];
    unsigned holding; /* a bit for each pipe whose queue is not empty */
    queue issued[MODEL_PIPES];
    struct {
        size_t issued, ended;
        uint64_t end_cycles[QUEUE_DEPTH]; /* of the latest to end */
    } history[MODEL_PIPES];
    queue sets[MODEL_PIPES][MODEL_PIPES][SIM_FLAG_IDS]; /* that no wait has used up */
    struct block_activity *activity;
};

static void push(queue *last, struct instruction *instruction)
{
    instruction->next = *last ? (*last)->next : instruction;
    if (*last)
        (*last)->next = instruction;
    *last = instruction;
}

static struct instruction *pop(queue *last)
{
    struct instruction *first = (*last)->next;

    (*last)->next = first->next;
    if (first == *last)
        *last = NULL;
    return first;
}

static void add(uint64_t *activity, enum activity which, uint64_t amount)
{
    if (which != ACTIVITY_NONE)
        activity[which] += amount;
}

uint64_t model_fractals(size_t m, size_t k, size_t n)
{
    return howmany(m, FRACTAL_SIDE) * howmany(k, FRACTAL_SIDE) * howmany(n, FRACTAL_SIDE);
}

/* Counts what an instruction does and returns how long that takes. */
static uint64_t count_work(const struct instruction *instruction, uint64_t *activity)
{
    const struct cost *cost = &costs[instruction->opcode];
    uint64_t steps = howmany(instruction->amount, cost->per_cycle);

    add(activity, cost->counted_in, instruction->amount);
    if (instruction->opcode == OP_VECTOR) {
        activity[ACTIVITY_VECTOR_REPEATS] += steps;
        activity[ACTIVITY_VECTOR_READ_BYTES] += instruction->amount * instruction->inputs;
        activity[ACTIVITY_GROUP_CONFLICTS] += steps * instruction->group_conflict;
        activity[ACTIVITY_BANK_CONFLICTS] += steps * instruction->bank_conflict;
        steps *= 1 + instruction->group_conflict + instruction->bank_conflict;
    }
    add(activity, pipe_activities[cost->pipe].busy, cost->latency + steps);
    add(activity, pipe_activities[cost->pipe].instructions, 1);
    return cost->latency + steps;
}

static enum sim_pipe pipe_of(const struct instruction *instruction)
{
    if (instruction->opcode == OP_SET_FLAG || instruction->opcode == OP_SIGNAL_VECTORS)
        return instruction->flag_from;
    if (instruction->opcode == OP_WAIT_FLAG)
        return instruction->flag_to;
    return costs[instruction->opcode].pipe;
}

static uint64_t last_cycle(const struct pipes *pipes)
{
    uint64_t last = 0;

    for (unsigned pipe = 0; pipe < MODEL_PIPES; pipe++)
        last = MAX_OF(last, pipes->free_at[pipe]);
    return last;
}

static uint64_t *activity_of(const struct pipes *pipes, bool in_range)
{
    return in_range ? pipes->activity->in_range : pipes->activity->outside;
}

static queue *flag_of(struct pipes *pipes, const struct instruction *instruction)
{
    return &pipes->sets[instruction->flag_from][instruction->flag_to][instruction->flag_id];
}

static bool is_held(struct pipes *pipes, const struct instruction *instruction)
{
    if (instruction->opcode == OP_WAIT_FLAG)
        return !*flag_of(pipes, instruction);
    if (instruction->opcode == OP_WAIT_FOR_HCCL)
        return pipes->issued[SIM_PIPE_HCCL];
    return instruction->opcode >= OP_METRICS_START && pipes->holding != 1U << SIM_PIPE_SCALAR;
}

/* The cycle that an instruction which does no work waits for. */
static uint64_t synchronise(struct pipes *pipes, struct instruction *instruction)
{
    switch (instruction->opcode) {
    case OP_SET_FLAG:
        push(flag_of(pipes, instruction), instruction);
        return 0;
    case OP_SIGNAL_VECTORS:
        return 0;
    case OP_WAIT_FLAG:
        return pop(flag_of(pipes, instruction))->end_cycle;
    case OP_WAIT_FOR_CUBE:
        return instruction->amount;
    case OP_WAIT_FOR_HCCL:
        return pipes->free_at[SIM_PIPE_HCCL];
    default:
        return last_cycle(pipes);
    }
}

static void execute(struct pipes *pipes, struct instruction *instruction)
{
    uint64_t *activity = activity_of(pipes, instruction->in_range);
    uint64_t start = MAX_OF(instruction->start_cycle, pipes->free_at[instruction->pipe]);
    uint64_t cycles;

    if (costs[instruction->opcode].per_cycle) {
        cycles = count_work(instruction, activity);
    } else {
        uint64_t awaited = synchronise(pipes, instruction);

        cycles = MAX_OF(awaited, start) - start;
        add(activity, pipe_activities[instruction->pipe].waiting, cycles);
        if (instruction->opcode == OP_WAIT_FOR_CUBE)
            activity[ACTIVITY_CROSS_CORE_WAIT_CYCLES] += cycles;
    }
    instruction->start_cycle = start;
    instruction->end_cycle = pipes->free_at[instruction->pipe] = start + cycles;
    size_t number = pipes->history[instruction->pipe].ended++;
    pipes->history[instruction->pipe].end_cycles[number % QUEUE_DEPTH] = instruction->end_cycle;
}

/* Runs each pipe as far as it can go. A set on one may free another that was passed over. */
static void advance(struct pipes *pipes)
{
    for (unsigned untried = pipes->holding; untried;) {
        unsigned pipe = (unsigned)__builtin_ctz(untried);

        if (is_held(pipes, pipes->issued[pipe]->next)) {
            untried &= ~(1U << pipe);
            continue;
        }
        execute(pipes, pop(&pipes->issued[pipe]));
        if (!pipes->issued[pipe])
            pipes->holding &= ~(1U << pipe);
        untried = pipes->holding;
    }
}

/* Holds the scalar pipe until the pipe's queue has room. False if it never will. */
static bool make_room(struct pipes *pipes, enum sim_pipe pipe, uint64_t *activity)
{
    size_t number = pipes->history[pipe].issued++;
    uint64_t room_at = pipes->history[pipe].end_cycles[number % QUEUE_DEPTH];
    uint64_t *scalar = &pipes->free_at[SIM_PIPE_SCALAR];

    if (room_at > *scalar) {
        add(activity, pipe_activities[pipe].stalling, room_at - *scalar);
        *scalar = room_at;
    }
    return number - pipes->history[pipe].ended < QUEUE_DEPTH;
}

/* False once the scalar pipe is held: it issues nothing more, so nothing can free it. */
static bool issue(struct pipes *pipes, struct instruction *instruction, size_t index, bool in_range)
{
    uint64_t *activity = activity_of(pipes, in_range);

    instruction->pipe = pipe_of(instruction);
    instruction->in_range = in_range;
    if (!make_room(pipes, instruction->pipe, activity))
        return false;
    activity[ACTIVITY_SCALAR_CYCLES] += MODEL_ISSUE_CYCLES;
    activity[ACTIVITY_INSTRUCTIONS]++;
    activity[ACTIVITY_ICACHE_MISSES] += index % MODEL_INSTRUCTIONS_PER_ICACHE_MISS == 0;
    instruction->start_cycle = pipes->free_at[SIM_PIPE_SCALAR] += MODEL_ISSUE_CYCLES;
    push(&pipes->issued[instruction->pipe], instruction);
    pipes->holding |= 1U << instruction->pipe;
    advance(pipes);
    return !pipes->issued[SIM_PIPE_SCALAR];
}

static const struct instruction *first_held(const struct pipes *pipes)
{
    const struct instruction *first = NULL;

    for (unsigned pipe = 0; pipe < MODEL_PIPES; pipe++) {
        if (pipes->issued[pipe] && (!first || pipes->issued[pipe]->next < first))
            first = pipes->issued[pipe]->next;
    }
    return first;
}

const struct instruction *model_run_block(struct instruction *instructions, size_t count,
                                          struct block_activity *activity)
{
    struct pipes pipes = {.free_at[SIM_PIPE_SCALAR] = MODEL_SETUP_CYCLES, .activity = activity};
    bool in_range = false;
    uint64_t since = 0;

    activity->outside[ACTIVITY_SCALAR_CYCLES] += MODEL_SETUP_CYCLES;
    for (size_t i = 0; i < count && issue(&pipes, &instructions[i], i, in_range); i++) {
        if (instructions[i].opcode == (in_range ? OP_METRICS_STOP : OP_METRICS_START)) {
            activity_of(&pipes, in_range)[ACTIVITY_TOTAL_CYCLES] += last_cycle(&pipes) - since;
            since = last_cycle(&pipes);
            in_range = !in_range;
        }
    }
    activity_of(&pipes, in_range)[ACTIVITY_TOTAL_CYCLES] += last_cycle(&pipes) - since;
    return first_held(&pipes);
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

uint64_t model_all_reduce_ns(unsigned ranks, uint64_t bytes)
{
    uint64_t traffic[ACTIVITY_COUNT] = {0};

    return 4 * MODEL_SERVER_STEP_NS + (ranks - 1) * model_run_copy(ROUTE_HCCS, bytes, traffic);
}
