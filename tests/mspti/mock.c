/* Stands behind libmspti for calls that the software device lacks, and keeps their arguments. */
#include "common/macros.h"

#include <stdint.h>
#include <string.h>

enum {
    MOST_ARGUMENTS = 10
};

EXPORTED uint64_t mock_arguments[MOST_ARGUMENTS];
EXPORTED int32_t mock_result;

/* All their arguments are integers or pointers, so one function can take any of them. */
static int32_t keep(uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f,
                    uint64_t g, uint64_t h, uint64_t i, uint64_t j)
{
    memcpy(mock_arguments, (uint64_t[]){a, b, c, d, e, f, g, h, i, j}, sizeof(mock_arguments));
    return mock_result;
}

#define MOCK(name) EXPORTED __typeof__(keep)(name) __attribute__((alias("keep")))

MOCK(aclrtLaunchKernelV2);
MOCK(aclrtMallocCached);
MOCK(aclrtMallocForTaskScheduler);
MOCK(aclrtReserveMemAddress);
MOCK(aclrtReleaseMemAddress);
MOCK(aclrtMemcpy2d);
MOCK(aclrtMemcpy2dAsync);
MOCK(aclrtMemsetAsync);
MOCK(aclrtMemFlush);
MOCK(aclrtMemInvalidate);
MOCK(aclrtGetMemInfo);
MOCK(aclrtMallocPhysical);
MOCK(aclrtFreePhysical);
MOCK(aclrtMemExportToShareableHandle);
MOCK(aclrtMemImportFromShareableHandle);
MOCK(aclrtMemSetPidToShareableHandle);
MOCK(HcclBroadcast);
MOCK(HcclAllGather);
MOCK(HcclReduceScatter);
MOCK(HcclReduce);
MOCK(HcclAlltoAll);
MOCK(HcclAlltoAllV);
MOCK(HcclBarrier);
MOCK(HcclScatter);
MOCK(HcclSend);
MOCK(HcclRecv);
MOCK(HcclBatchSendRecv);
