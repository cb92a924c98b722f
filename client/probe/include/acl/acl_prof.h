/*
 * AscendCL's profiling calls as libmsprof_probe.so offers them, with CANN's names, numbers and
 * layouts. A call returns 0 for success; docs/markers.md lists the other codes.
 */
#ifndef ACL_ACL_PROF_H
#define ACL_ACL_PROF_H

#include <stddef.h>
#include <stdint.h>

/* Where CANN is installed, programs expect its error codes to come with this header. */
#if defined(__has_include)
#if __has_include("acl/acl.h")
#include "acl/acl.h"
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef int aclError;
typedef void *aclrtStream;

/* ---- Stamps. They are recorded, and can be created, only while msproftx is on. ---- */

void *aclprofCreateStamp(void);
void aclprofDestroyStamp(void *stamp);

/* At most 127 bytes. */
aclError aclprofSetStampTraceMessage(void *stamp, const char *message, uint32_t length);
aclError aclprofSetStampCategory(void *stamp, uint32_t category);

/* These three copy the stamp, which may then be changed, used again or destroyed. */
aclError aclprofMark(void *stamp);
aclError aclprofPush(void *stamp);
aclError aclprofRangeStart(void *stamp, uint32_t *range);

/* Ends the calling thread's latest push. */
aclError aclprofPop(void);
/* From any thread. */
aclError aclprofRangeStop(uint32_t range);

/* A mark on the host and on a stream. `length` is strlen(message), from 1 to 155. */
aclError aclprofMarkEx(const char *message, size_t length, aclrtStream stream);

/* ---- Steps: the iterations of a program that runs no graph. ---- */

typedef enum {
    ACL_STEP_START = 0,
    ACL_STEP_END = 1
} aclprofStepTag;

/* One step. Steps are numbered from 1 as they are created. */
typedef struct aclprofStepInfo aclprofStepInfo;

aclprofStepInfo *aclprofCreateStepInfo(void);
void aclprofDestroyStepInfo(aclprofStepInfo *step);

/* Once for each tag. The device notes the time when the stream comes to this point. */
aclError aclprofGetStepTimestamp(aclprofStepInfo *step, aclprofStepTag tag, aclrtStream stream);

/* ---- The tensors of a kernel that the program launches itself. ---- */

#ifndef ACL_PROF_TENSOR_DATA_SHAPE_LEN
#define ACL_PROF_TENSOR_DATA_SHAPE_LEN 8
#endif

typedef enum {
    ACL_PROF_MESSAGE_TYPE_TENSOR_INFO = 0
} aclprofMessageType;

/* A program that has its own copy of these three defines the macro. */
#ifndef ACL_PROF_TENSOR_INFO_DEFINED
#define ACL_PROF_TENSOR_INFO_DEFINED
#define ACL_PROF_EVENT_ATTR_VERSION 1

typedef struct aclprofTensor {
    uint32_t type; /* 0 is an input, 1 an output */
    uint32_t format;
    uint32_t dataType;
    uint32_t shapeDim;
    uint32_t shape[ACL_PROF_TENSOR_DATA_SHAPE_LEN];
} aclprofTensor;

typedef struct aclprofTensorInfo {
    uint64_t opNameId; /* this and the next are from aclprofStr2Id */
    uint64_t opTypeId;
    uint32_t resv;
    uint32_t tensorNum;
    uint32_t kernelType;
    uint32_t blockNums;
    void *stream;
    aclprofTensor *tensors;
} aclprofTensorInfo;

typedef struct aclprofEventAttributes {
    uint16_t version;
    uint16_t size;
    uint32_t messageType;
    union Message {
        aclprofTensorInfo *tensorInfo;
    } message;
} aclprofEventAttributes;
#endif

/* All ones for a null or empty text. */
uint64_t aclprofStr2Id(const char *text);

/* Around one launch. What `attributes` leads to must stay valid until the pop. */
aclError aclprofRangePushEx(aclprofEventAttributes *attributes);
aclError aclprofRangePop(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
