/*
 * Each block makes one tile of c. Panels of a and b go to L1, and from there in slices to L0A and
 * L0B. Both steps have two buffers, so the cube never waits for long and is the limit.
 */
#include "kernels.h"

enum {
    ROWS = 256,
    COLUMNS = 128,
    PANEL = 256, /* of the inner dimension, as is a slice */
    SLICE = 64,
    SLICES = TILED_K / SLICE,
    PANELS = TILED_K / PANEL,
    BUFFERS = 2,
};

struct operands {
    sim_half *a;
    sim_half *b;
};

KERNEL_PART void multiply_slice(struct sim_core *core, float *c, struct operands panel,
                                const struct operands slices[BUFFERS], unsigned slice)
{
    size_t inner = slice * SLICE % PANEL;
    unsigned buffer = slice % BUFFERS;

    if (slice >= BUFFERS)
        sim_wait_flag(core, SIM_PIPE_CUBE, SIM_PIPE_MTE1, buffer);
    sim_copy_halves(core, slices[buffer].a, SLICE, panel.a + inner, PANEL, ROWS, SLICE);
    sim_copy_halves(core, slices[buffer].b, COLUMNS, panel.b + inner * COLUMNS, COLUMNS, SLICE,
                    COLUMNS);
    hand_over(core, SIM_PIPE_MTE1, SIM_PIPE_CUBE);
    sim_matmul_halves(core, c, slices[buffer].a, slices[buffer].b, ROWS, SLICE, COLUMNS, slice > 0);
    if (slice + BUFFERS < SLICES)
        sim_set_flag(core, SIM_PIPE_CUBE, SIM_PIPE_MTE1, buffer);
}

SIM_KERNEL(matmul_tiled, SIM_CUBE_CORE)
{
    const struct tiled_arguments *all = arguments;
    size_t row = sim_block_index(core) / (TILED_N / COLUMNS) * ROWS;
    size_t column = sim_block_index(core) % (TILED_N / COLUMNS) * COLUMNS;
    float *c = sim_alloc(core, SIM_L0C, ROWS * COLUMNS);
    struct operands panels[BUFFERS], slices[BUFFERS];

    for (unsigned buffer = 0; buffer < BUFFERS; buffer++) {
        panels[buffer].a = sim_alloc_halves(core, SIM_L1, ROWS * PANEL);
        panels[buffer].b = sim_alloc_halves(core, SIM_L1, PANEL * COLUMNS);
        slices[buffer].a = sim_alloc_halves(core, SIM_L0A, ROWS * SLICE);
        slices[buffer].b = sim_alloc_halves(core, SIM_L0B, SLICE * COLUMNS);
    }
    for (unsigned panel = 0; panel < PANELS; panel++) {
        size_t inner = panel * PANEL;
        unsigned buffer = panel % BUFFERS;

        if (panel >= BUFFERS)
            sim_wait_flag(core, SIM_PIPE_MTE1, SIM_PIPE_MTE2, buffer);
        sim_copy_halves(core, panels[buffer].a, PANEL, all->a + row * TILED_K + inner, TILED_K,
                        ROWS, PANEL);
        sim_copy_halves(core, panels[buffer].b, COLUMNS, all->b + inner * TILED_N + column, TILED_N,
                        PANEL, COLUMNS);
        hand_over(core, SIM_PIPE_MTE2, SIM_PIPE_MTE1);
        for (unsigned slice = inner / SLICE; slice < (inner + PANEL) / SLICE; slice++)
            multiply_slice(core, c, panels[buffer], slices, slice);
        if (panel + BUFFERS < PANELS)
            sim_set_flag(core, SIM_PIPE_MTE1, SIM_PIPE_MTE2, buffer);
    }
    hand_over(core, SIM_PIPE_CUBE, SIM_PIPE_FIXPIPE);
    sim_copy_rows(core, all->c + row * TILED_N + column, TILED_N, c, COLUMNS, ROWS, COLUMNS);
}
