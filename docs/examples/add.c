/* Adds two vectors on a device, as often as asked, and checks the sum against the host's. */
#include "add_kernel.h"

#include <stdio.h>
#include <stdlib.h>

static float x[ADD_LENGTH], y[ADD_LENGTH], z[ADD_LENGTH], expected[ADD_LENGTH];

static void add_on_device(unsigned launches)
{
    struct sim_operator add = add_operator();
    float *device_x = example_on_device(x, ADD_LENGTH);
    float *device_y = example_on_device(y, ADD_LENGTH);
    struct add_arguments arguments = {device_x, device_y, example_on_device(NULL, ADD_LENGTH)};
    aclrtStream stream;

    CHECK(aclrtCreateStream(&stream));
    for (unsigned launch = 0; launch < launches; launch++)
        CHECK(sim_launch_operator(&add, &arguments, sizeof(arguments), stream));
    CHECK(aclrtSynchronizeStream(stream));
    CHECK(aclrtMemcpy(z, sizeof(z), arguments.z, sizeof(z), ACL_MEMCPY_DEVICE_TO_HOST));

    CHECK(aclrtDestroyStream(stream));
    CHECK(aclrtFree(device_x));
    CHECK(aclrtFree(device_y));
    CHECK(aclrtFree(arguments.z));
}

int main(int argc, char **argv)
{
    unsigned device = 0;
    unsigned launches = 1;

    for (int i = 1; i < argc; i++) {
        if (!example_number(argv[i], "--device=", &device) &&
            !(example_number(argv[i], "--launches=", &launches) && launches > 0))
            return example_usage("[--device=N] [--launches=N], with at least 1 launch");
    }
    example_fill(x, ADD_LENGTH, 1);
    example_fill(y, ADD_LENGTH, 2);
    for (size_t i = 0; i < ADD_LENGTH; i++)
        expected[i] = x[i] + y[i];

    CHECK(aclInit(NULL));
    CHECK(aclrtSetDevice((int32_t)device));
    add_on_device(launches);
    CHECK(aclrtResetDevice((int32_t)device));
    CHECK(aclFinalize());

    if (!example_equal(z, expected, ADD_LENGTH))
        return EXIT_FAILURE;
    printf("add: the result matches the host's (simulated device %u, launches: %u)\n", device,
           launches);
    return EXIT_SUCCESS;
}
