/* The runtime's own calls, which older programs and tools make in place of AscendCL's. */
#include "common/text.h"
#include "hal/sim/runtime/api.h"
#include "hal/sim/runtime/context.h"
#include "hal/sim/runtime/device.h"
#include "hal/sim/runtime/fused.h"
#include "hal/sim/runtime/kernels.h"
#include "hal/sim/runtime/mapping.h"
#include "hal/sim/runtime/memory.h"
#include "hal/sim/runtime/stream.h"
#include "hal/sim/runtime/switches.h"
#include "hal/sim/runtime/transfer.h"

rtError_t rtGetVisibleDeviceIdByLogicDeviceId(int32_t device, int32_t *driver_id)
{
    aclError error = runtime_enter();

    return error ? error : device_driver_id(device, driver_id);
}

rtError_t rtProfSetProSwitch(void *command, uint32_t size)
{
    aclError error = runtime_enter();

    return error ? error : switches_obey(PROFAPI_MODULE_RUNTIME, command, size);
}

static aclError read_driver_info(uint32_t device, int32_t module, int32_t info, int64_t *value)
{
    int32_t id;
    aclError error = device_driver_id((int32_t)device, &id);

    if (error != ACL_SUCCESS)
        return error;
    return value && sim_chip_constant(runtime.chip, module, info, value)
               ? ACL_SUCCESS
               : ACL_ERROR_RT_PARAM_INVALID;
}

static aclError count_cores(uint32_t *count)
{
    if (!count)
        return ACL_ERROR_RT_PARAM_INVALID;
    *count = runtime.chip->cube_cores;
    return ACL_SUCCESS;
}

static aclError find_signal_memory(uint64_t *address, uint32_t *size)
{
    static uint64_t memory;

    if (!address || !size)
        return ACL_ERROR_RT_PARAM_INVALID;
    *address = (uintptr_t)&memory;
    *size = sizeof(memory);
    return ACL_SUCCESS;
}

static aclError load(const rtDevBinary_t *description, void **binary)
{
    return description ? kernels_load(description->data, description->length, binary)
                       : ACL_ERROR_RT_PARAM_INVALID;
}

static aclError describe(const struct sim_kernel *kernel, rtKernelDetailInfo_t *info)
{
    if (!kernel || !info)
        return kernel ? ACL_ERROR_RT_PARAM_INVALID : ACL_ERROR_RT_INVALID_HANDLE;
    *info = (rtKernelDetailInfo_t){1, .functionInfo = {{.pcAddr = (void *)kernel->run_block}}};
    return ACL_SUCCESS;
}

static aclError launch(const struct sim_kernel *kernel, uint32_t blocks, const rtArgsEx_t *given,
                       const rtSmDesc_t *l2_control, const rtTaskCfgInfo_t *config,
                       rtStream_t stream)
{
    if (!given)
        return ACL_ERROR_RT_PARAM_INVALID;
    aclrtPlaceHolderInfo tiling = {given->tilingAddrOffset, given->tilingDataOffset};
    struct kernel_arguments arguments = {
        given->args, given->argsSize, (const aclrtPlaceHolderInfo *)given->hostInputInfoPtr,
        given->hostInputInfoNum, given->hasTiling ? &tiling : NULL};

    return UNLESS_ASKED_FOR(l2_control || (config && config->blockDimOffset),
                            kernels_launch(kernel, blocks, arguments, stream));
}

/* clang-format off */
RT_CALL(rtGetDeviceCount, (int32_t *count), device_count((uint32_t *)count))
RT_CALL(rtSetDevice, (int32_t device), device_set(device))
RT_CALL(rtSetDeviceEx, (int32_t device), device_set(device))
RT_CALL(rtSetDeviceV2, (int32_t device, int32_t mode), UNLESS_ASKED_FOR(mode, device_set(device)))
RT_CALL(rtGetDevice, (int32_t *device), device_get(device))
RT_CALL(rtDeviceReset, (int32_t device), device_reset(device))
RT_CALL(rtDeviceResetEx, (int32_t device), device_reset(device))
RT_CALL(rtDeviceSynchronize, (void), stream_synchronize_all(device_current()))
RT_CALL(rtDeviceStatusQuery, (uint32_t device, int32_t *status),
        device_status((int32_t)device, (aclrtDeviceStatus *)status))
RT_CALL(rtGetDeviceInfo, (uint32_t device, int32_t module, int32_t info, int64_t *value),
        read_driver_info(device, module, info, value))
RT_CALL(rtGetSocVersion, (char *name, uint32_t room),
        name && room && text_copy(name, room, runtime.chip->soc) ? ACL_SUCCESS
                                                                 : ACL_ERROR_RT_PARAM_INVALID)
RT_CALL(rtGetAiCoreCount, (uint32_t *count), count_cores(count))
RT_CALL(rtGetC2cCtrlAddr, (uint64_t *address, uint32_t *size), find_signal_memory(address, size))

RT_CALL(rtCtxCreate, (rtContext_t *context, uint32_t flags, int32_t device),
        UNLESS_ASKED_FOR(flags, context_create(context, device)))
RT_CALL(rtCtxCreateEx, (rtContext_t *context, uint32_t flags, int32_t device),
        UNLESS_ASKED_FOR(flags, context_create(context, device)))
RT_CALL(rtCtxCreateV2, (rtContext_t *context, uint32_t flags, int32_t device, int32_t mode),
        UNLESS_ASKED_FOR(flags || mode, context_create(context, device)))
RT_CALL(rtCtxDestroy, (rtContext_t context), context_destroy(context))

RT_CALL(rtStreamCreate, (rtStream_t *stream, UNUSED int32_t priority),
        stream_create(device_current(), stream))
RT_CALL(rtStreamDestroy, (rtStream_t stream), device_destroy_stream(stream))
RT_CALL(rtStreamSynchronize, (rtStream_t stream), stream_synchronize(device_current(), stream))

RT_CALL(rtMalloc, (void **address, uint64_t size, UNUSED uint32_t type, UNUSED uint16_t module),
        memory_allocate(address, size, ACL_MEM_MALLOC_HUGE_FIRST))
RT_CALL(rtFree, (void *address), memory_free(address))
RT_CALL(rtMapMem, (void *address, size_t size, size_t offset, void *memory, uint64_t flags),
        UNLESS_ASKED_FOR(offset || flags, mapping_map(address, size, memory)))
RT_CALL(rtUnmapMem, (void *address), memory_unmap(address))
RT_CALL(rtMemset, (void *address, uint64_t room, uint32_t value, uint64_t size),
        transfer_fill(address, room, (int)value, size))
RT_CALL(rtMemcpy, (void *to, uint64_t room, const void *from, uint64_t size, int32_t kind),
        transfer_copy(to, room, from, size, kind))
RT_CALL(rtMemcpyAsync,
        (void *to, uint64_t room, const void *from, uint64_t size, int32_t kind, rtStream_t stream),
        transfer_copy_on_stream(to, room, from, size, kind, stream))

RT_CALL(rtDevBinaryRegister, (const rtDevBinary_t *description, void **binary),
        load(description, binary))
RT_CALL(rtRegisterAllKernel, (const rtDevBinary_t *description, void **binary),
        load(description, binary))
RT_CALL(rtDevBinaryUnRegister, (void *binary), kernels_unload(binary))
RT_CALL(rtFunctionRegister,
        (void *binary, const void *stub, UNUSED const char *stub_name, const void *kernel_name,
         uint32_t mode),
        UNLESS_ASKED_FOR(mode, kernels_register_stub(binary, kernel_name, stub)))
RT_CALL(rtKernelGetAddrAndPrefCntV2,
        (void *binary, uint64_t tiling_key, const void *stub, uint32_t by_key,
         rtKernelDetailInfo_t *info),
        describe(by_key ? kernels_find_by_key(binary, tiling_key) : kernels_find(OBJECT_STUB, stub),
                 info))

RT_CALL(rtKernelLaunch,
        (const void *stub, uint32_t blocks, void *arguments, uint32_t size, rtSmDesc_t *l2_control,
         rtStream_t stream),
        launch(kernels_find(OBJECT_STUB, stub), blocks,
               &(rtArgsEx_t){arguments, .argsSize = size}, l2_control, NULL, stream))
RT_CALL(rtKernelLaunchWithFlagV2,
        (const void *stub, uint32_t blocks, rtArgsEx_t *arguments, rtSmDesc_t *l2_control,
         rtStream_t stream, uint32_t flags, const rtTaskCfgInfo_t *config),
        UNLESS_ASKED_FOR(flags, launch(kernels_find(OBJECT_STUB, stub), blocks, arguments,
                                       l2_control, config, stream)))
RT_CALL(rtKernelLaunchWithHandle,
        (void *binary, uint64_t tiling_key, uint32_t blocks, rtArgsEx_t *arguments,
         rtSmDesc_t *l2_control, rtStream_t stream, UNUSED const void *kernel_info),
        launch(kernels_find_by_key(binary, tiling_key), blocks, arguments, l2_control, NULL, stream))
RT_CALL(rtKernelLaunchWithHandleV2,
        (void *binary, uint64_t tiling_key, uint32_t blocks, rtArgsEx_t *arguments,
         rtSmDesc_t *l2_control, rtStream_t stream, const rtTaskCfgInfo_t *config),
        launch(kernels_find_by_key(binary, tiling_key), blocks, arguments, l2_control, config,
               stream))
RT_CALL(rtAicpuKernelLaunchExWithArgs,
        (uint32_t type, UNUSED const char *name, uint32_t blocks,
         UNUSED const rtAicpuArgsEx_t *arguments, rtSmDesc_t *l2_control, rtStream_t stream,
         uint32_t flags),
        UNLESS_ASKED_FOR(type != KERNEL_TYPE_AICPU_KFC || l2_control || flags,
                         fused_launch_server(blocks, stream)))
RT_CALL(rtSetExceptionExtInfo, (const rtArgsSizeInfo_t *sizes),
        sizes ? ACL_SUCCESS : ACL_ERROR_RT_PARAM_INVALID)
RT_CALL(rtProfilerTraceEx, (uint64_t index, uint64_t model, uint16_t point, rtStream_t stream),
        stream_submit(device_current(), stream, task_new_trace(index, model, point), NULL))
/* clang-format on */
