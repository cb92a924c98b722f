/*
 * Activity records, and the buffers that carry them. Times are nanoseconds since the Unix epoch.
 * Strings belong to the library, are never NULL, and last as long as the process.
 */
#ifndef MSPTI_ACTIVITY_H
#define MSPTI_ACTIVITY_H

#include "mspti_result.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Records have no gaps between fields, and are padded at the end. */
#define ACTIVITY_STRUCT_ALIGNMENT 8
#define PACKED_ALIGNMENT __attribute__((packed, aligned(ACTIVITY_STRUCT_ALIGNMENT)))
#define START_PACKED_ALIGNMENT
#define END_PACKED_ALIGNMENT

#define MSPTI_INVALID_DEVICE_ID ((uint32_t)0xFFFFFFFFU)
#define MSPTI_INVALID_STREAM_ID ((uint32_t)0xFFFFFFFFU)
#define MSPTI_INVALID_CORRELATION_ID ((uint64_t)0)

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* HCCL, MEMORY, MEMSET and MEMCPY need libmspti.so in LD_PRELOAD. */
typedef enum {
    MSPTI_ACTIVITY_KIND_INVALID = 0,
    MSPTI_ACTIVITY_KIND_MARKER = 1,               /* msptiActivityMarker */
    MSPTI_ACTIVITY_KIND_KERNEL = 2,               /* msptiActivityKernel */
    MSPTI_ACTIVITY_KIND_API = 3,                  /* msptiActivityApi: operators, by name */
    MSPTI_ACTIVITY_KIND_HCCL = 4,                 /* msptiActivityHccl */
    MSPTI_ACTIVITY_KIND_MEMORY = 5,               /* msptiActivityMemory */
    MSPTI_ACTIVITY_KIND_MEMSET = 6,               /* msptiActivityMemset */
    MSPTI_ACTIVITY_KIND_MEMCPY = 7,               /* msptiActivityMemcpy */
    MSPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION = 8, /* msptiActivityExternalCorrelation */
    MSPTI_ACTIVITY_KIND_COMMUNICATION = 9,        /* msptiActivityCommunication */
    MSPTI_ACTIVITY_KIND_ACL_API = 10,             /* msptiActivityApi: AscendCL's calls */
    MSPTI_ACTIVITY_KIND_NODE_API = 11,            /* msptiActivityApi: the same as API */
    MSPTI_ACTIVITY_KIND_RUNTIME_API = 12,         /* msptiActivityApi: the runtime's calls */
    MSPTI_ACTIVITY_KIND_COUNT = 13,
    MSPTI_ACTIVITY_KIND_FORCE_INT = 0x7fffffff
} msptiActivityKind;

typedef enum {
    MSPTI_ACTIVITY_SOURCE_KIND_HOST = 0,
    MSPTI_ACTIVITY_SOURCE_KIND_DEVICE = 1
} msptiActivitySourceKind;

typedef enum {
    MSPTI_ACTIVITY_FLAG_NONE = 0,
    MSPTI_ACTIVITY_FLAG_MARKER_INSTANTANEOUS = 1,
    MSPTI_ACTIVITY_FLAG_MARKER_START = 2,
    MSPTI_ACTIVITY_FLAG_MARKER_END = 4,
    MSPTI_ACTIVITY_FLAG_MARKER_INSTANTANEOUS_WITH_DEVICE = 8,
    MSPTI_ACTIVITY_FLAG_MARKER_START_WITH_DEVICE = 16,
    MSPTI_ACTIVITY_FLAG_MARKER_END_WITH_DEVICE = 32
} msptiActivityFlag;

typedef enum {
    MSPTI_EXTERNAL_CORRELATION_KIND_INVALID = 0,
    MSPTI_EXTERNAL_CORRELATION_KIND_UNKNOWN = 1,
    MSPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0 = 2,
    MSPTI_EXTERNAL_CORRELATION_KIND_CUSTOM1 = 3,
    MSPTI_EXTERNAL_CORRELATION_KIND_CUSTOM2 = 4,
    MSPTI_EXTERNAL_CORRELATION_KIND_SIZE = 5,
    MSPTI_EXTERNAL_CORRELATION_KIND_FORCE_INT = 0x7fffffff
} msptiExternalCorrelationKind;

typedef enum {
    MSPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION = 0,
    MSPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE = 1
} msptiActivityMemoryOperationType;

typedef enum {
    MSPTI_ACTIVITY_MEMORY_UNKNOWN = 0,
    MSPTI_ACTIVITY_MEMORY_DEVICE = 1
} msptiActivityMemoryKind;

typedef enum {
    MSPTI_ACTIVITY_MEMCPY_KIND_UNKNOWN = 0,
    MSPTI_ACTIVITY_MEMCPY_KIND_HTOH = 1,
    MSPTI_ACTIVITY_MEMCPY_KIND_HTOD = 2,
    MSPTI_ACTIVITY_MEMCPY_KIND_DTOH = 3,
    MSPTI_ACTIVITY_MEMCPY_KIND_DTOD = 4,
    MSPTI_ACTIVITY_MEMCPY_KIND_DEFAULT = 5
} msptiActivityMemcpyKind;

typedef enum {
    MSPTI_ACTIVITY_COMMUNICATION_INT8 = 0,
    MSPTI_ACTIVITY_COMMUNICATION_INT16 = 1,
    MSPTI_ACTIVITY_COMMUNICATION_INT32 = 2,
    MSPTI_ACTIVITY_COMMUNICATION_FP16 = 3,
    MSPTI_ACTIVITY_COMMUNICATION_FP32 = 4,
    MSPTI_ACTIVITY_COMMUNICATION_INT64 = 5,
    MSPTI_ACTIVITY_COMMUNICATION_UINT64 = 6,
    MSPTI_ACTIVITY_COMMUNICATION_UINT8 = 7,
    MSPTI_ACTIVITY_COMMUNICATION_UINT16 = 8,
    MSPTI_ACTIVITY_COMMUNICATION_UINT32 = 9,
    MSPTI_ACTIVITY_COMMUNICATION_FP64 = 10,
    MSPTI_ACTIVITY_COMMUNICATION_BFP16 = 11,
    MSPTI_ACTIVITY_COMMUNICATION_INT128 = 12,
    MSPTI_ACTIVITY_COMMUNICATION_HIF8 = 14,
    MSPTI_ACTIVITY_COMMUNICATION_FP8E4M3 = 15,
    MSPTI_ACTIVITY_COMMUNICATION_FP8E5M2 = 16,
    MSPTI_ACTIVITY_COMMUNICATION_FP8E8M0 = 17,
    MSPTI_ACTIVITY_COMMUNICATION_INVALID_TYPE = 0xFFFF
} msptiCommunicationDataType;

#define MSPTI_PROCESS_AND_THREAD                                                                   \
    struct {                                                                                       \
        uint32_t processId;                                                                        \
        uint32_t threadId;                                                                         \
    } pt
#define MSPTI_DEVICE_AND_STREAM                                                                    \
    struct {                                                                                       \
        uint32_t deviceId;                                                                         \
        uint32_t streamId;                                                                         \
    } ds

/* Any record. Its kind says what to cast it to. */
typedef struct PACKED_ALIGNMENT {
    msptiActivityKind kind;
} msptiActivity;

typedef union PACKED_ALIGNMENT {
    MSPTI_PROCESS_AND_THREAD;
    MSPTI_DEVICE_AND_STREAM;
} msptiObjectId;

/* GCC warns that objectId lies at offset 28, which is where the interface has it. */
#pragma GCC diagnostic push
#if __GNUC__ >= 8 && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wpacked-not-aligned"
#endif

/* An mstx mark, or one end of a range. One on a stream gives a host record and a device record. */
typedef struct PACKED_ALIGNMENT {
    msptiActivityKind kind;
    msptiActivityFlag flag;
    msptiActivitySourceKind sourceKind;
    uint64_t timestamp;
    uint64_t id;            /* the same in all records of a mark or range */
    msptiObjectId objectId; /* pt from the host, ds from a device */
    const char *name;       /* this and the domain are empty at an end and from a device */
    const char *domain;
} msptiActivityMarker;

#pragma GCC diagnostic pop

typedef struct PACKED_ALIGNMENT {
    msptiActivityKind kind;
    uint64_t start;
    uint64_t end;
    MSPTI_DEVICE_AND_STREAM;
    uint64_t correlationId;
    const char *type; /* such as KERNEL_AIVEC */
    const char *name;
} msptiActivityKernel;

typedef struct PACKED_ALIGNMENT {
    msptiActivityKind kind;
    uint64_t start;
    uint64_t end;
    MSPTI_PROCESS_AND_THREAD;
    uint64_t correlationId;
    const char *name;
} msptiActivityApi;

/* From where the stream reached an Hccl call to where it had passed it. */
typedef struct PACKED_ALIGNMENT {
    msptiActivityKind kind;
    uint64_t start;
    uint64_t end;
    MSPTI_DEVICE_AND_STREAM;
    double bandWidth; /* GB/s */
    const char *name;
    const char *commName;
} msptiActivityHccl;

/* The times of this and the next two are those of the host's call, even an asynchronous one. */
typedef struct PACKED_ALIGNMENT {
    msptiActivityKind kind;
    msptiActivityMemoryOperationType memoryOperationType;
    msptiActivityMemoryKind memoryKind;
    uint64_t correlationId;
    uint64_t start;
    uint64_t end;
    uint64_t address;
    uint64_t bytes; /* 0 in the release of what was allocated unrecorded */
    uint32_t processId;
    uint32_t deviceId;
    uint32_t streamId;
} msptiActivityMemory;

typedef struct PACKED_ALIGNMENT {
    msptiActivityKind kind;
    uint32_t value;
    uint64_t bytes;
    uint64_t start;
    uint64_t end;
    uint32_t deviceId;
    uint32_t streamId;
    uint64_t correlationId;
    uint8_t isAsync;
} msptiActivityMemset;

typedef struct PACKED_ALIGNMENT {
    msptiActivityKind kind;
    msptiActivityMemcpyKind copyKind;
    uint64_t bytes;
    uint64_t start;
    uint64_t end;
    uint32_t deviceId;
    uint32_t streamId;
    uint64_t correlationId;
    uint8_t isAsync;
} msptiActivityMemcpy;

/* The top of one of a thread's stacks, at the moment when it took a correlation id. */
typedef struct PACKED_ALIGNMENT {
    msptiActivityKind kind;
    msptiExternalCorrelationKind externalKind;
    uint64_t externalId;
    uint64_t correlationId;
} msptiActivityExternalCorrelation;

/* A collective, from the start of its first task to the end of its last. */
typedef struct PACKED_ALIGNMENT {
    msptiActivityKind kind;
    msptiCommunicationDataType dataType;
    uint64_t count;
    MSPTI_DEVICE_AND_STREAM;
    uint64_t start;
    uint64_t end;
    const char *algType;
    const char *name;
    const char *commName;
    uint64_t correlationId;
} msptiActivityCommunication;

#undef MSPTI_PROCESS_AND_THREAD
#undef MSPTI_DEVICE_AND_STREAM

/*
 * Gives an empty buffer, aligned to 8 bytes; with NULL the waiting records are dropped. A
 * maxNumRecords of 0 is no limit.
 */
typedef void (*msptiBuffersCallbackRequestFunc)(uint8_t **buffer, size_t *size,
                                                size_t *maxNumRecords);

/* Takes a buffer back. Buffers come one at a time, in the order in which they were given. */
typedef void (*msptiBuffersCallbackCompleteFunc)(uint8_t *buffer, size_t size, size_t validSize);

/* Either may run on any thread, and may call msPTI and CANN. */
msptiResult msptiActivityRegisterCallbacks(msptiBuffersCallbackRequestFunc funcBufferRequested,
                                           msptiBuffersCallbackCompleteFunc funcBufferCompleted);

msptiResult msptiActivityEnable(msptiActivityKind kind);
/* First takes what the devices have recorded of that kind. */
msptiResult msptiActivityDisable(msptiActivityKind kind);
bool msptiActivityIsEnabled(msptiActivityKind kind);

/* Domains begin enabled. `name` has up to 254 bytes; "default" is the calls without a domain. */
msptiResult msptiActivityEnableMarkerDomain(const char *name);
msptiResult msptiActivityDisableMarkerDomain(const char *name);

/*
 * Moves *record on to the next record, or from NULL to the first. After the last, it returns
 * MSPTI_ERROR_MAX_LIMIT_REACHED. A loop that passes NULL on every turn moves on too.
 */
msptiResult msptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       msptiActivity **record);

/*
 * Completes every buffer before it returns; from within a buffer callback, soon afterwards. An
 * error says that a device was refused or lost since the subscription began. `flag` is reserved.
 */
msptiResult msptiActivityFlushAll(uint32_t flag);

/* Flushes every `time` milliseconds; 0 stops that. */
msptiResult msptiActivityFlushPeriod(uint32_t time);

/* Each thread has a stack for each kind. */
msptiResult msptiActivityPushExternalCorrelationId(msptiExternalCorrelationKind kind, uint64_t id);
msptiResult msptiActivityPopExternalCorrelationId(msptiExternalCorrelationKind kind,
                                                  uint64_t *lastId);

/* How many records the process has lost so far. The vendor's library lacks this call. */
msptiResult msptiActivityGetNumDroppedRecords(size_t *dropped);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
