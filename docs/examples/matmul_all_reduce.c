/*
 * A matrix product and an all-reduce fused into one kernel (MC2), on two devices. Each has half of
 * the inner dimension, so the sum of their products is the whole product.
 */
#include "example.h"

#include <runtime/rt.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    RANKS = 2,
    A_LENGTH = FUSED_M * FUSED_K,
    B_LENGTH = FUSED_K * FUSED_N,
    C_LENGTH = FUSED_M * FUSED_N,
};

static float a[RANKS][A_LENGTH], b[RANKS][B_LENGTH], c[RANKS][C_LENGTH], expected[C_LENGTH];

static void run_rank(unsigned rank, HcclComm communicator, aclrtStream stream)
{
    struct sim_operator op = {"MatmulAllReduce", "MatmulAllReduce",
                              example_kernel("matmul_all_reduce"), .blocks = 1};
    struct fused_arguments arguments = {example_on_device(a[rank], A_LENGTH),
                                        example_on_device(b[rank], B_LENGTH),
                                        example_on_device(NULL, C_LENGTH), communicator};
    aclrtStream server_stream;

    CHECK(aclrtCreateStream(&server_stream));
    /* Profilers know a fused kernel's server by this name. */
    CHECK(rtAicpuKernelLaunchExWithArgs(KERNEL_TYPE_AICPU_KFC, "matmul_all_reduceMc2AicpuKernel", 1,
                                        NULL, NULL, server_stream, 0));
    CHECK(sim_launch_operator(&op, &arguments, sizeof(arguments), stream));
    CHECK(aclrtSynchronizeStream(stream));
    CHECK(aclrtMemcpy(c[rank], sizeof(*c), arguments.c, sizeof(*c), ACL_MEMCPY_DEVICE_TO_HOST));
}

int main(int argc, __attribute__((unused)) char **argv)
{
    if (argc > 1)
        return example_usage("(it has no options)");
    for (unsigned rank = 0; rank < RANKS; rank++) {
        example_fill(a[rank], A_LENGTH, rank);
        example_fill(b[rank], B_LENGTH, RANKS + rank);
        example_add_product(expected, a[rank], b[rank], FUSED_M, FUSED_K, FUSED_N);
    }
    example_run_ranks(RANKS, run_rank);

    for (unsigned rank = 0; rank < RANKS; rank++) {
        if (!example_equal(c[rank], expected, C_LENGTH))
            return EXIT_FAILURE;
    }
    printf("matmul_all_reduce: %d ranks match the host's result (simulated devices)\n", RANKS);
    return EXIT_SUCCESS;
}
