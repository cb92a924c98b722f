/* The host records of the runtime and of ACL. Only reporting_time may be called under the lock. */
#pragma once

#include "common/ascend/host_records.h"
#include "hal/sim/runtime/runtime.h"
#include "hal/sim/runtime/switches.h"

/* Each traced call: its ACL type, then the type and name of the runtime call under it; 0 is none.
 */
#define TRACED_CALLS(X)                                                                            \
    X(aclrtGetDeviceCount, 196685, 0, NULL)                                                        \
    X(aclrtSetDevice, 196628, 1022, "SetDevice")                                                   \
    X(aclrtGetDevice, 196686, 0, NULL)                                                             \
    X(aclrtResetDevice, 196630, 1023, "DeviceReset")                                               \
    X(aclrtSynchronizeDevice, 196633, 1024, "DeviceSynchronize")                                   \
    X(aclrtCreateContext, 196624, 1025, "ContextCreate")                                           \
    X(aclrtDestroyContext, 196625, 1026, "ContextDestroy")                                         \
    X(aclrtSetCurrentContext, 196626, 1027, "ContextSetCurrent")                                   \
    X(aclrtGetCurrentContext, 196627, 0, NULL)                                                     \
    X(aclrtCreateStream, 196671, 1006, "StreamCreate")                                             \
    X(aclrtDestroyStream, 196673, 1007, "StreamDestroy")                                           \
    X(aclrtSynchronizeStream, 196675, 1009, "StreamSynchronize")                                   \
    X(aclrtCreateEvent, 196636, 1010, "EventCreate")                                               \
    X(aclrtDestroyEvent, 196639, 1011, "EventDestroy")                                             \
    X(aclrtRecordEvent, 196640, 1012, "EventRecord")                                               \
    X(aclrtStreamWaitEvent, 196678, 1008, "StreamWaitEvent")                                       \
    X(aclrtSynchronizeEvent, 196645, 1013, "EventSynchronize")                                     \
    X(aclrtEventElapsedTime, 0, 0, NULL)                                                           \
    X(aclrtMalloc, 196687, 1014, "DevMalloc")                                                      \
    X(aclrtFree, 196657, 1015, "DevFree")                                                          \
    X(aclrtMallocHost, 196658, 1016, "HostMalloc")                                                 \
    X(aclrtFreeHost, 196659, 1017, "HostFree")                                                     \
    X(aclrtMemcpy, 196660, 1020, "MemCopySync")                                                    \
    X(aclrtMemcpyAsync, 196662, 1103, "MemcpyAsync")                                               \
    X(aclrtBinaryLoadFromData, 196778, 1148, "BinaryLoadFromData")                                 \
    X(aclrtBinaryUnLoad, 0, 1118, "BinaryUnLoad")                                                  \
    X(aclrtBinaryGetFunction, 0, 1130, "BinaryGetFunctionByName")                                  \
    X(aclrtLaunchKernel, 196696, 1119, "LaunchKernel")                                             \
    X(aclrtLaunchKernelWithHostArgs, 196800, 1119, "LaunchKernel")                                 \
    X(rtDevBinaryRegister, 0, 1000, "DevBinaryRegister")                                           \
    X(rtDevBinaryUnRegister, 0, 1001, "DevBinaryUnRegister")                                       \
    X(rtFunctionRegister, 0, 1002, "FunctionRegister")                                             \
    X(rtKernelLaunch, 0, 1003, "KernelLaunch")                                                     \
    X(aclrtResetDeviceForce, 196631, 1023, "DeviceReset")                                          \
    X(aclrtGetDeviceInfo, 196736, 0, NULL)                                                         \
    X(aclrtQueryDeviceStatus, 196689, 0, NULL)                                                     \
    X(aclrtDestroyStreamForce, 196674, 1007, "StreamDestroy")                                      \
    X(aclrtStreamGetId, 196720, 0, NULL)                                                           \
    X(aclmdlRICaptureBegin, 196611, 0, NULL)                                                       \
    X(aclmdlRICaptureEnd, 196613, 0, NULL)                                                         \
    X(aclmdlRICaptureGetInfo, 196612, 0, NULL)                                                     \
    X(aclmdlRIExecuteAsync, 196609, 1039, "ModelExecute")                                          \
    X(aclmdlRIDestroy, 196610, 0, NULL)                                                            \
    X(aclrtMallocWithCfg, 196716, 1014, "DevMalloc")                                               \
    X(aclrtMemset, 196661, 1071, "Memset")                                                         \
    X(aclrtCmoAsync, 196705, 1111, "CmoTaskLaunch")                                                \
    X(aclrtReserveMemAddress, 196690, 0, NULL)                                                     \
    X(aclrtReleaseMemAddress, 196691, 0, NULL)                                                     \
    X(aclrtMallocPhysical, 196692, 0, NULL)                                                        \
    X(aclrtFreePhysical, 196693, 0, NULL)                                                          \
    X(aclrtMapMem, 196694, 0, NULL)                                                                \
    X(aclrtUnmapMem, 196695, 0, NULL)                                                              \
    X(aclrtBinaryLoadFromFile, 196708, 1147, "BinaryLoadFromFile")                                 \
    X(aclrtBinaryLoad, 0, 1116, "BinaryLoad")                                                      \
    X(aclrtDestroyBinary, 0, 0, NULL)                                                              \
    X(aclrtBinaryGetFunctionByEntry, 0, 1161, "BinaryGetFunctionByEntry")                          \
    X(aclrtRegisterCpuFunc, 196779, 0, NULL)                                                       \
    X(aclrtGetFunctionAddr, 0, 0, NULL)                                                            \
    X(aclrtGetFunctionName, 196764, 0, NULL)                                                       \
    X(aclrtGetFunctionAttribute, 196853, 0, NULL)                                                  \
    X(aclrtKernelArgsInit, 0, 0, NULL)                                                             \
    X(aclrtKernelArgsInitByUserMem, 0, 0, NULL)                                                    \
    X(aclrtKernelArgsGetHandleMemSize, 196714, 0, NULL)                                            \
    X(aclrtKernelArgsGetMemSize, 196713, 0, NULL)                                                  \
    X(aclrtKernelArgsAppend, 196710, 0, NULL)                                                      \
    X(aclrtKernelArgsAppendPlaceHolder, 196711, 0, NULL)                                           \
    X(aclrtKernelArgsGetPlaceHolderBuffer, 196715, 0, NULL)                                        \
    X(aclrtKernelArgsParaUpdate, 196712, 0, NULL)                                                  \
    X(aclrtKernelArgsFinalize, 0, 0, NULL)                                                         \
    X(aclrtLaunchKernelV2, 196799, 1119, "LaunchKernel")                                           \
    X(aclrtLaunchKernelWithConfig, 196709, 1119, "LaunchKernel")                                   \
    X(rtGetDeviceCount, 0, 0, NULL)                                                                \
    X(rtSetDevice, 0, 1022, "SetDevice")                                                           \
    X(rtSetDeviceEx, 0, 1022, "SetDevice")                                                         \
    X(rtSetDeviceV2, 0, 1022, "SetDevice")                                                         \
    X(rtGetDevice, 0, 0, NULL)                                                                     \
    X(rtDeviceReset, 0, 1023, "DeviceReset")                                                       \
    X(rtDeviceResetEx, 0, 1023, "DeviceReset")                                                     \
    X(rtDeviceSynchronize, 0, 1024, "DeviceSynchronize")                                           \
    X(rtDeviceStatusQuery, 0, 0, NULL)                                                             \
    X(rtGetDeviceInfo, 0, 0, NULL)                                                                 \
    X(rtGetSocVersion, 0, 0, NULL)                                                                 \
    X(rtGetAiCoreCount, 0, 0, NULL)                                                                \
    X(rtGetC2cCtrlAddr, 0, 0, NULL)                                                                \
    X(rtCtxCreate, 0, 0, NULL)                                                                     \
    X(rtCtxCreateEx, 0, 0, NULL)                                                                   \
    X(rtCtxCreateV2, 0, 0, NULL)                                                                   \
    X(rtCtxDestroy, 0, 0, NULL)                                                                    \
    X(rtStreamCreate, 0, 1006, "StreamCreate")                                                     \
    X(rtStreamDestroy, 0, 1007, "StreamDestroy")                                                   \
    X(rtStreamSynchronize, 0, 1009, "StreamSynchronize")                                           \
    X(rtMalloc, 0, 1014, "DevMalloc")                                                              \
    X(rtFree, 0, 1015, "DevFree")                                                                  \
    X(rtMapMem, 0, 0, NULL)                                                                        \
    X(rtUnmapMem, 0, 0, NULL)                                                                      \
    X(rtMemset, 0, 1071, "Memset")                                                                 \
    X(rtMemcpy, 0, 1020, "MemCopySync")                                                            \
    X(rtMemcpyAsync, 0, 1103, "MemcpyAsync")                                                       \
    X(rtRegisterAllKernel, 0, 1000, "DevBinaryRegister")                                           \
    X(rtKernelGetAddrAndPrefCntV2, 0, 0, NULL)                                                     \
    X(rtKernelLaunchWithFlagV2, 0, 1003, "KernelLaunch")                                           \
    X(rtKernelLaunchWithHandle, 0, 1063, "KernelLaunchWithHandle")                                 \
    X(rtKernelLaunchWithHandleV2, 0, 1063, "KernelLaunchWithHandle")                               \
    X(rtAicpuKernelLaunchExWithArgs, 0, 0, NULL)                                                   \
    X(rtSetExceptionExtInfo, 0, 0, NULL)                                                           \
    X(rtProfilerTraceEx, 0, 0, NULL)

enum traced_call {
#define X(function, acl_type, runtime_type, runtime_name) TRACED_##function,
    TRACED_CALLS(X)
#undef X
};

/* Aging records are those that a collector may delete when space runs out. */
enum aging {
    UNAGING = 0,
    AGING = 1
};

/* Types that their components choose and name. */
enum {
    NODE_INFER_SHAPE = HOST_NODE_GRAPH_API_BASE + 1,
    NODE_TILING = HOST_NODE_GRAPH_API_BASE + 3,
    ACL_HCCL_ALL_REDUCE = 0x70001,
    HCCL_TASK_INFO = 0,
};

struct call_trace {
    enum traced_call call;
    uint64_t acl_begin; /* 0: not reported */
    uint64_t runtime_begin;
};

void reporting_name_acl_types(void);
void reporting_name_runtime_types(void);
void reporting_name_graph_types(void);
void reporting_name_hccl_types(void);

/*
 * A host time later than `floor` and than all that this thread got before. Readers nest records by
 * time alone, and lose those that tie with the start of their call.
 */
uint64_t reporting_time(uint64_t floor);
uint64_t reporting_hash(const char *text);
struct host_header reporting_header(enum host_level level, uint32_t type);
void reporting_forget_thread(void);
/* Real components leave the data length 0 too. */
struct host_info reporting_info(enum host_level level, uint32_t type, uint64_t time);
/* These pad a record with zeros to the size of its class. */
void reporting_compact(const void *record, size_t size, enum aging aging);
void reporting_additional(const void *record, size_t size, enum aging aging);
/* The time now if the switch is on, else 0. */
uint64_t reporting_time_if(enum record_switch which);

/* Reports a call that ends now, unless `begin` is 0. */
void reporting_api(enum host_level level, uint32_t type, uint64_t begin, uint64_t item,
                   enum aging aging);
struct call_trace reporting_call_begins(enum traced_call call);
void reporting_call_ends(const struct call_trace *trace);

/* `record` has its payload and time. `kernel_name` may be NULL. */
void reporting_task(struct host_task_track *record, const char *kernel_name, enum aging aging);
/* `time` is that of the copy's task, by which readers join the two, or 0 if it has none. */
void reporting_copy(uint64_t time, size_t size, aclrtMemcpyKind kind);
void reporting_expanded_stream_ids(void);
