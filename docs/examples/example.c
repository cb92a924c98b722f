#include "example.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void example_check(aclError error, const char *call)
{
    if (error == ACL_SUCCESS)
        return;
    fprintf(stderr, "%s: %s failed with %d\n", program_invocation_short_name, call, error);
    exit(EXIT_FAILURE);
}

bool example_number(const char *argument, const char *prefix, unsigned *value)
{
    size_t length = strlen(prefix);
    char *end;

    if (strncmp(argument, prefix, length) != 0 || argument[length] < '0' || argument[length] > '9')
        return false;
    unsigned long long number = strtoull(argument + length, &end, 10);
    *value = (unsigned)number;
    return *end == '\0' && number <= INT_MAX;
}

void example_fill(float *values, size_t count, unsigned seed)
{
    enum {
        LARGEST = 3
    };

    for (size_t i = 0; i < count; i++)
        values[i] = (float)(rand_r(&seed) % (2 * LARGEST + 1) - LARGEST);
}

void *example_bytes_on_device(const void *bytes, size_t size)
{
    void *memory;

    CHECK(aclrtMalloc(&memory, size, ACL_MEM_MALLOC_HUGE_FIRST));
    if (bytes)
        CHECK(aclrtMemcpy(memory, size, bytes, size, ACL_MEMCPY_HOST_TO_DEVICE));
    return memory;
}

float *example_on_device(const float *values, size_t count)
{
    return example_bytes_on_device(values, count * sizeof(float));
}

aclrtFuncHandle example_load_from(const void *data, size_t size, const char *name)
{
    aclrtBinHandle binary;
    aclrtFuncHandle function;

    CHECK(aclrtBinaryLoadFromData(data, size, NULL, &binary));
    CHECK(aclrtBinaryGetFunction(binary, name, &function));
    return function;
}

aclrtFuncHandle example_load(const struct sim_kernel *kernel)
{
    return example_load_from(kernel, sizeof(*kernel), kernel->name);
}

bool example_equal(const float *device_result, const float *host_result, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (device_result[i] != host_result[i]) {
            fprintf(stderr, "%s: value %zu is %g on the device and %g on the host\n",
                    program_invocation_short_name, i, device_result[i], host_result[i]);
            return false;
        }
    }
    return true;
}

int example_usage(const char *options)
{
    enum {
        EXIT_USAGE = 2
    };

    fprintf(stderr, "usage: %s %s\n", program_invocation_short_name, options);
    return EXIT_USAGE;
}

void example_add_product(float *c, const float *a, const float *b, size_t m, size_t k, size_t n)
{
    for (size_t row = 0; row < m; row++) {
        for (size_t inner = 0; inner < k; inner++) {
            for (size_t column = 0; column < n; column++)
                c[row * n + column] += a[row * k + inner] * b[inner * n + column];
        }
    }
}

static void (*run_rank)(unsigned rank, HcclComm, aclrtStream);
static HcclComm communicators[EXAMPLE_MAX_RANKS];

static void *drive(void *device)
{
    int32_t rank = *(int32_t *)device;
    aclrtStream stream;

    CHECK(aclrtSetDevice(rank));
    CHECK(aclrtCreateStream(&stream));
    run_rank((unsigned)rank, communicators[rank], stream);
    CHECK(HcclCommDestroy(communicators[rank]));
    CHECK(aclrtResetDevice(rank));
    return NULL;
}

void example_run_ranks(unsigned ranks, void (*run)(unsigned rank, HcclComm, aclrtStream))
{
    int32_t devices[EXAMPLE_MAX_RANKS];
    pthread_t threads[EXAMPLE_MAX_RANKS];

    run_rank = run;
    for (int32_t device = 0; device < EXAMPLE_MAX_RANKS; device++)
        devices[device] = device;
    CHECK(aclInit(NULL));
    CHECK(HcclCommInitAll(ranks, devices, communicators));
    for (unsigned rank = 0; rank < ranks; rank++)
        CHECK(pthread_create(&threads[rank], NULL, drive, &devices[rank]));
    for (unsigned rank = 0; rank < ranks; rank++)
        pthread_join(threads[rank], NULL);
    CHECK(aclFinalize());
}
