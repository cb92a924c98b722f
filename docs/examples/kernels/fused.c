/* Matrix products whose result goes on, within the kernel, to vector cores or to other devices. */
#include "kernels.h"

enum {
    BAND_ROWS = FUSED_M / FUSED_BANDS,
    BAND_OF_A = BAND_ROWS * FUSED_K,
    BAND_OF_C = BAND_ROWS * FUSED_N,
    ALL_OF_B = FUSED_K * FUSED_N,
};

KERNEL_PART const float *load(struct sim_core *core, enum sim_memory memory, const float *from,
                              size_t count)
{
    float *staged = sim_alloc(core, SIM_L1, count);
    float *loaded = sim_alloc(core, memory, count);

    sim_copy(core, staged, from, count);
    hand_over(core, SIM_PIPE_MTE2, SIM_PIPE_MTE1);
    sim_copy(core, loaded, staged, count);
    return loaded;
}

/* Its last instruction is on the fixpipe. */
KERNEL_PART void multiply_band(struct sim_core *core, const struct fused_arguments *all,
                               size_t band)
{
    const float *a = load(core, SIM_L0A, all->a + band * BAND_OF_A, BAND_OF_A);
    const float *b = load(core, SIM_L0B, all->b, ALL_OF_B);
    float *c = sim_alloc(core, SIM_L0C, BAND_OF_C);

    hand_over(core, SIM_PIPE_MTE1, SIM_PIPE_CUBE);
    sim_matmul(core, c, a, b, BAND_ROWS, FUSED_K, FUSED_N, 0);
    hand_over(core, SIM_PIPE_CUBE, SIM_PIPE_FIXPIPE);
    sim_copy(core, all->c + band * BAND_OF_C, c, BAND_OF_C);
}

/* A block for each band: its cube core multiplies, then each vector core rectifies one half. */
SIM_KERNEL(matmul_relu, SIM_MIX)
{
    const struct fused_arguments *all = arguments;
    const size_t half = BAND_OF_C / 2;

    if (sim_core_kind(core) == SIM_CUBE_CORE) {
        multiply_band(core, all, sim_block_index(core));
        sim_signal_vectors(core, SIM_PIPE_FIXPIPE);
        return;
    }
    float *c = all->c + sim_block_index(core) * BAND_OF_C + sim_sub_block_index(core) * half;
    float *values = sim_alloc(core, SIM_UB, half);

    sim_wait_for_cube(core);
    sim_copy(core, values, c, half);
    hand_over(core, SIM_PIPE_MTE2, SIM_PIPE_VECTOR);
    sim_relu(core, values, values, half);
    hand_over(core, SIM_PIPE_VECTOR, SIM_PIPE_MTE3);
    sim_copy(core, c, values, half);
}

/* One block. Each band is summed over the devices while the next is multiplied. */
SIM_KERNEL(matmul_all_reduce, SIM_CUBE_CORE)
{
    const struct fused_arguments *all = arguments;

    for (size_t band = 0; band < FUSED_BANDS; band++) {
        multiply_band(core, all, band);
        hand_over(core, SIM_PIPE_FIXPIPE, SIM_PIPE_HCCL);
        sim_all_reduce(core, all->communicator, all->c + band * BAND_OF_C, BAND_OF_C);
    }
    sim_all_reduce_wait(core);
}
