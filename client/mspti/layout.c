/* The vendor's binary interface. This file compiles against its headers as well as ours. */
#include <stdbool.h>
#include <stddef.h>

#include "mspti/mspti.h"

#define SIZE(type, size) _Static_assert(sizeof(type) == (size) && _Alignof(type) == 8, #type)
#define AT(type, field, offset) _Static_assert(offsetof(type, field) == (offset), #type " " #field)
#define ENUM(type) _Static_assert(sizeof(type) == 4, #type)

ENUM(msptiResult);
ENUM(msptiActivityKind);
ENUM(msptiActivitySourceKind);
ENUM(msptiActivityFlag);
ENUM(msptiExternalCorrelationKind);
ENUM(msptiActivityMemoryOperationType);
ENUM(msptiActivityMemoryKind);
ENUM(msptiActivityMemcpyKind);
ENUM(msptiCommunicationDataType);
ENUM(msptiCallbackDomain);
ENUM(msptiCallbackId);
ENUM(msptiApiCallbackSite);
ENUM(msptiCallbackIdRuntime);
ENUM(msptiCallbackIdHccl);

SIZE(msptiActivity, 8);
AT(msptiActivity, kind, 0);

SIZE(msptiObjectId, 8);
AT(msptiObjectId, pt.processId, 0);
AT(msptiObjectId, pt.threadId, 4);
AT(msptiObjectId, ds.deviceId, 0);
AT(msptiObjectId, ds.streamId, 4);

SIZE(msptiActivityMarker, 56);
AT(msptiActivityMarker, kind, 0);
AT(msptiActivityMarker, flag, 4);
AT(msptiActivityMarker, sourceKind, 8);
AT(msptiActivityMarker, timestamp, 12);
AT(msptiActivityMarker, id, 20);
AT(msptiActivityMarker, objectId, 28);
AT(msptiActivityMarker, name, 36);
AT(msptiActivityMarker, domain, 44);

SIZE(msptiActivityKernel, 56);
AT(msptiActivityKernel, kind, 0);
AT(msptiActivityKernel, start, 4);
AT(msptiActivityKernel, end, 12);
AT(msptiActivityKernel, ds.deviceId, 20);
AT(msptiActivityKernel, ds.streamId, 24);
AT(msptiActivityKernel, correlationId, 28);
AT(msptiActivityKernel, type, 36);
AT(msptiActivityKernel, name, 44);

SIZE(msptiActivityApi, 48);
AT(msptiActivityApi, kind, 0);
AT(msptiActivityApi, start, 4);
AT(msptiActivityApi, end, 12);
AT(msptiActivityApi, pt.processId, 20);
AT(msptiActivityApi, pt.threadId, 24);
AT(msptiActivityApi, correlationId, 28);
AT(msptiActivityApi, name, 36);

SIZE(msptiActivityHccl, 56);
AT(msptiActivityHccl, kind, 0);
AT(msptiActivityHccl, start, 4);
AT(msptiActivityHccl, end, 12);
AT(msptiActivityHccl, ds.deviceId, 20);
AT(msptiActivityHccl, ds.streamId, 24);
AT(msptiActivityHccl, bandWidth, 28);
AT(msptiActivityHccl, name, 36);
AT(msptiActivityHccl, commName, 44);

SIZE(msptiActivityMemory, 64);
AT(msptiActivityMemory, kind, 0);
AT(msptiActivityMemory, memoryOperationType, 4);
AT(msptiActivityMemory, memoryKind, 8);
AT(msptiActivityMemory, correlationId, 12);
AT(msptiActivityMemory, start, 20);
AT(msptiActivityMemory, end, 28);
AT(msptiActivityMemory, address, 36);
AT(msptiActivityMemory, bytes, 44);
AT(msptiActivityMemory, processId, 52);
AT(msptiActivityMemory, deviceId, 56);
AT(msptiActivityMemory, streamId, 60);

SIZE(msptiActivityMemset, 56);
AT(msptiActivityMemset, kind, 0);
AT(msptiActivityMemset, value, 4);
AT(msptiActivityMemset, bytes, 8);
AT(msptiActivityMemset, start, 16);
AT(msptiActivityMemset, end, 24);
AT(msptiActivityMemset, deviceId, 32);
AT(msptiActivityMemset, streamId, 36);
AT(msptiActivityMemset, correlationId, 40);
AT(msptiActivityMemset, isAsync, 48);

SIZE(msptiActivityMemcpy, 56);
AT(msptiActivityMemcpy, kind, 0);
AT(msptiActivityMemcpy, copyKind, 4);
AT(msptiActivityMemcpy, bytes, 8);
AT(msptiActivityMemcpy, start, 16);
AT(msptiActivityMemcpy, end, 24);
AT(msptiActivityMemcpy, deviceId, 32);
AT(msptiActivityMemcpy, streamId, 36);
AT(msptiActivityMemcpy, correlationId, 40);
AT(msptiActivityMemcpy, isAsync, 48);

SIZE(msptiActivityExternalCorrelation, 24);
AT(msptiActivityExternalCorrelation, kind, 0);
AT(msptiActivityExternalCorrelation, externalKind, 4);
AT(msptiActivityExternalCorrelation, externalId, 8);
AT(msptiActivityExternalCorrelation, correlationId, 16);

SIZE(msptiActivityCommunication, 72);
AT(msptiActivityCommunication, kind, 0);
AT(msptiActivityCommunication, dataType, 4);
AT(msptiActivityCommunication, count, 8);
AT(msptiActivityCommunication, ds.deviceId, 16);
AT(msptiActivityCommunication, ds.streamId, 20);
AT(msptiActivityCommunication, start, 24);
AT(msptiActivityCommunication, end, 32);
AT(msptiActivityCommunication, algType, 40);
AT(msptiActivityCommunication, name, 48);
AT(msptiActivityCommunication, commName, 56);
AT(msptiActivityCommunication, correlationId, 64);

SIZE(msptiCallbackData, 72);
AT(msptiCallbackData, callbackSite, 0);
AT(msptiCallbackData, functionName, 8);
AT(msptiCallbackData, functionParams, 16);
AT(msptiCallbackData, functionReturnValue, 24);
AT(msptiCallbackData, symbolName, 32);
AT(msptiCallbackData, correlationId, 40);
AT(msptiCallbackData, reserved1, 48);
AT(msptiCallbackData, reserved2, 56);
AT(msptiCallbackData, correlationData, 64);
