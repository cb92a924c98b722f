#include "kernels.h"

enum {
    TILE = 256,
    LONG_TILE = 8192,
};

/*
 * z = x + y for `length` values from `first` on, a tile at a time. With two buffers, one tile is
 * copied in while the one before it is added and copied out.
 */
KERNEL_PART void add_tiles(struct sim_core *core, const struct add_arguments *all, size_t first,
                           size_t length, size_t tile, unsigned buffers)
{
    float *x = sim_alloc(core, SIM_UB, buffers * tile);
    float *y = sim_alloc(core, SIM_UB, buffers * tile);

    for (size_t done = 0; done < length; done += tile) {
        unsigned buffer = done / tile % buffers;
        size_t local = buffer * tile;

        if (done >= buffers * tile)
            sim_wait_flag(core, SIM_PIPE_MTE3, SIM_PIPE_MTE2, buffer);
        sim_copy(core, x + local, all->x + first + done, tile);
        sim_copy(core, y + local, all->y + first + done, tile);
        hand_over(core, SIM_PIPE_MTE2, SIM_PIPE_VECTOR);
        sim_add(core, x + local, x + local, y + local, tile);
        hand_over(core, SIM_PIPE_VECTOR, SIM_PIPE_MTE3);
        sim_copy(core, all->z + first + done, x + local, tile);
        if (done + buffers * tile < length)
            sim_set_flag(core, SIM_PIPE_MTE3, SIM_PIPE_MTE2, buffer);
    }
}

/* Its copies are short, so their latency is what it waits for. */
SIM_KERNEL(AddCustom, SIM_VECTOR_CORE)
{
    add_tiles(core, arguments, sim_block_index(core) * ADD_BLOCK_LENGTH, ADD_BLOCK_LENGTH, TILE, 2);
}

/* The pipes take turns, so none of them is busy for long. */
SIM_KERNEL(add_single_buffer, SIM_VECTOR_CORE)
{
    size_t first = sim_block_index(core) * LONG_BLOCK_LENGTH;

    add_tiles(core, arguments, first, LONG_BLOCK_LENGTH, LONG_TILE, 1);
}

/* The pipes overlap, and the memory's bandwidth is the limit. */
SIM_KERNEL(add_double_buffer, SIM_VECTOR_CORE)
{
    size_t first = sim_block_index(core) * LONG_BLOCK_LENGTH;

    add_tiles(core, arguments, first, LONG_BLOCK_LENGTH, LONG_TILE, 2);
}

/* The last block is left with all that the others' short shares do not cover. */
SIM_KERNEL(add_uneven, SIM_VECTOR_CORE)
{
    const size_t share = ADD_BLOCK_LENGTH * 3 / 4;
    size_t first = sim_block_index(core) * share;
    size_t length = sim_block_index(core) + 1 < ADD_BLOCKS ? share : ADD_LENGTH - first;

    add_tiles(core, arguments, first, length, TILE, 2);
}

/* KernelScale counts the last quarter of each block; the simulator shows the rest as Mark 0x1. */
SIM_KERNEL(add_marked, SIM_VECTOR_CORE)
{
    const size_t quarter = ADD_BLOCK_LENGTH / 4;
    size_t first = sim_block_index(core) * ADD_BLOCK_LENGTH;

    sim_mark_start(core, 1);
    add_tiles(core, arguments, first, 3 * quarter, TILE, 2);
    sim_mark_stop(core, 1);
    sim_metrics_start(core);
    add_tiles(core, arguments, first + 3 * quarter, quarter, TILE, 2);
    sim_metrics_stop(core);
}

/* z += x. A profiler that ran it again without restoring z would change the result. */
SIM_KERNEL(accumulate, SIM_VECTOR_CORE)
{
    const struct add_arguments *all = arguments;
    const struct add_arguments in_place = {all->x, all->z, all->z};

    add_tiles(core, &in_place, sim_block_index(core) * ADD_BLOCK_LENGTH, ADD_BLOCK_LENGTH, TILE, 2);
}

/* z = x to the power of POLYNOMIAL_DEGREE, plus x, in far too many small steps. */
SIM_KERNEL(polynomial, SIM_VECTOR_CORE)
{
    enum {
        STEP = 64
    };
    const struct add_arguments *all = arguments;
    size_t first = sim_block_index(core) * ADD_BLOCK_LENGTH;
    float *x = sim_alloc(core, SIM_UB, ADD_BLOCK_LENGTH);
    float *z = sim_alloc(core, SIM_UB, ADD_BLOCK_LENGTH);

    sim_copy(core, x, all->x + first, ADD_BLOCK_LENGTH);
    hand_over(core, SIM_PIPE_MTE2, SIM_PIPE_VECTOR);
    sim_mul(core, z, x, x, ADD_BLOCK_LENGTH);
    for (unsigned power = 2; power < POLYNOMIAL_DEGREE; power++) {
        for (size_t at = 0; at < ADD_BLOCK_LENGTH; at += STEP)
            sim_mul(core, z + at, z + at, x + at, STEP); /* the hot line */
    }
    sim_add(core, z, z, x, ADD_BLOCK_LENGTH);
    hand_over(core, SIM_PIPE_VECTOR, SIM_PIPE_MTE3);
    sim_copy(core, all->z + first, z, ADD_BLOCK_LENGTH);
}
