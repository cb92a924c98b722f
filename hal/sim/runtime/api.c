/* The exported calls of libascendcl: each is traced around the module that does its work. */
#include "acl/acl.h"
#include "runtime/rt.h"

#include "hal/sim/driver/port.h"
#include "hal/sim/runtime/context.h"
#include "hal/sim/runtime/device.h"
#include "hal/sim/runtime/event.h"
#include "hal/sim/runtime/kernels.h"
#include "hal/sim/runtime/memory.h"
#include "hal/sim/runtime/reporting.h"
#include "hal/sim/runtime/stream.h"
#include "hal/sim/runtime/switches.h"

#define TRACED_BODY(name, work)                                                                    \
    {                                                                                              \
        aclError error = runtime_enter();                                                          \
        if (error != ACL_SUCCESS)                                                                  \
            return error;                                                                          \
        struct call_trace trace = reporting_call_begins(TRACED_##name);                            \
        error = (work);                                                                            \
        reporting_call_ends(&trace);                                                               \
        return error;                                                                              \
    }

/* As in CANN, a public call goes through the PLT to an exported Impl, so either can be preloaded.
 */
// NOLINTBEGIN(bugprone-macro-parentheses): parameter and argument lists bring their own
#define ACL_CALL(name, parameters, forwarded, work)                                                \
    EXPORTED aclError name##Impl parameters;                                                       \
    aclError name##Impl parameters TRACED_BODY(name, work)                                         \
    aclError name parameters                                                                       \
    {                                                                                              \
        return name##Impl forwarded;                                                               \
    }
#define RT_CALL(name, parameters, work) rtError_t name parameters TRACED_BODY(name, work)
// NOLINTEND(bugprone-macro-parentheses)

#define UNLESS_ASKED_FOR(feature, work) ((feature) ? ACL_ERROR_RT_FEATURE_NOT_SUPPORT : (work))

const char *aclrtGetSocName(void)
{
    return simdrv_chip()->soc;
}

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

/* clang-format off */
ACL_CALL(aclrtGetDeviceCount, (uint32_t *count), (count), device_count(count))
ACL_CALL(aclrtSetDevice, (int32_t device), (device), device_set(device))
ACL_CALL(aclrtGetDevice, (int32_t *device), (device), device_get(device))
ACL_CALL(aclrtResetDevice, (int32_t device), (device), device_reset(device))
ACL_CALL(aclrtSynchronizeDevice, (void), (), stream_synchronize_all(device_current()))

ACL_CALL(aclrtCreateContext, (aclrtContext *context, int32_t device), (context, device),
         context_create(context, device))
ACL_CALL(aclrtDestroyContext, (aclrtContext context), (context), context_destroy(context))
ACL_CALL(aclrtSetCurrentContext, (aclrtContext context), (context), context_set_current(context))
ACL_CALL(aclrtGetCurrentContext, (aclrtContext *context), (context), context_get_current(context))

ACL_CALL(aclrtCreateStream, (aclrtStream *stream), (stream),
         stream_create(device_current(), stream))
ACL_CALL(aclrtDestroyStream, (aclrtStream stream), (stream), device_destroy_stream(stream))
ACL_CALL(aclrtSynchronizeStream, (aclrtStream stream), (stream),
         stream_synchronize(device_current(), stream))

ACL_CALL(aclrtCreateEvent, (aclrtEvent *event), (event), event_create(event))
ACL_CALL(aclrtDestroyEvent, (aclrtEvent event), (event), event_destroy(event))
ACL_CALL(aclrtRecordEvent, (aclrtEvent event, aclrtStream stream), (event, stream),
         event_record(event, stream))
ACL_CALL(aclrtStreamWaitEvent, (aclrtStream stream, aclrtEvent event), (stream, event),
         event_await_on_stream(event, stream))
ACL_CALL(aclrtSynchronizeEvent, (aclrtEvent event), (event), event_synchronize(event))
ACL_CALL(aclrtEventElapsedTime, (float *milliseconds, aclrtEvent start, aclrtEvent end),
         (milliseconds, start, end), event_elapsed(milliseconds, start, end))

ACL_CALL(aclrtMalloc, (void **address, size_t size, aclrtMemMallocPolicy policy),
         (address, size, policy), memory_allocate(address, size, policy))
ACL_CALL(aclrtFree, (void *address), (address), memory_free(address))
ACL_CALL(aclrtMallocHost, (void **address, size_t size), (address, size),
         memory_allocate_host(address, size))
ACL_CALL(aclrtFreeHost, (void *address), (address), memory_free_host(address))
ACL_CALL(aclrtMemcpy, (void *to, size_t room, const void *from, size_t size, aclrtMemcpyKind kind),
         (to, room, from, size, kind), memory_copy(to, room, from, size, kind))
ACL_CALL(aclrtMemcpyAsync,
         (void *to, size_t room, const void *from, size_t size, aclrtMemcpyKind kind,
          aclrtStream stream),
         (to, room, from, size, kind, stream),
         memory_copy_on_stream(to, room, from, size, kind, stream))

ACL_CALL(aclrtBinaryLoadFromData,
         (const void *data, size_t size, const aclrtBinaryLoadOptions *options,
          aclrtBinHandle *binary),
         (data, size, options, binary), UNLESS_ASKED_FOR(options, kernels_load(data, size, binary)))
ACL_CALL(aclrtBinaryUnLoad, (aclrtBinHandle binary), (binary), kernels_unload(binary))
ACL_CALL(aclrtBinaryGetFunction,
         (aclrtBinHandle binary, const char *name, aclrtFuncHandle *function),
         (binary, name, function), kernels_get_function(binary, name, function))
ACL_CALL(aclrtLaunchKernel,
         (aclrtFuncHandle function, uint32_t blocks, const void *arguments, size_t size,
          aclrtStream stream),
         (function, blocks, arguments, size, stream),
         kernels_launch(kernels_find(OBJECT_FUNCTION, function), blocks, arguments, size, stream))
ACL_CALL(aclrtLaunchKernelWithHostArgs,
         (aclrtFuncHandle function, uint32_t blocks, aclrtStream stream,
          aclrtLaunchKernelCfg *config, void *arguments, size_t size,
          aclrtPlaceHolderInfo *placeholders, size_t placeholder_count),
         (function, blocks, stream, config, arguments, size, placeholders, placeholder_count),
         UNLESS_ASKED_FOR(config || placeholders || placeholder_count,
                          kernels_launch(kernels_find(OBJECT_FUNCTION, function), blocks, arguments,
                                         size, stream)))

RT_CALL(rtDevBinaryRegister, (const rtDevBinary_t *description, void **binary),
        description ? kernels_load(description->data, description->length, binary)
                    : ACL_ERROR_RT_PARAM_INVALID)
RT_CALL(rtDevBinaryUnRegister, (void *binary), kernels_unload(binary))
RT_CALL(rtFunctionRegister,
        (void *binary, const void *stub, UNUSED const char *stub_name, const void *kernel_name,
         uint32_t mode),
        UNLESS_ASKED_FOR(mode, kernels_register_stub(binary, kernel_name, stub)))
RT_CALL(rtKernelLaunch,
        (const void *stub, uint32_t blocks, void *arguments, uint32_t size, rtSmDesc_t *l2_control,
         rtStream_t stream),
        UNLESS_ASKED_FOR(l2_control, kernels_launch(kernels_find(OBJECT_STUB, stub), blocks,
                                                    arguments, size, stream)))
RT_CALL(rtProfilerTraceEx, (uint64_t index, uint64_t model, uint16_t point, rtStream_t stream),
        stream_submit(device_current(), stream, task_new_trace(index, model, point), NULL))
/* clang-format on */
