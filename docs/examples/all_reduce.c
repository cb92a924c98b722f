/*
 * Data parallelism in small: in each step, every device adds two vectors of its own, and an
 * all-reduce sums those sums. A thread drives each device, and checks its result against the
 * host's.
 */
#include "add_kernel.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    STEPS = 5
};

static float x[EXAMPLE_MAX_RANKS][ADD_LENGTH], y[ADD_LENGTH],
    results[EXAMPLE_MAX_RANKS][ADD_LENGTH], expected[ADD_LENGTH];

static void run_rank(unsigned rank, HcclComm communicator, aclrtStream stream)
{
    struct sim_operator add = add_operator();
    struct add_arguments arguments = {example_on_device(x[rank], ADD_LENGTH),
                                      example_on_device(y, ADD_LENGTH),
                                      example_on_device(NULL, ADD_LENGTH)};
    for (unsigned step = 0; step < STEPS; step++) {
        CHECK(sim_launch_operator(&add, &arguments, sizeof(arguments), stream));
        CHECK(HcclAllReduce(arguments.z, arguments.z, ADD_LENGTH, HCCL_DATA_TYPE_FP32,
                            HCCL_REDUCE_SUM, communicator, stream));
    }
    CHECK(aclrtSynchronizeStream(stream));
    CHECK(aclrtMemcpy(results[rank], sizeof(*results), arguments.z, sizeof(*results),
                      ACL_MEMCPY_DEVICE_TO_HOST));
}

int main(int argc, char **argv)
{
    unsigned ranks = 2;

    for (int i = 1; i < argc; i++) {
        if (!example_number(argv[i], "--ranks=", &ranks) || ranks == 0 || ranks > EXAMPLE_MAX_RANKS)
            return example_usage("[--ranks=N], from 1 to 16");
    }
    example_fill(y, ADD_LENGTH, EXAMPLE_MAX_RANKS);
    for (unsigned rank = 0; rank < ranks; rank++) {
        example_fill(x[rank], ADD_LENGTH, rank);
        for (size_t i = 0; i < ADD_LENGTH; i++)
            expected[i] += x[rank][i] + y[i];
    }
    example_run_ranks(ranks, run_rank);

    for (unsigned rank = 0; rank < ranks; rank++) {
        if (!example_equal(results[rank], expected, ADD_LENGTH))
            return EXIT_FAILURE;
    }
    printf("all_reduce: %u ranks match the host's result (simulated devices)\n", ranks);
    return EXIT_SUCCESS;
}
