#include "client/probe/replay/runtime.h"

#include "common/ascend/profapi_abi.h"

enum {
    MODULE_APPLICATION = 33
};

/* Where a status is RUNTIME_NOT_OFFERED, the next form of the same call is tried. */
#define EITHER(first, second)                                                                      \
    ({                                                                                             \
        int32_t status = (first);                                                                  \
        status == RUNTIME_NOT_OFFERED ? (second) : status;                                         \
    })

uint32_t runtime_driver_id(int32_t own)
{
    int32_t visible;

    if (RUNTIME_CALL(rtGetVisibleDeviceIdByLogicDeviceId, (int32_t, int32_t *), own, &visible) != 0)
        visible = own;
    return (uint32_t)visible;
}

int32_t runtime_device(uint32_t *driver_id)
{
    int32_t own = 0;
    int32_t result = EITHER(RUNTIME_CALL(rtGetDevice, (int32_t *), &own),
                            RUNTIME_CALL(aclrtGetDevice, (int32_t *), &own));

    *driver_id = result == 0 ? runtime_driver_id(own) : 0;
    return result;
}

int32_t runtime_allocate(void **address, size_t size)
{
    return EITHER(RUNTIME_CALL(aclrtMalloc, (void **, size_t, int), address, size, 0),
                  RUNTIME_CALL(rtMalloc, (void **, uint64_t, uint32_t, uint16_t), address, size, 0,
                               MODULE_APPLICATION));
}

int32_t runtime_free(void *address)
{
    return EITHER(RUNTIME_CALL(aclrtFree, (void *), address),
                  RUNTIME_CALL(rtFree, (void *), address));
}

#define COPY_TYPES void *, size_t, const void *, size_t, int

int32_t runtime_copy(void *to, const void *from, size_t size, enum runtime_copy kind)
{
    return EITHER(RUNTIME_CALL(aclrtMemcpy, (COPY_TYPES), to, size, from, size, kind),
                  RUNTIME_CALL(rtMemcpy, (COPY_TYPES), to, size, from, size, kind));
}

int32_t runtime_copy_on(void *stream, void *to, const void *from, size_t size)
{
    return EITHER(RUNTIME_CALL(aclrtMemcpyAsync, (COPY_TYPES, void *), to, size, from, size,
                               RUNTIME_DEVICE_TO_DEVICE, stream),
                  RUNTIME_CALL(rtMemcpyAsync, (COPY_TYPES, void *), to, size, from, size,
                               RUNTIME_DEVICE_TO_DEVICE, stream));
}

int32_t runtime_await(void *stream)
{
    return EITHER(RUNTIME_CALL(rtStreamSynchronize, (void *), stream),
                  RUNTIME_CALL(aclrtSynchronizeStream, (void *), stream));
}

int32_t runtime_await_device(void)
{
    return EITHER(RUNTIME_CALL(rtDeviceSynchronize, (void)),
                  RUNTIME_CALL(aclrtSynchronizeDevice, (void)));
}

int32_t runtime_stream_id(void *stream, int32_t *id)
{
    return EITHER(RUNTIME_CALL(rtGetStreamId, (void *, int32_t *), stream, id),
                  RUNTIME_CALL(aclrtStreamGetId, (void *, int32_t *), stream, id));
}

int32_t runtime_sync_address(void **address)
{
    uint32_t length;

    return RUNTIME_CALL(rtGetC2cCtrlAddr, (void **, uint32_t *), address, &length);
}

int32_t runtime_register(const struct runtime_binary *binary, void **handle)
{
    return RUNTIME_CALL(rtDevBinaryRegister, (const void *, void **), binary, handle);
}

int32_t runtime_name_stub(void *handle, const char *name)
{
    return RUNTIME_CALL(rtFunctionRegister,
                        (void *, const void *, const char *, const char *, uint32_t), handle, name,
                        name, name, 0);
}

int32_t runtime_launch_stub(const char *name, uint32_t blocks, const void *arguments, uint32_t size,
                            void *stream)
{
    return RUNTIME_CALL(rtKernelLaunch,
                        (const void *, uint32_t, const void *, uint32_t, void *, void *), name,
                        blocks, arguments, size, NULL, stream);
}

int32_t runtime_switch(uint32_t driver_id, uint64_t switches, bool on)
{
    struct profapi_command command = {.switches = switches,
                                      .device_count = 1,
                                      .devices = {driver_id},
                                      .model = PROFAPI_NO_MODEL,
                                      .action = on ? PROFAPI_START : PROFAPI_STOP};

    if (RUNTIME_CALL(profSetProfCommand, (void *, uint32_t), &command, sizeof(command)) == 0)
        return 0;
    return RUNTIME_CALL(rtProfSetProSwitch, (void *, uint32_t), &command, sizeof(command));
}

bool runtime_check(int32_t status, const char *what, struct error *error)
{
    return status == 0 ||
           error_set(error, ERROR_DEVICE, "Cannot %s: the runtime gave error %d.", what, status);
}
