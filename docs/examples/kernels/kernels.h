/* The kernels of build/examples/kernels.o: the arguments and sizes that their hosts must know. */
#pragma once

#include <sim/kernel.h>

/* For the kernels in vector.c. */
struct add_arguments {
    const float *x;
    const float *y;
    float *z;
};

enum {
    ADD_BLOCKS = 8,
    ADD_BLOCK_LENGTH = 2048,
    ADD_LENGTH = ADD_BLOCKS * ADD_BLOCK_LENGTH,

    /* Enough to keep the memory busy: for add_single_buffer and add_double_buffer. */
    LONG_BLOCKS = 20,
    LONG_BLOCK_LENGTH = 65536,
    LONG_LENGTH = LONG_BLOCKS * LONG_BLOCK_LENGTH,

    POLYNOMIAL_DEGREE = 15,
};

/* c = a times b, where a is M by K and b is K by N. */
struct tiled_arguments {
    const sim_half *a;
    const sim_half *b;
    float *c;
};

enum {
    TILED_M = 1280,
    TILED_K = 5120,
    TILED_N = 512,
    TILED_BLOCKS = 20,
};

/* The same in float32 and in small, for the fused kernels. They work on bands of rows. */
struct fused_arguments {
    const float *a;
    const float *b;
    float *c;
    void *communicator; /* for matmul_all_reduce */
};

enum {
    FUSED_M = 128,
    FUSED_K = 64,
    FUSED_N = 64,
    FUSED_BANDS = 4,
};

/* Inlined, each caller has instructions of its own, which a profiler shows at both lines. */
#define KERNEL_PART static inline __attribute__((always_inline))

/* What follows on pipe `to` waits for what came before on pipe `from`. */
KERNEL_PART void hand_over(struct sim_core *core, enum sim_pipe from, enum sim_pipe to)
{
    sim_set_flag(core, from, to, 0);
    sim_wait_flag(core, from, to, 0);
}
