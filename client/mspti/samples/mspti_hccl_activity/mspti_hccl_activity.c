/* Records an all-reduce among the machine's devices, with a thread for each. */
#include "../common/sample.h"

#include <hccl/hccl.h>

#include <pthread.h>
#include <stdio.h>

enum {
    MOST_RANKS = 8,
    COUNT = 1024,
};

static int32_t devices[MOST_RANKS];
static HcclComm communicators[MOST_RANKS];

/* Rank n gives n + 1 in every place. */
static void *run_rank(void *argument)
{
    int32_t rank = *(int32_t *)argument;
    float values[COUNT];
    aclrtStream stream;
    void *memory;

    for (int i = 0; i < COUNT; i++)
        values[i] = (float)rank + 1;
    CHECK(aclrtSetDevice(rank));
    CHECK(aclrtCreateStream(&stream));
    CHECK(aclrtMalloc(&memory, sizeof(values), ACL_MEM_MALLOC_HUGE_FIRST));
    CHECK(aclrtMemcpy(memory, sizeof(values), values, sizeof(values), ACL_MEMCPY_HOST_TO_DEVICE));
    CHECK(HcclAllReduce(memory, memory, COUNT, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM,
                        communicators[rank], stream));
    CHECK(aclrtSynchronizeStream(stream));
    CHECK(aclrtMemcpy(values, sizeof(values), memory, sizeof(values), ACL_MEMCPY_DEVICE_TO_HOST));
    printf("rank %d has the sum %f\n", rank, values[0]);
    CHECK(aclrtFree(memory));
    CHECK(aclrtDestroyStream(stream));
    CHECK(aclrtResetDevice(rank));
    return NULL;
}

int main(void)
{
    msptiSubscriberHandle subscriber = sample_subscribe(sample_print);
    pthread_t threads[MOST_RANKS];
    uint32_t ranks;

    CHECK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_HCCL));
    CHECK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_COMMUNICATION));
    CHECK(aclInit(NULL));
    CHECK(aclrtGetDeviceCount(&ranks));
    ranks = ranks < MOST_RANKS ? ranks : MOST_RANKS;
    for (uint32_t rank = 0; rank < ranks; rank++) {
        devices[rank] = (int32_t)rank;
        CHECK(aclrtSetDevice(devices[rank]));
    }
    CHECK(HcclCommInitAll(ranks, devices, communicators));
    for (uint32_t rank = 0; rank < ranks; rank++)
        CHECK(pthread_create(&threads[rank], NULL, run_rank, &devices[rank]));
    for (uint32_t rank = 0; rank < ranks; rank++)
        CHECK(pthread_join(threads[rank], NULL));
    for (uint32_t rank = 0; rank < ranks; rank++) {
        CHECK(HcclCommDestroy(communicators[rank]));
        CHECK(aclrtResetDevice(devices[rank]));
    }
    CHECK(aclFinalize());
    sample_unsubscribe(subscriber);
    return 0;
}
