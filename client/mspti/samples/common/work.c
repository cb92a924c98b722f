#include "sample.h"

#include <aclnnop/aclnn_add.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    DEVICE = 0,
    ROWS = 4,
    COLUMNS = 2,
    COUNT = ROWS * COLUMNS,
};

struct matrix {
    void *memory;
    aclTensor *tensor;
};

void sample_check(int code, const char *call)
{
    if (code == 0)
        return;
    printf("%s call failed, error code: %d\n", call, code);
    exit(EXIT_FAILURE);
}

aclrtStream sample_open(void)
{
    aclrtStream stream;

    CHECK(aclInit(NULL));
    CHECK(aclrtSetDevice(DEVICE));
    CHECK(aclrtCreateStream(&stream));
    return stream;
}

void sample_close(aclrtStream stream)
{
    CHECK(aclrtDestroyStream(stream));
    CHECK(aclrtResetDevice(DEVICE));
    CHECK(aclFinalize());
}

static struct matrix upload(const float values[COUNT])
{
    static const int64_t shape[] = {ROWS, COLUMNS};
    static const int64_t strides[] = {COLUMNS, 1};
    const size_t size = COUNT * sizeof(float);
    struct matrix matrix;

    CHECK(aclrtMalloc(&matrix.memory, size, ACL_MEM_MALLOC_HUGE_FIRST));
    CHECK(aclrtMemcpy(matrix.memory, size, values, size, ACL_MEMCPY_HOST_TO_DEVICE));
    matrix.tensor =
        aclCreateTensor(shape, 2, ACL_FLOAT, strides, 0, ACL_FORMAT_ND, shape, 2, matrix.memory);
    return matrix;
}

static void release(struct matrix matrix)
{
    CHECK(aclDestroyTensor(matrix.tensor));
    CHECK(aclrtFree(matrix.memory));
}

static void add_on_device(struct matrix a, struct matrix b, struct matrix sum, aclrtStream stream)
{
    float factor = 1.2F;
    aclScalar *alpha = aclCreateScalar(&factor, ACL_FLOAT);
    aclOpExecutor *executor;
    void *workspace = NULL;
    uint64_t size;

    CHECK(aclnnAddGetWorkspaceSize(a.tensor, b.tensor, alpha, sum.tensor, &size, &executor));
    if (size > 0)
        CHECK(aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST));
    CHECK(aclnnAdd(workspace, size, executor, stream));
    CHECK(aclrtSynchronizeStream(stream));
    if (workspace)
        CHECK(aclrtFree(workspace));
    CHECK(aclDestroyScalar(alpha));
}

void sample_add(aclrtStream stream)
{
    float results[COUNT] = {0};
    struct matrix a = upload((const float[COUNT]){0, 1, 2, 3, 4, 5, 6, 7});
    struct matrix b = upload((const float[COUNT]){1, 1, 1, 2, 2, 2, 3, 3});
    struct matrix sum = upload(results);

    add_on_device(a, b, sum, stream);
    CHECK(aclrtMemcpy(results, sizeof(results), sum.memory, sizeof(results),
                      ACL_MEMCPY_DEVICE_TO_HOST));
    for (int i = 0; i < COUNT; i++)
        printf("result[%d] is: %f\n", i, results[i]);
    release(a);
    release(b);
    release(sum);
}
