/* The lines have the formats of the vendor's samples, so that what reads those reads these. */
#include "sample.h"

#include <stdio.h>

static void print_api(const char *tag, const msptiActivityApi *api)
{
    printf("[%s] name: %s, start: %lu, end: %lu, processId: %u, threadId: %u, correlationId: %lu\n",
           tag, api->name, api->start, api->end, api->pt.processId, api->pt.threadId,
           api->correlationId);
}

static void print_kernel(const msptiActivityKernel *kernel)
{
    printf("[KERNEL] type: %s, name: %s, start: %lu, end: %lu, deviceId: %u, streamId: %u, "
           "correlationId: %lu\n",
           kernel->type, kernel->name, kernel->start, kernel->end, kernel->ds.deviceId,
           kernel->ds.streamId, kernel->correlationId);
}

static void print_marker(const msptiActivityMarker *marker)
{
    if (marker->sourceKind == MSPTI_ACTIVITY_SOURCE_KIND_HOST)
        printf("[MARKER] flag: %d, sourceKind: HOST_DATA, timestamp: %lu, processId: %u, "
               "threadId: %u",
               marker->flag, marker->timestamp, marker->objectId.pt.processId,
               marker->objectId.pt.threadId);
    else
        printf("[MARKER] flag: %d, sourceKind: DEVICE_DATA, timestamp: %lu, deviceId: %u, "
               "streamId: %u",
               marker->flag, marker->timestamp, marker->objectId.ds.deviceId,
               marker->objectId.ds.streamId);
    printf(", name: %s, domain: %s\n", marker->name, marker->domain);
}

static void print_memory(const msptiActivityMemory *memory)
{
    bool releases = memory->memoryOperationType == MSPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE;

    printf("[MEMORY] operationType: %s, memoryKind: %s, correlationId: %lu, start: %lu, end: %lu, "
           "address: %lu, bytes:%lu, processId: %u, deviceId: %u, streamId: %u\n",
           releases ? "RELEASE" : "ALLOCATION",
           memory->memoryKind == MSPTI_ACTIVITY_MEMORY_DEVICE ? "MEMORY_DEVICE" : "UNKNOWN",
           memory->correlationId, memory->start, memory->end, memory->address, memory->bytes,
           memory->processId, memory->deviceId, memory->streamId);
}

/* Copies and fills have these fields in common. */
#define PRINT_TRANSFER(record)                                                                     \
    printf(", bytes: %lu, start: %lu, end: %lu, deviceId: %u, streamId: %u, correlationId: %lu, "  \
           "isAsync: %d\n",                                                                        \
           (record)->bytes, (record)->start, (record)->end, (record)->deviceId,                    \
           (record)->streamId, (record)->correlationId, (record)->isAsync)

static void print_copy(const msptiActivityMemcpy *copy)
{
    static const char *const directions[] = {"UNKNOWN", "HTOH", "HTOD", "DTOH", "DTOD", "DEFAULT"};

    printf("[MEMCPY] copyKind: %s", directions[copy->copyKind]);
    PRINT_TRANSFER(copy);
}

static void print_fill(const msptiActivityMemset *fill)
{
    printf("[MEMSET] value: %u", fill->value);
    PRINT_TRANSFER(fill);
}

static void print_hccl(const msptiActivityHccl *hccl)
{
    printf("[HCCL] start: %lu, end: %lu, deviceId: %u, streamId: %u, bandWidth: %f, name: %s, "
           "commName: %s\n",
           hccl->start, hccl->end, hccl->ds.deviceId, hccl->ds.streamId, hccl->bandWidth,
           hccl->name, hccl->commName);
}

static void print_communication(const msptiActivityCommunication *collective)
{
    printf("[COMMUNICATION] name: %s, dataType: %d, count: %lu, start: %lu, end: %lu, "
           "deviceId: %u, streamId: %u, algType: %s, commName: %s, correlationId: %lu\n",
           collective->name, collective->dataType, collective->count, collective->start,
           collective->end, collective->ds.deviceId, collective->ds.streamId, collective->algType,
           collective->commName, collective->correlationId);
}

static void print_external(const msptiActivityExternalCorrelation *external)
{
    printf("[CORRELATION] externalKind: %d, externalId: %lu, correlationId: %lu\n",
           external->externalKind, external->externalId, external->correlationId);
}

void sample_print(const msptiActivity *record)
{
    const void *whole = record;

    switch (record->kind) {
    case MSPTI_ACTIVITY_KIND_MARKER:
        print_marker(whole);
        break;
    case MSPTI_ACTIVITY_KIND_KERNEL:
        print_kernel(whole);
        break;
    case MSPTI_ACTIVITY_KIND_API:
        print_api("API", whole);
        break;
    case MSPTI_ACTIVITY_KIND_HCCL:
        print_hccl(whole);
        break;
    case MSPTI_ACTIVITY_KIND_MEMORY:
        print_memory(whole);
        break;
    case MSPTI_ACTIVITY_KIND_MEMSET:
        print_fill(whole);
        break;
    case MSPTI_ACTIVITY_KIND_MEMCPY:
        print_copy(whole);
        break;
    case MSPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION:
        print_external(whole);
        break;
    case MSPTI_ACTIVITY_KIND_COMMUNICATION:
        print_communication(whole);
        break;
    case MSPTI_ACTIVITY_KIND_ACL_API:
        print_api("ACL_API", whole);
        break;
    case MSPTI_ACTIVITY_KIND_NODE_API:
        print_api("NODE_API", whole);
        break;
    case MSPTI_ACTIVITY_KIND_RUNTIME_API:
        print_api("RUNTIME_API", whole);
        break;
    default:
        break;
    }
}
