/* Launches the kernels that are named, each with a known bottleneck, and checks their results. */
#include "example.h"

#include <mstx/ms_tools_ext.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Enough for every kernel's result. */
static float x[LONG_LENGTH], y[LONG_LENGTH], result[LONG_LENGTH], expected[LONG_LENGTH];

struct example {
    const char *kernel;
    uint32_t blocks;
    size_t length; /* of the result */
    /* Fills `expected`, launches, and returns the result's place on the device. */
    float *(*run)(void);
};

static const struct example *current;
static aclrtStream stream;

/* The range is for --mstx and --replay-mode=range. */
static void launch(void *arguments, size_t size)
{
    struct sim_operator op = {current->kernel, current->kernel, example_kernel(current->kernel),
                              .blocks = current->blocks};
    mstxRangeId range = mstxRangeStartA(current->kernel, stream);

    CHECK(sim_launch_operator(&op, arguments, size, stream));
    mstxRangeEnd(range);
}

/* z starts as a copy of y. */
static float *launch_on_vectors(void)
{
    size_t length = current->length;
    struct add_arguments arguments = {example_on_device(x, length), example_on_device(y, length),
                                      example_on_device(y, length)};

    launch(&arguments, sizeof(arguments));
    return arguments.z;
}

static float *run_add(void)
{
    for (size_t i = 0; i < current->length; i++)
        expected[i] = x[i] + y[i];
    return launch_on_vectors();
}

static float *run_polynomial(void)
{
    for (size_t i = 0; i < current->length; i++) {
        float power = x[i];

        for (unsigned degree = 1; degree < POLYNOMIAL_DEGREE; degree++)
            power *= x[i];
        expected[i] = power + x[i];
    }
    return launch_on_vectors();
}

static float *run_matmul_relu(void)
{
    struct fused_arguments arguments = {example_on_device(x, FUSED_M * FUSED_K),
                                        example_on_device(y, FUSED_K * FUSED_N),
                                        example_on_device(NULL, current->length), NULL};

    memset(expected, 0, current->length * sizeof(*expected));
    example_add_product(expected, x, y, FUSED_M, FUSED_K, FUSED_N);
    for (size_t i = 0; i < current->length; i++)
        expected[i] = expected[i] > 0 ? expected[i] : 0;
    launch(&arguments, sizeof(arguments));
    return arguments.c;
}

/* a is mostly zeros, which spares the host and changes nothing for the modelled cube. */
static float *run_matmul_tiled(void)
{
    enum {
        SPACING = 251,
        LARGEST = 3,
    };
    static const sim_half halves[LARGEST + 1] = {0, 0x3c00, 0x4000, 0x4200}; /* 0 to 3 */
    static sim_half a[TILED_M * TILED_K], b[TILED_K * TILED_N];

    memset(expected, 0, current->length * sizeof(*expected));
    for (size_t i = 0; i < TILED_K * TILED_N; i++)
        b[i] = halves[i % SPACING % (LARGEST + 1)];
    for (size_t i = 0; i < TILED_M * TILED_K; i += SPACING) {
        size_t value = i % LARGEST + 1;

        a[i] = halves[value];
        for (size_t column = 0; column < TILED_N; column++)
            expected[i / TILED_K * TILED_N + column] +=
                (float)(value * ((i % TILED_K * TILED_N + column) % SPACING % (LARGEST + 1)));
    }
    struct tiled_arguments arguments = {example_bytes_on_device(a, sizeof(a)),
                                        example_bytes_on_device(b, sizeof(b)),
                                        example_on_device(NULL, current->length)};
    launch(&arguments, sizeof(arguments));
    return arguments.c;
}

static const struct example examples[] = {
    {"add_single_buffer", LONG_BLOCKS, LONG_LENGTH, run_add},
    {"add_double_buffer", LONG_BLOCKS, LONG_LENGTH, run_add},
    {"add_uneven", ADD_BLOCKS, ADD_LENGTH, run_add},
    {"add_marked", ADD_BLOCKS, ADD_LENGTH, run_add},
    {"accumulate", ADD_BLOCKS, ADD_LENGTH, run_add},
    {"polynomial", ADD_BLOCKS, ADD_LENGTH, run_polynomial},
    {"matmul_tiled", TILED_BLOCKS, (TILED_M * TILED_N), run_matmul_tiled},
    {"matmul_relu", FUSED_BANDS, (FUSED_M * FUSED_N), run_matmul_relu},
    {0},
};

static const struct example *example_named(const char *name)
{
    const struct example *example = examples;

    while (example->kernel && strcmp(example->kernel, name) != 0)
        example++;
    return example->kernel ? example : NULL;
}

static int usage(void)
{
    int status = example_usage("KERNEL..., of these:");

    for (const struct example *example = examples; example->kernel; example++)
        fprintf(stderr, "  %s\n", example->kernel);
    return status;
}

static bool run_and_check(void)
{
    example_fill(x, current->length, 1);
    example_fill(y, current->length, 2);

    const float *on_device = current->run();
    CHECK(aclrtSynchronizeStream(stream));
    CHECK(aclrtMemcpy(result, sizeof(result), on_device, current->length * sizeof(*result),
                      ACL_MEMCPY_DEVICE_TO_HOST));
    return example_equal(result, expected, current->length);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (!example_named(argv[i]))
            return usage();
    }
    if (argc < 2)
        return usage();

    CHECK(aclInit(NULL));
    CHECK(aclrtSetDevice(0));
    CHECK(aclrtCreateStream(&stream));
    for (int i = 1; i < argc; i++) {
        current = example_named(argv[i]);
        if (!run_and_check())
            return EXIT_FAILURE;
        printf("%s: the result matches the host's (simulated device)\n", argv[i]);
    }
    CHECK(aclrtResetDevice(0));
    CHECK(aclFinalize());
    return EXIT_SUCCESS;
}
