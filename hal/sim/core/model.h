/*
 * The one model of the software device: from a block's instructions to cycles and counters, and
 * from those to a task's duration. docs/software-device.md describes it.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "hal/sim/machine/chip.h"
#include "hal/sim/machine/task_report.h"
#include "sim/kernel.h"

enum {
    MODEL_PIPES = SIM_PIPE_HCCL + 1,
    MODEL_VECTORS_PER_CUBE = 2, /* cores, in a mix block */
    MODEL_SETUP_CYCLES = 300,
    MODEL_ISSUE_CYCLES = 4,
    MODEL_INSTRUCTIONS_PER_ICACHE_MISS = 64,
    MODEL_VECTOR_REPEAT_BYTES = 256,
    MODEL_CACHE_LINE_BYTES = 512,
    MODEL_BANK_ROW_BYTES = 512, /* addresses in UB this far apart lie in one bank group */
    MODEL_PCIE_BYTES_PER_NS = 25,
    MODEL_AI_CPU_LAUNCH_NS = 30000,
    MODEL_AI_CPU_RETURN_NS = 2000, /* the part of that which comes after the kernel */
    MODEL_SERVER_STEP_NS = 500,    /* an all-reduce has three before its copies and one after */
    /*
     * A device starts at most one task in this time. That is slower than a real card on purpose: a
     * channel's ring then takes two thirds of a second to fill, whatever the tasks are.
     */
    MODEL_DISPATCH_NS = 20000,
    MODEL_STREAM_GAP_NS = 800, /* from a task's end to the earliest start of its stream's next */
};

enum copy_route {
    ROUTE_IN_HOST,
    ROUTE_FROM_HOST,
    ROUTE_TO_HOST,
    ROUTE_IN_DEVICE,
    ROUTE_HCCS, /* these two read another device's memory */
    ROUTE_ROCE,
};

enum opcode {
    OP_SCALAR,
    OP_VECTOR,
    OP_MATMUL,
    OP_GM_TO_UB,
    OP_UB_TO_GM,
    OP_GM_TO_L1,
    OP_L1_TO_L0A,
    OP_L1_TO_L0B,
    OP_L0C_TO_GM,
    OP_ALL_REDUCE,
    OP_SET_FLAG,
    OP_WAIT_FLAG,
    OP_SIGNAL_VECTORS,
    OP_WAIT_FOR_CUBE,
    OP_WAIT_FOR_HCCL,
    OP_METRICS_START, /* these four wait for all pipes */
    OP_METRICS_STOP,
    OP_MARK_START,
    OP_MARK_STOP,
    OP_COUNT
};

enum vector_operation {
    VECTOR_ADD,
    VECTOR_MUL,
    VECTOR_RELU,
};

struct instruction {
    enum opcode opcode;
    uint8_t operation; /* these four are for OP_VECTOR */
    uint8_t inputs;
    bool group_conflict, bank_conflict;
    uint8_t flag_from, flag_to, flag_id; /* a signal has the first, a mark the last */
    /*
     * Operations (scalar), fractals (matmul), cycles (all-reduce), the cycle of the signal (a wait
     * for the cube), else bytes.
     */
    uint64_t amount;
    uintptr_t call;       /* the last byte of the host instruction that called the intrinsic */
    uint64_t operands[3]; /* output, then inputs: device addresses, or offsets in a core's memory */
    union {
        struct {
            uint32_t rows;
            uint64_t device_stride; /* in bytes */
        } copy;
        struct {
            const char *file; /* may be NULL */
            unsigned line;
        } wait;
        struct {
            uint8_t rank, ranks;
            uint64_t bytes;
        } reduce;
    };
    /* Filled in by the model; cycles count from the start of the block. */
    enum sim_pipe pipe;
    bool in_range;
    uint64_t start_cycle;
    uint64_t end_cycle;
    struct instruction *next; /* in its pipe's queue, then in its flag's */
};

/* What a block did, apart by whether it lay between a metrics start and stop. */
struct block_activity {
    uint64_t outside[ACTIVITY_COUNT];
    uint64_t in_range[ACTIVITY_COUNT];
};

/* The 16 x 16 x 16 products that a matrix product is cut into. */
uint64_t model_fractals(size_t m, size_t k, size_t n);

/*
 * Times a block's instructions, given in program order, and adds their totals to activity. Returns
 * NULL, or the first wait that nothing will end.
 */
const struct instruction *model_run_block(struct instruction *instructions, size_t count,
                                          struct block_activity *activity);

unsigned model_core_count(const struct sim_chip *chip, enum device_unit unit);
/* When, counted from a kernel task's start, its cores reach the given cycle. */
uint64_t model_kernel_ns(const struct sim_chip *chip, enum device_unit unit, uint64_t cycle);
/* Adds a copy's traffic to activity and returns how long it takes. */
uint64_t model_run_copy(enum copy_route route, uint64_t bytes, uint64_t activity[ACTIVITY_COUNT]);

/* How long the AI CPU takes to sum `bytes` of each of the other ranks. */
uint64_t model_all_reduce_ns(unsigned ranks, uint64_t bytes);
