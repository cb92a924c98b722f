#include "example.h"

#include <errno.h>
#include <limits.h>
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

float *example_on_device(const float *values, size_t count)
{
    size_t size = count * sizeof(float);
    void *memory;

    CHECK(aclrtMalloc(&memory, size, ACL_MEM_MALLOC_HUGE_FIRST));
    if (values)
        CHECK(aclrtMemcpy(memory, size, values, size, ACL_MEMCPY_HOST_TO_DEVICE));
    return memory;
}

aclrtFuncHandle example_load(const struct sim_kernel *kernel)
{
    aclrtBinHandle binary;
    aclrtFuncHandle function;

    CHECK(aclrtBinaryLoadFromData(kernel, sizeof(*kernel), NULL, &binary));
    CHECK(aclrtBinaryGetFunction(binary, kernel->name, &function));
    return function;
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
