/* The part of HCCL that msprof's software device offers: all-reduce among one process's devices. */
#ifndef HCCL_HCCL_H
#define HCCL_HCCL_H

#include "acl/acl.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef void *HcclComm;

typedef enum {
    HCCL_SUCCESS = 0,
    HCCL_E_PARA = 1,
    HCCL_E_PTR = 2,
    HCCL_E_MEMORY = 3,
    HCCL_E_NOT_SUPPORT = 5,
    HCCL_E_RUNTIME = 15,
} HcclResult;

typedef enum {
    HCCL_DATA_TYPE_FP32 = 4
} HcclDataType;

typedef enum {
    HCCL_REDUCE_SUM = 0
} HcclReduceOp;

/* Makes a communicator for each of the devices; the n-th is rank n. */
HcclResult HcclCommInitAll(uint32_t count, int32_t *devices, HcclComm *communicators);
/* Waits for the rank's device first. */
HcclResult HcclCommDestroy(HcclComm communicator);

/* `name` has room for 128 bytes. */
HcclResult HcclGetCommName(HcclComm communicator, char *name);
HcclResult HcclGetRankSize(HcclComm communicator, uint32_t *size);

/*
 * Every rank makes the same calls in the same order, each on one stream of its own device that is
 * not being captured. `send` may be `receive`.
 */
HcclResult HcclAllReduce(void *send, void *receive, uint64_t count, HcclDataType type,
                         HcclReduceOp operation, HcclComm communicator, aclrtStream stream);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
