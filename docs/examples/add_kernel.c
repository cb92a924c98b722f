#include "add_kernel.h"

/* With two sets of buffers, one tile is copied in while the one before it is added. */
enum {
    TILE = 512,
    BUFFERS = 2
};

static void add_block(struct sim_core *core, const void *arguments)
{
    const struct add_arguments *all = arguments;
    float *x = sim_alloc(core, SIM_UB, BUFFERS * TILE);
    float *y = sim_alloc(core, SIM_UB, BUFFERS * TILE);

    for (unsigned tile = 0; tile < ADD_BLOCK_LENGTH / TILE; tile++) {
        size_t global = sim_block_index(core) * ADD_BLOCK_LENGTH + tile * TILE;
        unsigned buffer = tile % BUFFERS;
        size_t local = buffer * TILE;

        if (tile >= BUFFERS)
            sim_wait_flag(core, SIM_PIPE_MTE3, SIM_PIPE_MTE2, buffer);
        sim_copy(core, x + local, all->x + global, TILE);
        sim_copy(core, y + local, all->y + global, TILE);
        example_hand_over(core, SIM_PIPE_MTE2, SIM_PIPE_VECTOR);
        sim_add(core, x + local, x + local, y + local, TILE);
        example_hand_over(core, SIM_PIPE_VECTOR, SIM_PIPE_MTE3);
        sim_copy(core, all->z + global, x + local, TILE);
        sim_set_flag(core, SIM_PIPE_MTE3, SIM_PIPE_MTE2, buffer);
    }
}

struct sim_operator add_operator(void)
{
    static const struct sim_kernel kernel = {"add_custom", SIM_VECTOR_CORE, add_block};
    const struct sim_tensor tensor = {ACL_FLOAT, ACL_FORMAT_ND, {ADD_BLOCKS, ADD_BLOCK_LENGTH}};

    return (struct sim_operator){
        .name = "AddCustom",
        .type = "AddCustom",
        .kernel = example_load(&kernel),
        .blocks = ADD_BLOCKS,
        .input_count = 2,
        .output_count = 1,
        .tensors = {tensor, tensor, tensor},
    };
}
