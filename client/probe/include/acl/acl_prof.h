/*
 * AscendCL's profiling calls as libmsprof_probe.so offers them, with CANN's names, numbers and
 * layouts. A call returns 0 for success; docs/embedded.md and docs/markers.md list the other codes.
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

/* ---- Starting and stopping. Each pair of start and stop gives one PROF directory. ---- */

/* What to collect; any of them, joined by |. */
#define ACL_PROF_ACL_API 0x1ULL
#define ACL_PROF_TASK_TIME 0x2ULL
#define ACL_PROF_AICORE_METRICS 0x4ULL
#define ACL_PROF_AICPU 0x8ULL
#define ACL_PROF_L2CACHE 0x10ULL
#define ACL_PROF_HCCL_TRACE 0x20ULL
#define ACL_PROF_TRAINING_TRACE 0x40ULL
#define ACL_PROF_MSPROFTX 0x80ULL
#define ACL_PROF_RUNTIME_API 0x100ULL
#define ACL_PROF_GE_API_L0 0x200ULL
#define ACL_PROF_TASK_TIME_L0 0x800ULL
#define ACL_PROF_TASK_MEMORY 0x1000ULL
#define ACL_PROF_TASK_TIME_L2 0x2000ULL
#define ACL_PROF_OP_ATTR 0x4000ULL
#define ACL_PROF_TASK_TIME_L3 0x8000ULL
#define ACL_PROF_GE_API_L1 0x1000000ULL
#define ACL_PROF_API_STATS 0x400000000ULL
#define ACL_PROF_AICORE_SHAPE 0x800000000ULL

/* Which counters ACL_PROF_AICORE_METRICS means. */
typedef enum {
    ACL_AICORE_ARITHMETIC_UTILIZATION = 0,
    ACL_AICORE_PIPE_UTILIZATION = 1,
    ACL_AICORE_MEMORY_BANDWIDTH = 2,
    ACL_AICORE_L0B_AND_WIDTH = 3,
    ACL_AICORE_RESOURCE_CONFLICT_RATIO = 4,
    ACL_AICORE_MEMORY_UB = 5,
    ACL_AICORE_L2_CACHE = 6,
    ACL_AICORE_PIPE_EXECUTE_UTILIZATION = 7,
    ACL_AICORE_MEMORY_ACCESS = 8,
    ACL_AICORE_NONE = 0xff
} aclprofAicoreMetrics;

typedef enum {
    ACL_PROF_ARGS_MIN = 0,
    ACL_PROF_STORAGE_LIMIT = 1,
    ACL_PROF_SYS_HARDWARE_MEM_FREQ = 3,
    ACL_PROF_LLC_MODE = 4,
    ACL_PROF_SYS_IO_FREQ = 5,
    ACL_PROF_SYS_INTERCONNECTION_FREQ = 6,
    ACL_PROF_DVPP_FREQ = 7,
    ACL_PROF_HOST_SYS = 8,
    ACL_PROF_HOST_SYS_USAGE = 9,
    ACL_PROF_HOST_SYS_USAGE_FREQ = 10,
    ACL_PROF_LOW_POWER_FREQ = 11,
    ACL_PROF_SYS_MEM_SERVICEFLOW = 12,
    ACL_PROF_SYS_CPU_FREQ = 13,
    ACL_PROF_OPTYPE = 14,
    ACL_PROF_NTS_METRICS = 15,
    ACL_PROF_PATH = 16,
    ACL_PROF_ARGS_MAX = 17
} aclprofConfigType;

typedef struct aclprofConfig aclprofConfig;
typedef struct aclprofAicoreEvents aclprofAicoreEvents;

/* Names the result directory, which the first start makes. `length` is strlen(path). */
aclError aclprofInit(const char *path, size_t length);

/* For the starts that follow. `length` is strlen(value), at most 256. */
aclError aclprofSetConfig(aclprofConfigType kind, const char *value, size_t length);

/* Devices are numbered as for aclrtSetDevice. `events` must be NULL. Returns NULL on failure. */
aclprofConfig *aclprofCreateConfig(uint32_t *devices, uint32_t count, aclprofAicoreMetrics metrics,
                                   const aclprofAicoreEvents *events, uint64_t data_types);
aclError aclprofDestroyConfig(const aclprofConfig *config);

/* Returns once the devices are leased, and those that are open are armed. */
aclError aclprofStart(const aclprofConfig *config);

/* Returns once the raw data is whole and the devices are free. It does not wait for their tasks. */
aclError aclprofStop(const aclprofConfig *config);

/* Stops, if need be, and waits until every capture is exported. */
aclError aclprofFinalize(void);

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
