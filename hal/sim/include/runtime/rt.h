/* The runtime's own calls, as msprof's software device offers them. */
#ifndef RUNTIME_RT_H
#define RUNTIME_RT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef int32_t rtError_t; /* the codes of acl/acl.h */
typedef void *rtStream_t;
typedef struct rtSmDesc rtSmDesc_t; /* not offered: pass NULL */
typedef void *rtContext_t;

/* A kernel object names the type of each kernel itself, so any of these will do. */
#define RT_DEV_BINARY_MAGIC_ELF 0x43554245U
#define RT_DEV_BINARY_MAGIC_ELF_AIVEC 0x41415246U
#define RT_DEV_BINARY_MAGIC_ELF_AICUBE 0x41494343U

typedef struct {
    uint32_t magic;
    uint32_t version;
    const void *data; /* as for aclrtBinaryLoadFromData */
    uint64_t length;
} rtDevBinary_t;

/* The launch writes the device's address of the data into the arguments. Both are offsets there. */
typedef struct {
    uint32_t addrOffset;
    uint32_t dataOffset;
} rtHostInputInfo_t;

typedef struct {
    void *args;
    rtHostInputInfo_t *hostInputInfoPtr;
    uint32_t argsSize;
    uint32_t tilingAddrOffset;
    uint32_t tilingDataOffset;
    uint16_t hostInputInfoNum;
    uint8_t hasTiling;
    uint8_t isNoNeedH2DCopy;
    uint8_t reserved[4];
} rtArgsEx_t;

/* All but the offset, which must be 0, are hints that the model has no use for. */
typedef struct {
    uint8_t hints[4];
    uint32_t blockDimOffset;
    uint8_t furtherHints[8];
} rtTaskCfgInfo_t;

typedef struct {
    uint8_t functionInfoNum;
    uint8_t reserved[3];
    struct {
        void *pcAddr;
        uint32_t prefetchCnt;
        uint8_t mixType;
        uint8_t reserved[3];
    } functionInfo[2];
} rtKernelDetailInfo_t;

typedef struct rtAicpuArgsEx rtAicpuArgsEx_t;
typedef struct rtArgsSizeInfo rtArgsSizeInfo_t;

enum {
    KERNEL_TYPE_AICPU_KFC = 5
};

rtError_t rtGetDeviceCount(int32_t *count);
rtError_t rtSetDevice(int32_t device);
rtError_t rtSetDeviceEx(int32_t device);
rtError_t rtSetDeviceV2(int32_t device, int32_t mode);
rtError_t rtGetDevice(int32_t *device);
rtError_t rtDeviceReset(int32_t device);
rtError_t rtDeviceResetEx(int32_t device);
rtError_t rtDeviceSynchronize(void);
rtError_t rtDeviceStatusQuery(uint32_t device, int32_t *status);
/* Module and info are the driver's. */
rtError_t rtGetDeviceInfo(uint32_t device, int32_t module, int32_t info, int64_t *value);
rtError_t rtGetSocVersion(char *name, uint32_t room);
rtError_t rtGetAiCoreCount(uint32_t *count);
/* Cores signal each other without this memory here, so it is only an address to pass on. */
rtError_t rtGetC2cCtrlAddr(uint64_t *address, uint32_t *size);

rtError_t rtCtxCreate(rtContext_t *context, uint32_t flags, int32_t device);
rtError_t rtCtxCreateEx(rtContext_t *context, uint32_t flags, int32_t device);
rtError_t rtCtxCreateV2(rtContext_t *context, uint32_t flags, int32_t device, int32_t mode);
rtError_t rtCtxDestroy(rtContext_t context);

rtError_t rtStreamCreate(rtStream_t *stream, int32_t priority);
rtError_t rtStreamDestroy(rtStream_t stream);
rtError_t rtStreamSynchronize(rtStream_t stream);

/* Kinds of copy are those of acl/acl.h. */
rtError_t rtMalloc(void **address, uint64_t size, uint32_t type, uint16_t module);
rtError_t rtFree(void *address);
rtError_t rtMapMem(void *address, size_t size, size_t offset, void *memory, uint64_t flags);
rtError_t rtUnmapMem(void *address);
rtError_t rtMemset(void *address, uint64_t room, uint32_t value, uint64_t size);
rtError_t rtMemcpy(void *to, uint64_t room, const void *from, uint64_t size, int32_t kind);
rtError_t rtMemcpyAsync(void *to, uint64_t room, const void *from, uint64_t size, int32_t kind,
                        rtStream_t stream);

rtError_t rtDevBinaryRegister(const rtDevBinary_t *description, void **binary);
rtError_t rtRegisterAllKernel(const rtDevBinary_t *description, void **binary);
rtError_t rtDevBinaryUnRegister(void *binary);
/* Makes stub, any address, stand for the binary's kernel whose name is the text kernel_name. */
rtError_t rtFunctionRegister(void *binary, const void *stub, const char *stub_name,
                             const void *kernel_name, uint32_t mode);
/* Finds the kernel by its stub if by_key is 0. */
rtError_t rtKernelGetAddrAndPrefCntV2(void *binary, uint64_t tiling_key, const void *stub,
                                      uint32_t by_key, rtKernelDetailInfo_t *info);

rtError_t rtKernelLaunch(const void *stub, uint32_t blocks, void *arguments, uint32_t size,
                         rtSmDesc_t *l2_control, rtStream_t stream);
rtError_t rtKernelLaunchWithFlagV2(const void *stub, uint32_t blocks, rtArgsEx_t *arguments,
                                   rtSmDesc_t *l2_control, rtStream_t stream, uint32_t flags,
                                   const rtTaskCfgInfo_t *config);
/* These take the binary's kernel whose name ends in _<tiling_key>. */
rtError_t rtKernelLaunchWithHandle(void *binary, uint64_t tiling_key, uint32_t blocks,
                                   rtArgsEx_t *arguments, rtSmDesc_t *l2_control, rtStream_t stream,
                                   const void *kernel_info);
rtError_t rtKernelLaunchWithHandleV2(void *binary, uint64_t tiling_key, uint32_t blocks,
                                     rtArgsEx_t *arguments, rtSmDesc_t *l2_control,
                                     rtStream_t stream, const rtTaskCfgInfo_t *config);
/* Offers one type of kernel, KERNEL_TYPE_AICPU_KFC: the server that sim_all_reduce needs. */
rtError_t rtAicpuKernelLaunchExWithArgs(uint32_t type, const char *name, uint32_t blocks,
                                        const rtAicpuArgsEx_t *arguments, rtSmDesc_t *l2_control,
                                        rtStream_t stream, uint32_t flags);
/* Describes the next launch for a dump after a fault, which this device never writes. */
rtError_t rtSetExceptionExtInfo(const rtArgsSizeInfo_t *sizes);

/* The driver's id for a device that the program knows as `device`. */
rtError_t rtGetVisibleDeviceIdByLogicDeviceId(int32_t device, int32_t *driver_id);

/* Queues a task at which the device logs a step trace point or a mark. */
rtError_t rtProfilerTraceEx(uint64_t index, uint64_t model, uint16_t point, rtStream_t stream);

/* Takes a profiler's command, as the handler that the runtime registers does. */
rtError_t rtProfSetProSwitch(void *command, uint32_t size);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
