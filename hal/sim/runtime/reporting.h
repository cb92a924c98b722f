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
