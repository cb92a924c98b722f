/* The exported calls that a profiler sees, and the records that each leaves. */
#pragma once

#include <stdint.h>

/* A call's ACL type, then the type and name of the runtime call under it; 0 is none. */
#define TRACED_CALLS(X)                                                                            \
    X(aclmdlRICaptureBegin, 196611, 0, NULL)                                                       \
    X(aclmdlRICaptureEnd, 196613, 0, NULL)                                                         \
    X(aclmdlRICaptureGetInfo, 196612, 0, NULL)                                                     \
    X(aclmdlRIDestroy, 196610, 0, NULL)                                                            \
    X(aclmdlRIExecuteAsync, 196609, 1039, "ModelExecute")                                          \
    X(aclrtBinaryGetFunction, 0, 1130, "BinaryGetFunctionByName")                                  \
    X(aclrtBinaryGetFunctionByEntry, 0, 1161, "BinaryGetFunctionByEntry")                          \
    X(aclrtBinaryLoad, 0, 1116, "BinaryLoad")                                                      \
    X(aclrtBinaryLoadFromData, 196778, 1148, "BinaryLoadFromData")                                 \
    X(aclrtBinaryLoadFromFile, 196708, 1147, "BinaryLoadFromFile")                                 \
    X(aclrtBinaryUnLoad, 0, 1118, "BinaryUnLoad")                                                  \
    X(aclrtCmoAsync, 196705, 1111, "CmoTaskLaunch")                                                \
    X(aclrtCreateContext, 196624, 1025, "ContextCreate")                                           \
    X(aclrtCreateEvent, 196636, 1010, "EventCreate")                                               \
    X(aclrtCreateStream, 196671, 1006, "StreamCreate")                                             \
    X(aclrtDestroyBinary, 0, 0, NULL)                                                              \
    X(aclrtDestroyContext, 196625, 1026, "ContextDestroy")                                         \
    X(aclrtDestroyEvent, 196639, 1011, "EventDestroy")                                             \
    X(aclrtDestroyStream, 196673, 1007, "StreamDestroy")                                           \
    X(aclrtDestroyStreamForce, 196674, 1007, "StreamDestroy")                                      \
    X(aclrtEventElapsedTime, 0, 0, NULL)                                                           \
    X(aclrtFree, 196657, 1015, "DevFree")                                                          \
    X(aclrtFreeHost, 196659, 1017, "HostFree")                                                     \
    X(aclrtFreePhysical, 196693, 0, NULL)                                                          \
    X(aclrtGetCurrentContext, 196627, 0, NULL)                                                     \
    X(aclrtGetDevice, 196686, 0, NULL)                                                             \
    X(aclrtGetDeviceCount, 196685, 0, NULL)                                                        \
    X(aclrtGetDeviceInfo, 196736, 0, NULL)                                                         \
    X(aclrtGetFunctionAddr, 0, 0, NULL)                                                            \
    X(aclrtGetFunctionAttribute, 196853, 0, NULL)                                                  \
    X(aclrtGetFunctionName, 196764, 0, NULL)                                                       \
    X(aclrtKernelArgsAppend, 196710, 0, NULL)                                                      \
    X(aclrtKernelArgsAppendPlaceHolder, 196711, 0, NULL)                                           \
    X(aclrtKernelArgsFinalize, 0, 0, NULL)                                                         \
    X(aclrtKernelArgsGetHandleMemSize, 196714, 0, NULL)                                            \
    X(aclrtKernelArgsGetMemSize, 196713, 0, NULL)                                                  \
    X(aclrtKernelArgsGetPlaceHolderBuffer, 196715, 0, NULL)                                        \
    X(aclrtKernelArgsInit, 0, 0, NULL)                                                             \
    X(aclrtKernelArgsInitByUserMem, 0, 0, NULL)                                                    \
    X(aclrtKernelArgsParaUpdate, 196712, 0, NULL)                                                  \
    X(aclrtLaunchKernel, 196696, 1119, "LaunchKernel")                                             \
    X(aclrtLaunchKernelV2, 196799, 1119, "LaunchKernel")                                           \
    X(aclrtLaunchKernelWithConfig, 196709, 1119, "LaunchKernel")                                   \
    X(aclrtLaunchKernelWithHostArgs, 196800, 1119, "LaunchKernel")                                 \
    X(aclrtMalloc, 196687, 1014, "DevMalloc")                                                      \
    X(aclrtMallocHost, 196658, 1016, "HostMalloc")                                                 \
    X(aclrtMallocPhysical, 196692, 0, NULL)                                                        \
    X(aclrtMallocWithCfg, 196716, 1014, "DevMalloc")                                               \
    X(aclrtMapMem, 196694, 0, NULL)                                                                \
    X(aclrtMemcpy, 196660, 1020, "MemCopySync")                                                    \
    X(aclrtMemcpyAsync, 196662, 1103, "MemcpyAsync")                                               \
    X(aclrtMemset, 196661, 1071, "Memset")                                                         \
    X(aclrtQueryDeviceStatus, 196689, 0, NULL)                                                     \
    X(aclrtRecordEvent, 196640, 1012, "EventRecord")                                               \
    X(aclrtRegisterCpuFunc, 196779, 0, NULL)                                                       \
    X(aclrtReleaseMemAddress, 196691, 0, NULL)                                                     \
    X(aclrtReserveMemAddress, 196690, 0, NULL)                                                     \
    X(aclrtResetDevice, 196630, 1023, "DeviceReset")                                               \
    X(aclrtResetDeviceForce, 196631, 1023, "DeviceReset")                                          \
    X(aclrtSetCurrentContext, 196626, 1027, "ContextSetCurrent")                                   \
    X(aclrtSetDevice, 196628, 1022, "SetDevice")                                                   \
    X(aclrtStreamGetId, 196720, 0, NULL)                                                           \
    X(aclrtStreamWaitEvent, 196678, 1008, "StreamWaitEvent")                                       \
    X(aclrtSynchronizeDevice, 196633, 1024, "DeviceSynchronize")                                   \
    X(aclrtSynchronizeEvent, 196645, 1013, "EventSynchronize")                                     \
    X(aclrtSynchronizeStream, 196675, 1009, "StreamSynchronize")                                   \
    X(aclrtUnmapMem, 196695, 0, NULL)                                                              \
    X(rtAicpuKernelLaunchExWithArgs, 0, 0, NULL)                                                   \
    X(rtCtxCreate, 0, 0, NULL)                                                                     \
    X(rtCtxCreateEx, 0, 0, NULL)                                                                   \
    X(rtCtxCreateV2, 0, 0, NULL)                                                                   \
    X(rtCtxDestroy, 0, 0, NULL)                                                                    \
    X(rtDevBinaryRegister, 0, 1000, "DevBinaryRegister")                                           \
    X(rtDevBinaryUnRegister, 0, 1001, "DevBinaryUnRegister")                                       \
    X(rtDeviceReset, 0, 1023, "DeviceReset")                                                       \
    X(rtDeviceResetEx, 0, 1023, "DeviceReset")                                                     \
    X(rtDeviceStatusQuery, 0, 0, NULL)                                                             \
    X(rtDeviceSynchronize, 0, 1024, "DeviceSynchronize")                                           \
    X(rtFree, 0, 1015, "DevFree")                                                                  \
    X(rtFunctionRegister, 0, 1002, "FunctionRegister")                                             \
    X(rtGetAiCoreCount, 0, 0, NULL)                                                                \
    X(rtGetC2cCtrlAddr, 0, 0, NULL)                                                                \
    X(rtGetDevice, 0, 0, NULL)                                                                     \
    X(rtGetDeviceCount, 0, 0, NULL)                                                                \
    X(rtGetDeviceInfo, 0, 0, NULL)                                                                 \
    X(rtGetSocVersion, 0, 0, NULL)                                                                 \
    X(rtKernelGetAddrAndPrefCntV2, 0, 0, NULL)                                                     \
    X(rtKernelLaunch, 0, 1003, "KernelLaunch")                                                     \
    X(rtKernelLaunchWithFlagV2, 0, 1003, "KernelLaunch")                                           \
    X(rtKernelLaunchWithHandle, 0, 1063, "KernelLaunchWithHandle")                                 \
    X(rtKernelLaunchWithHandleV2, 0, 1063, "KernelLaunchWithHandle")                               \
    X(rtMalloc, 0, 1014, "DevMalloc")                                                              \
    X(rtMapMem, 0, 0, NULL)                                                                        \
    X(rtMemcpy, 0, 1020, "MemCopySync")                                                            \
    X(rtMemcpyAsync, 0, 1103, "MemcpyAsync")                                                       \
    X(rtMemset, 0, 1071, "Memset")                                                                 \
    X(rtProfilerTraceEx, 0, 0, NULL)                                                               \
    X(rtRegisterAllKernel, 0, 1000, "DevBinaryRegister")                                           \
    X(rtSetDevice, 0, 1022, "SetDevice")                                                           \
    X(rtSetDeviceEx, 0, 1022, "SetDevice")                                                         \
    X(rtSetDeviceV2, 0, 1022, "SetDevice")                                                         \
    X(rtSetExceptionExtInfo, 0, 0, NULL)                                                           \
    X(rtStreamCreate, 0, 1006, "StreamCreate")                                                     \
    X(rtStreamDestroy, 0, 1007, "StreamDestroy")                                                   \
    X(rtStreamSynchronize, 0, 1009, "StreamSynchronize")                                           \
    X(rtUnmapMem, 0, 0, NULL)

enum traced_call {
#define X(function, acl_type, runtime_type, runtime_name) TRACED_##function,
    TRACED_CALLS(X)
#undef X
};

struct call_trace {
    enum traced_call call;
    uint64_t acl_begin; /* 0: not reported */
    uint64_t runtime_begin;
};

struct call_trace traced_call_begins(enum traced_call call);
void traced_call_ends(const struct call_trace *trace);

/* These tell the profiler the names of the calls' types. */
void traced_calls_name_acl_types(void);
void traced_calls_name_runtime_types(void);
