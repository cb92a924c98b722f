/* AscendCL's calls for devices, streams, events and memory. */
#include "hal/sim/runtime/api.h"

#include "hal/sim/driver/port.h"
#include "hal/sim/runtime/capture.h"
#include "hal/sim/runtime/context.h"
#include "hal/sim/runtime/device.h"
#include "hal/sim/runtime/event.h"
#include "hal/sim/runtime/mapping.h"
#include "hal/sim/runtime/memory.h"
#include "hal/sim/runtime/stream.h"
#include "hal/sim/runtime/transfer.h"

EXPORTED const char *aclrtGetSocNameImpl(void);

const char *aclrtGetSocNameImpl(void)
{
    return simdrv_chip()->soc;
}

const char *aclrtGetSocName(void)
{
    return aclrtGetSocNameImpl();
}

/* clang-format off */
ACL_CALL(aclrtGetDeviceCount, (uint32_t *count), (count), device_count(count))
ACL_CALL(aclrtSetDevice, (int32_t device), (device), device_set(device))
ACL_CALL(aclrtGetDevice, (int32_t *device), (device), device_get(device))
ACL_CALL(aclrtResetDevice, (int32_t device), (device), device_reset(device))
ACL_CALL(aclrtResetDeviceForce, (int32_t device), (device), device_reset_fully(device))
ACL_CALL(aclrtGetDeviceInfo, (uint32_t device, aclrtDevAttr attribute, int64_t *value),
         (device, attribute, value), device_attribute(device, attribute, value))
ACL_CALL(aclrtQueryDeviceStatus, (int32_t device, aclrtDeviceStatus *status), (device, status),
         device_status(device, status))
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
ACL_CALL(aclrtDestroyStreamForce, (aclrtStream stream), (stream), device_destroy_stream(stream))
ACL_CALL(aclrtStreamGetId, (aclrtStream stream, int32_t *id), (stream, id),
         stream_id(device_current(), stream, id))

ACL_CALL(aclmdlRICaptureBegin, (aclrtStream stream, aclmdlRICaptureMode mode), (stream, mode),
         capture_begin(stream, mode))
ACL_CALL(aclmdlRICaptureEnd, (aclrtStream stream, aclmdlRI *model), (stream, model),
         capture_end(stream, model))
ACL_CALL(aclmdlRICaptureGetInfo,
         (aclrtStream stream, aclmdlRICaptureStatus *status, aclmdlRI *model),
         (stream, status, model), capture_describe(stream, status, model))
ACL_CALL(aclmdlRIExecuteAsync, (aclmdlRI model, aclrtStream stream), (model, stream),
         capture_execute(model, stream))
ACL_CALL(aclmdlRIDestroy, (aclmdlRI model), (model), capture_destroy(model))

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
ACL_CALL(aclrtMallocWithCfg,
         (void **address, size_t size, aclrtMemMallocPolicy policy,
          UNUSED aclrtMallocConfig *config),
         (address, size, policy, config), memory_allocate(address, size, policy))
ACL_CALL(aclrtFree, (void *address), (address), memory_free(address))
ACL_CALL(aclrtMallocHost, (void **address, size_t size), (address, size),
         memory_allocate_host(address, size))
ACL_CALL(aclrtFreeHost, (void *address), (address), memory_free_host(address))
ACL_CALL(aclrtMemcpy, (void *to, size_t room, const void *from, size_t size, aclrtMemcpyKind kind),
         (to, room, from, size, kind), transfer_copy(to, room, from, size, kind))
ACL_CALL(aclrtMemcpyAsync,
         (void *to, size_t room, const void *from, size_t size, aclrtMemcpyKind kind,
          aclrtStream stream),
         (to, room, from, size, kind, stream),
         transfer_copy_on_stream(to, room, from, size, kind, stream))
ACL_CALL(aclrtMemset, (void *address, size_t room, int32_t value, size_t size),
         (address, room, value, size), transfer_fill(address, room, value, size))
ACL_CALL(aclrtCmoAsync, (void *address, size_t size, aclrtCmoType type, aclrtStream stream),
         (address, size, type, stream),
         UNLESS_ASKED_FOR(type, transfer_prefetch(address, size, stream)))

ACL_CALL(aclrtReserveMemAddress,
         (void **address, size_t size, size_t alignment, void *wanted, uint64_t flags),
         (address, size, alignment, wanted, flags),
         UNLESS_ASKED_FOR(alignment || wanted || flags, mapping_reserve(address, size)))
ACL_CALL(aclrtReleaseMemAddress, (void *address), (address), mapping_release(address))
ACL_CALL(aclrtMallocPhysical,
         (aclrtDrvMemHandle *memory, size_t size, UNUSED const aclrtPhysicalMemProp *properties,
          uint64_t flags),
         (memory, size, properties, flags), UNLESS_ASKED_FOR(flags, mapping_allocate(memory, size)))
ACL_CALL(aclrtFreePhysical, (aclrtDrvMemHandle memory), (memory), mapping_free(memory))
ACL_CALL(aclrtMapMem,
         (void *address, size_t size, size_t offset, aclrtDrvMemHandle memory, uint64_t flags),
         (address, size, offset, memory, flags),
         UNLESS_ASKED_FOR(offset || flags, mapping_map(address, size, memory)))
ACL_CALL(aclrtUnmapMem, (void *address), (address), memory_unmap(address))
/* clang-format on */
