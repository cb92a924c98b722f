#include "add_kernel.h"

struct sim_operator add_operator(void)
{
    const struct sim_tensor tensor = {ACL_FLOAT, ACL_FORMAT_ND, {ADD_BLOCKS, ADD_BLOCK_LENGTH}};

    return (struct sim_operator){
        .name = "AddCustom",
        .type = "AddCustom",
        .kernel = example_kernel("AddCustom"),
        .blocks = ADD_BLOCKS,
        .input_count = 2,
        .output_count = 1,
        .tensors = {tensor, tensor, tensor},
    };
}
