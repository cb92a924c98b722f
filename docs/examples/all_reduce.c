/*
 * Data parallelism in small: in each step, every device adds two vectors of its own, and an
 * all-reduce sums those sums. A thread drives each device, and checks its result against the
 * host's.
 */
#include "add_kernel.h"

#include <hccl/hccl.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_RANKS = 16,
    STEPS = 5
};

static int32_t devices[MAX_RANKS];
static HcclComm communicators[MAX_RANKS];
static float x[MAX_RANKS][ADD_LENGTH], y[ADD_LENGTH], results[MAX_RANKS][ADD_LENGTH],
    expected[ADD_LENGTH];

static void *run_rank(void *device)
{
    int32_t rank = *(int32_t *)device;
    aclrtStream stream;

    CHECK(aclrtSetDevice(rank));
    CHECK(aclrtCreateStream(&stream));

    struct sim_operator add = add_operator();
    struct add_arguments arguments = {example_on_device(x[rank], ADD_LENGTH),
                                      example_on_device(y, ADD_LENGTH),
                                      example_on_device(NULL, ADD_LENGTH)};
    for (unsigned step = 0; step < STEPS; step++) {
        CHECK(sim_launch_operator(&add, &arguments, sizeof(arguments), stream));
        CHECK(HcclAllReduce(arguments.z, arguments.z, ADD_LENGTH, HCCL_DATA_TYPE_FP32,
                            HCCL_REDUCE_SUM, communicators[rank], stream));
    }
    CHECK(aclrtSynchronizeStream(stream));
    CHECK(aclrtMemcpy(results[rank], sizeof(*results), arguments.z, sizeof(*results),
                      ACL_MEMCPY_DEVICE_TO_HOST));
    CHECK(HcclCommDestroy(communicators[rank]));
    CHECK(aclrtResetDevice(rank));
    return NULL;
}

static void run_on_devices(unsigned ranks)
{
    pthread_t threads[MAX_RANKS];

    CHECK(aclInit(NULL));
    CHECK(HcclCommInitAll(ranks, devices, communicators));
    for (unsigned rank = 0; rank < ranks; rank++)
        CHECK(pthread_create(&threads[rank], NULL, run_rank, &devices[rank]));
    for (unsigned rank = 0; rank < ranks; rank++)
        pthread_join(threads[rank], NULL);
    CHECK(aclFinalize());
}

int main(int argc, char **argv)
{
    unsigned ranks = 2;

    for (int i = 1; i < argc; i++) {
        if (!example_number(argv[i], "--ranks=", &ranks) || ranks == 0 || ranks > MAX_RANKS)
            return example_usage("[--ranks=N], from 1 to 16");
    }
    example_fill(y, ADD_LENGTH, MAX_RANKS);
    for (unsigned rank = 0; rank < ranks; rank++) {
        devices[rank] = (int32_t)rank;
        example_fill(x[rank], ADD_LENGTH, rank);
        for (size_t i = 0; i < ADD_LENGTH; i++)
            expected[i] += x[rank][i] + y[i];
    }
    run_on_devices(ranks);

    for (unsigned rank = 0; rank < ranks; rank++) {
        if (!example_equal(results[rank], expected, ADD_LENGTH))
            return EXIT_FAILURE;
    }
    printf("all_reduce: %u ranks match the host's result (simulated devices)\n", ranks);
    return EXIT_SUCCESS;
}
