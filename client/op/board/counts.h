/*
 * What the PMU events mean: named counts, each defined once for the CSVs and the charts, and the
 * rates made of them. NAN stands for "not measured" and passes through every formula. Rates are
 * 32-bit floats, in the vendor's order of operations, so that their last digits agree.
 */
#pragma once

#include "client/op/board/kernel.h"

enum board_count {
    COUNT_NONE, /* always 0 */

    /* Cycles. */
    COUNT_CUBE_BUSY,
    COUNT_VECTOR_BUSY,
    COUNT_SCALAR_BUSY,
    COUNT_MTE1_BUSY,
    COUNT_MTE2_BUSY,
    COUNT_MTE3_BUSY,
    COUNT_FIXPIPE_BUSY,
    COUNT_CUBE_WAIT,
    COUNT_VECTOR_WAIT,
    COUNT_SCALAR_WAIT,
    COUNT_MTE1_WAIT,
    COUNT_MTE2_WAIT,
    COUNT_MTE3_WAIT,
    COUNT_CUBE_FLOAT,
    COUNT_CUBE_INTEGER,
    COUNT_CUBE_TYPED,
    COUNT_BANK_GROUP_CONFLICT,
    COUNT_BANK_CONFLICT,
    COUNT_RESOURCE_CONFLICT,
    COUNT_MTE_CONFLICT,
    COUNT_ANY_CONFLICT,
    COUNT_SINGLE_ISSUE,
    COUNT_DUAL_ISSUE,
    COUNT_UB_STALL,
    COUNT_MTE1_STALL,
    COUNT_MTE2_STALL,
    COUNT_MTE3_STALL,
    COUNT_CUBE_STALL,
    COUNT_VECTOR_STALL,
    COUNT_FETCH_STALL,

    /* Instructions. */
    COUNT_CUBE_INSTRUCTIONS,
    COUNT_CUBE_FLOAT_INSTRUCTIONS,
    COUNT_CUBE_INTEGER_INSTRUCTIONS,
    COUNT_VECTOR_INSTRUCTIONS,
    COUNT_MTE1_INSTRUCTIONS,
    COUNT_MTE2_INSTRUCTIONS,
    COUNT_MTE3_INSTRUCTIONS,
    COUNT_FIXPIPE_INSTRUCTIONS,
    COUNT_VECTOR_FP32,
    COUNT_VECTOR_FP16_128,
    COUNT_VECTOR_FP16_64,
    COUNT_VECTOR_FP16_32,
    COUNT_VECTOR_FP16,
    COUNT_VECTOR_S32,
    COUNT_VECTOR_S16,
    COUNT_VECTOR_MISC,
    COUNT_VECTOR_FUSION,
    COUNT_VECTOR_PARALLEL,

    /* Cache lookups. A miss that allocates a line is a fill. */
    COUNT_ICACHE_LOOKUPS,
    COUNT_ICACHE_HITS,
    COUNT_ICACHE_MISSES,
    COUNT_L2_PORT0_HITS,
    COUNT_L2_PORT0_FILLS,
    COUNT_L2_PORT1_HITS,
    COUNT_L2_PORT1_FILLS,
    COUNT_L2_READ_HITS,
    COUNT_L2_READ_FILLS,
    COUNT_L2_READS,
    COUNT_L2_WRITE_HITS,
    COUNT_L2_WRITE_FILLS,
    COUNT_L2_WRITES,
    COUNT_L2_HITS,
    COUNT_L2_FILLS,
    COUNT_L2_LOOKUPS,

    /* Requests on a link, each of board_request_bytes. */
    COUNT_GM_READ,
    COUNT_GM_WRITE,
    COUNT_L1_READ,
    COUNT_L1_WRITE,
    COUNT_GM_TO_L1,
    COUNT_L1_TO_GM,
    COUNT_L1_TO_L0,
    COUNT_TO_L0A,
    COUNT_TO_L0B,
    COUNT_L0A_TO_CUBE,
    COUNT_L0B_TO_CUBE,
    COUNT_CUBE_TO_L0C,
    COUNT_L0C_TO_CUBE,
    COUNT_L0C_OUT,
    COUNT_L0C_TO_L1,
    COUNT_L0C_TO_GM,
    COUNT_L0C_TO_VECTOR,
    COUNT_VECTOR_TO_L0C,
    COUNT_GM_TO_UB,
    COUNT_UB_TO_GM,
    COUNT_UB_TO_VECTOR,
    COUNT_VECTOR_TO_UB,
    COUNT_UB_TO_SCALAR,
    COUNT_SCALAR_TO_UB,

    /* The shares of the two above L0A and L0B, which only MemoryDetail tells apart. */
    COUNT_GM_TO_L0A,
    COUNT_GM_TO_L0B,
    COUNT_L1_TO_L0A,
    COUNT_L1_TO_L0B,

    COUNT_LIMIT,
};

enum board_pipe {
    BOARD_PIPE_MTE1,
    BOARD_PIPE_MTE2,
    BOARD_PIPE_MTE3,
    BOARD_PIPE_FIXPIPE,
    BOARD_PIPE_SCALAR,
    BOARD_PIPE_COUNT,
};

struct board_pipe_counts {
    const char *name;
    enum board_count instructions, busy, wait;
};

extern const struct board_pipe_counts board_pipes[BOARD_PIPE_COUNT];

/* In order of name. */
struct board_vector_type {
    const char *name;
    enum board_count count;
    unsigned operations[OP_FAMILY_COUNT];
};

enum {
    BOARD_VECTOR_TYPES = 7,
    BOARD_WAIT_IDS = 16,
    BOARD_CUBE_FLOAT_OPERATIONS = 8192,
    BOARD_CUBE_INTEGER_OPERATIONS = 16384,
    BOARD_EVICTION_EVENT = 0x9c,
};

extern const struct board_vector_type board_vector_types[BOARD_VECTOR_TYPES];

/* A difference of events that comes out negative is NAN too. */
double board_count(const struct board_kernel *kernel, const struct board_core *core,
                   enum board_count count);

/* Over all cores of a kind; a negative difference gives 0. */
double board_total(const struct board_kernel *kernel, enum core_kind kind, enum board_count count);

double board_block_count(const struct board_kernel *kernel, struct board_block block,
                         enum board_count count);

/* Cycles that the scalar unit waited for the flag `id` of another core. */
double board_wait_id(const struct board_kernel *kernel, const struct board_core *core, unsigned id);

unsigned board_request_bytes(const struct board_kernel *kernel, enum board_count count);

/* GB/s of one core; NAN for a link without a known peak. */
float board_link_peak(const struct board_kernel *kernel, enum board_count count);

/* Cycles as a share of the block's, or in a mix kernel of the whole task's. */
float board_ratio(const struct board_kernel *kernel, const struct board_core *core, double cycles);

/* GB/s over the same time. */
float board_bandwidth(const struct board_kernel *kernel, const struct board_core *core,
                      enum board_count count, double requests);

/* Percent of the link's peak, at most 100. */
float board_link_use(const struct board_kernel *kernel, const struct board_core *core,
                     enum board_count count);

/*
 * GB/s of a pipe while it is busy, and the most that it can do; NAN if unknown or never busy. The
 * peak for a `core` of NULL is that of any cube core.
 */
float board_active_bandwidth(const struct board_kernel *kernel, const struct board_core *core,
                             enum board_pipe pipe);
float board_pipe_peak(const struct board_kernel *kernel, const struct board_core *core,
                      enum board_pipe pipe);

/* For advice: without MemoryDetail, it takes all loads into L0 to come through L1. */
float board_likely_bandwidth(const struct board_kernel *kernel, const struct board_core *core,
                             enum board_pipe pipe);

/* 0 if `whole` is 0. */
float board_quotient(double part, double whole);

/* The same in percent, and at most 100: the two may come from different passes. */
float board_percent(double part, double whole);

/* Percent of the core's own cycles. */
float board_busy_percent(const struct board_kernel *kernel, const struct board_core *core,
                         enum board_count count);
