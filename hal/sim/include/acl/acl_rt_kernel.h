/* AscendCL's calls for loading and launching kernels. Include acl/acl.h. */
#ifndef ACL_ACL_RT_KERNEL_H
#define ACL_ACL_RT_KERNEL_H

#include "acl/acl.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef void *aclrtBinary;
typedef void *aclrtBinHandle;
typedef void *aclrtFuncHandle;
typedef void *aclrtArgsHandle;
typedef void *aclrtParamHandle;

/* A kernel object says all that these options would, and is always loaded at once. */
typedef struct {
    enum {
        ACL_RT_BINARY_LOAD_OPT_LAZY_LOAD = 1,
        ACL_RT_BINARY_LOAD_OPT_MAGIC = 2,
        ACL_RT_BINARY_LOAD_OPT_CPU_KERNEL_MODE = 3,
    } type;
    union {
        uint32_t isLazyLoad;
        uint32_t magic;
        int32_t cpuKernelMode;
        uint32_t rsv[4];
    } value;
} aclrtBinaryLoadOption;

typedef struct aclrtBinaryLoadOptions {
    aclrtBinaryLoadOption *options;
    size_t numOpt;
} aclrtBinaryLoadOptions;

/* Blocks are numbered from 0. Other attributes are hints that the model has no use for. */
typedef struct {
    enum {
        ACL_RT_LAUNCH_KERNEL_ATTR_SCHEM_MODE = 1,
        ACL_RT_LAUNCH_KERNEL_ATTR_BLOCKDIM_OFFSET = 4,
    } id;
    union {
        uint8_t schemMode;
        uint32_t blockDimOffset;
        uint32_t rsv[4];
    } value;
} aclrtLaunchKernelAttr;

typedef struct aclrtLaunchKernelCfg {
    aclrtLaunchKernelAttr *attrs;
    size_t numAttrs;
} aclrtLaunchKernelCfg;

/* The launch writes the device's address of the data into the arguments. Both are offsets there. */
typedef struct aclrtPlaceHolderInfo {
    uint32_t addrOffset;
    uint32_t dataOffset;
} aclrtPlaceHolderInfo;

typedef enum {
    ACL_FUNC_ATTR_KERNEL_TYPE = 1
} aclrtFuncAttribute;

typedef enum {
    ACL_KERNEL_TYPE_CUBE = 1,
    ACL_KERNEL_TYPE_VECTOR = 2,
    ACL_KERNEL_TYPE_MIX = 3,
    ACL_KERNEL_TYPE_AICPU = 100,
} aclrtKernelType;

/* data is a kernel object (sim/kernel.h), or an array of struct sim_kernel that outlives it. */
aclError aclrtBinaryLoadFromData(const void *data, size_t size,
                                 const aclrtBinaryLoadOptions *options, aclrtBinHandle *binary);
aclError aclrtBinaryLoadFromFile(const char *path, aclrtBinaryLoadOptions *options,
                                 aclrtBinHandle *binary);
aclrtBinary aclrtCreateBinary(const void *data, size_t size);
aclError aclrtDestroyBinary(aclrtBinary description);
aclError aclrtBinaryLoad(aclrtBinary description, aclrtBinHandle *binary);
aclError aclrtBinaryUnLoad(aclrtBinHandle binary);

aclError aclrtBinaryGetFunction(aclrtBinHandle binary, const char *name, aclrtFuncHandle *function);
/* The kernel whose name ends in _<tiling_key>. */
aclError aclrtBinaryGetFunctionByEntry(aclrtBinHandle binary, uint64_t tiling_key,
                                       aclrtFuncHandle *function);
aclError aclrtRegisterCpuFunc(aclrtBinHandle binary, const char *name, const char *operator_type,
                              aclrtFuncHandle *function);
aclError aclrtGetFunctionAddr(aclrtFuncHandle function, void **on_cube, void **on_vector);
aclError aclrtGetFunctionName(aclrtFuncHandle function, uint32_t room, char *name);
aclError aclrtGetFunctionAttribute(aclrtFuncHandle function, aclrtFuncAttribute attribute,
                                   int64_t *value);

/* Parameters are appended, each at a multiple of 8 bytes; then placeholders get their buffers. */
aclError aclrtKernelArgsInit(aclrtFuncHandle function, aclrtArgsHandle *list);
aclError aclrtKernelArgsGetHandleMemSize(aclrtFuncHandle function, size_t *size);
aclError aclrtKernelArgsGetMemSize(aclrtFuncHandle function, size_t user_size, size_t *size);
aclError aclrtKernelArgsInitByUserMem(aclrtFuncHandle function, aclrtArgsHandle list, void *memory,
                                      size_t size);
aclError aclrtKernelArgsAppend(aclrtArgsHandle list, void *value, size_t size,
                               aclrtParamHandle *parameter);
aclError aclrtKernelArgsAppendPlaceHolder(aclrtArgsHandle list, aclrtParamHandle *parameter);
aclError aclrtKernelArgsGetPlaceHolderBuffer(aclrtArgsHandle list, aclrtParamHandle parameter,
                                             size_t size, void **buffer);
/* After an update the list has to be finalized again. */
aclError aclrtKernelArgsParaUpdate(aclrtArgsHandle list, aclrtParamHandle parameter, void *value,
                                   size_t size);
aclError aclrtKernelArgsFinalize(aclrtArgsHandle list);

aclError aclrtLaunchKernel(aclrtFuncHandle function, uint32_t blocks, const void *arguments,
                           size_t size, aclrtStream stream);
aclError aclrtLaunchKernelV2(aclrtFuncHandle function, uint32_t blocks, const void *arguments,
                             size_t size, aclrtLaunchKernelCfg *config, aclrtStream stream);
aclError aclrtLaunchKernelWithConfig(aclrtFuncHandle function, uint32_t blocks, aclrtStream stream,
                                     aclrtLaunchKernelCfg *config, aclrtArgsHandle list,
                                     void *reserved);
aclError aclrtLaunchKernelWithHostArgs(aclrtFuncHandle function, uint32_t blocks,
                                       aclrtStream stream, aclrtLaunchKernelCfg *config,
                                       void *arguments, size_t size,
                                       aclrtPlaceHolderInfo *placeholders,
                                       size_t placeholder_count);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
