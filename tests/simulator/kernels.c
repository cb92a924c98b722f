#include "tests/simulator/kernels.h"

#include <sim/kernel.h>
#include <stdio.h>
#include <unistd.h>

/* Its time shows which numbers it got. A second run on the same memory would take longer. */
SIM_KERNEL(counted_7, SIM_VECTOR_CORE)
{
    const struct counted_arguments *all = arguments;

    sim_scalar(core, *all->in_memory + *all->among_arguments + all->by_value);
    *all->in_memory *= 2;
}

SIM_KERNEL(chasing, SIM_VECTOR_CORE)
{
    const struct counted_arguments *all = arguments;

    sim_copy(core, sim_alloc(core, SIM_UB, 8), (const float *)all->in_memory[1], 8);
}

SIM_KERNEL(stuck, SIM_VECTOR_CORE)
{
    sim_scalar(core, 10);
    sim_wait_flag(core, SIM_PIPE_MTE2, SIM_PIPE_VECTOR, 3); /* never set */
}

SIM_KERNEL(endless, SIM_VECTOR_CORE)
{
    sim_scalar(core, 10);
    while (sim_block_index(core) > 0) {
        dprintf(STDOUT_FILENO, "the second block has begun\n");
        pause();
    }
}
