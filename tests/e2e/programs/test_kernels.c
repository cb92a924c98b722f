/* A kernel object for tests of the software device. */
#include "docs/examples/kernels/kernels.h"

SIM_KERNEL(stuck, SIM_VECTOR_CORE)
{
    sim_set_flag(core, SIM_PIPE_MTE2, SIM_PIPE_VECTOR, 0);
    sim_wait_flag(core, SIM_PIPE_MTE2, SIM_PIPE_VECTOR, 0);
    if (sim_block_index(core) == 1)
        sim_wait_flag(core, SIM_PIPE_MTE2, SIM_PIPE_VECTOR, 1); /* never set */
    sim_scalar(core, 1);
}

/* Tiling key 7. It copies three values, which are not a whole burst, from x to z. */
SIM_KERNEL(copy_7, SIM_VECTOR_CORE)
{
    const struct add_arguments *all = arguments;
    float *values = sim_alloc(core, SIM_UB, 3);

    sim_copy(core, values, all->x, 3);
    hand_over(core, SIM_PIPE_MTE2, SIM_PIPE_MTE3);
    sim_copy(core, all->z, values, 3);
}
