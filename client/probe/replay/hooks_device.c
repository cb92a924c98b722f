/* The calls that open devices, change their memory, or wait for them. */
#include "client/probe/replay/hook.h"
#include "client/probe/replay/memory.h"
#include "client/probe/replay/range.h"

/* Kinds of rtMalloc that are the host's memory. */
enum {
    MEMORY_KIND_MASK = 0xff,
    MEMORY_HOST = 0x81,
    MEMORY_HOST_SHARED = 0x90,
};

static void lease(struct device *device)
{
    if (!device || device->finished)
        return;
    pthread_mutex_lock(&device->lock);
    device_prepare(device);
    pthread_mutex_unlock(&device->lock);
}

static void lease_device(void)
{
    lease(device_current());
}

/* Other ways to make a communicator wait for ranks that have opened their devices. This does not.
 */
static void lease_ranks(uint32_t count, const int32_t *devices)
{
    for (uint32_t i = 0; i < count; i++)
        lease(device_at(runtime_driver_id(devices[i])));
}

static void note_memory(void *address, size_t size)
{
    const struct device *device = device_current();

    if (device && address && size > 0)
        memory_add(device, address, size);
}

static bool is_on_device(uint32_t kind)
{
    return (kind & MEMORY_KIND_MASK) != MEMORY_HOST &&
           (kind & MEMORY_KIND_MASK) != MEMORY_HOST_SHARED;
}

/* Putting memory back would undo what another thread writes meanwhile, so that thread waits. */
static struct device *share_memory(void)
{
    struct device *device = device_current();

    if (device)
        pthread_rwlock_rdlock(&device->memory_lock);
    return device;
}

static void stop_sharing(struct device *device)
{
    if (device)
        pthread_rwlock_unlock(&device->memory_lock);
}

// NOLINTBEGIN(bugprone-macro-parentheses): parameter and argument lists bring their own

/* A call that needs the kernels before it to have run, which a captured range has not yet. */
#define HOOK_WAIT(name, parameters, arguments)                                                     \
    HOOK(name, parameters, arguments, int32_t earlier = range_settle();                            \
         status = pass_on arguments; status = status ? status : earlier)

/* `captured` says whether the call can be replayed as a part of a range. */
#define HOOK_WRITE(name, parameters, arguments, captured, before)                                  \
    HOOK(name, parameters, arguments, if (!(captured)) range_close();                              \
         struct device *shared = share_memory(); before; status = pass_on arguments;               \
         stop_sharing(shared))

#define HOOK_RESET(name, parameters, arguments)                                                    \
    HOOK(name, parameters, arguments, range_close(); struct device *reset = device_current();      \
         if ((status = pass_on arguments) == 0 && reset) memory_forget(reset))
// NOLINTEND(bugprone-macro-parentheses)

#define COPY_PARAMETERS void *to, size_t room, const void *from, size_t size, int kind
#define SET_PARAMETERS void *to, size_t room, uint32_t value, size_t size

/* clang-format off */
HOOK_AFTER(rtSetDevice, (int32_t id), (id), lease_device())
HOOK_AFTER(rtSetDeviceEx, (int32_t id), (id), lease_device())
HOOK_AFTER(rtSetDeviceV2, (int32_t id, int mode), (id, mode), lease_device())
HOOK_AFTER(rtCtxCreate, (void **made, uint32_t flags, int32_t id), (made, flags, id), lease_device())
HOOK_AFTER(rtCtxCreateEx, (void **made, uint32_t flags, int32_t id), (made, flags, id),
           lease_device())
HOOK_AFTER(HcclCommInitAll, (uint32_t count, int32_t *devices, void **made), (count, devices, made),
           lease_ranks(count, devices))
BOTH_LAYERS(HOOK_AFTER, aclrtSetDevice, (int32_t id), (id), lease_device())
BOTH_LAYERS(HOOK_AFTER, aclrtCreateContext, (void **made, int32_t id), (made, id), lease_device())
HOOK_RESET(rtDeviceReset, (int32_t id), (id))
HOOK_RESET(rtDeviceResetEx, (int32_t id), (id))
BOTH_LAYERS(HOOK_RESET, aclrtResetDevice, (int32_t id), (id))
BOTH_LAYERS(HOOK_RESET, aclrtResetDeviceForce, (int32_t id), (id))
BOTH_LAYERS(HOOK_RESET, aclrtDestroyContext, (void *context), (context))

HOOK_AFTER(rtMalloc, (void **made, uint64_t size, uint32_t kind, uint16_t module),
           (made, size, kind, module), note_memory(*made, is_on_device(kind) ? size : 0))
BOTH_LAYERS(HOOK_AFTER, aclrtMalloc, (void **made, size_t size, int policy), (made, size, policy),
            note_memory(*made, size))
BOTH_LAYERS(HOOK_AFTER, aclrtMallocAlign32, (void **made, size_t size, int policy),
            (made, size, policy), note_memory(*made, size))
BOTH_LAYERS(HOOK_AFTER, aclrtMallocCached, (void **made, size_t size, int policy),
            (made, size, policy), note_memory(*made, size))
BOTH_LAYERS(HOOK_AFTER, aclrtMallocWithCfg, (void **made, size_t size, int policy, void *config),
            (made, size, policy, config), note_memory(*made, size))
HOOK_AFTER(rtMapMem, (void *at, size_t size, size_t offset, void *physical, uint64_t flags),
           (at, size, offset, physical, flags), note_memory(at, size))
BOTH_LAYERS(HOOK_AFTER, aclrtMapMem,
            (void *at, size_t size, size_t offset, void *physical, uint64_t flags),
            (at, size, offset, physical, flags), note_memory(at, size))

HOOK_WRITE(rtFree, (void *at), (at), false, memory_remove(at))
HOOK_WRITE(rtUnmapMem, (void *at), (at), false, memory_remove(at))
BOTH_LAYERS(HOOK_WRITE, aclrtFree, (void *at), (at), false, memory_remove(at))
BOTH_LAYERS(HOOK_WRITE, aclrtFreeWithDevSync, (void *at), (at), false, memory_remove(at))
BOTH_LAYERS(HOOK_WRITE, aclrtUnmapMem, (void *at), (at), false, memory_remove(at))
HOOK_WRITE(rtMemcpy, (COPY_PARAMETERS), (to, room, from, size, kind), false, )
BOTH_LAYERS(HOOK_WRITE, aclrtMemcpy, (COPY_PARAMETERS), (to, room, from, size, kind), false, )
HOOK_WRITE(rtMemcpyAsync, (COPY_PARAMETERS, void *stream), (to, room, from, size, kind, stream),
           kind == RUNTIME_DEVICE_TO_DEVICE, )
BOTH_LAYERS(HOOK_WRITE, aclrtMemcpyAsync, (COPY_PARAMETERS, void *stream),
            (to, room, from, size, kind, stream), kind == RUNTIME_DEVICE_TO_DEVICE, )
HOOK_WRITE(rtMemset, (SET_PARAMETERS), (to, room, value, size), false, )
BOTH_LAYERS(HOOK_WRITE, aclrtMemset, (SET_PARAMETERS), (to, room, value, size), false, )
HOOK_WRITE(rtMemsetAsync, (SET_PARAMETERS, void *stream), (to, room, value, size, stream), true, )
BOTH_LAYERS(HOOK_WRITE, aclrtMemsetAsync, (SET_PARAMETERS, void *stream),
            (to, room, value, size, stream), true, )

HOOK_WAIT(rtStreamSynchronize, (void *stream), (stream))
HOOK_WAIT(rtDeviceSynchronize, (void), ())
HOOK_WAIT(rtStreamDestroy, (void *stream), (stream))
BOTH_LAYERS(HOOK_WAIT, aclrtSynchronizeStream, (void *stream), (stream))
BOTH_LAYERS(HOOK_WAIT, aclrtSynchronizeStreamWithTimeout, (void *stream, int32_t limit),
            (stream, limit))
BOTH_LAYERS(HOOK_WAIT, aclrtSynchronizeDevice, (void), ())
BOTH_LAYERS(HOOK_WAIT, aclrtSynchronizeDeviceWithTimeout, (int32_t limit), (limit))
BOTH_LAYERS(HOOK_WAIT, aclrtDestroyStream, (void *stream), (stream))
BOTH_LAYERS(HOOK_WAIT, aclrtRecordEvent, (void *event, void *stream), (event, stream))
BOTH_LAYERS(HOOK_WAIT, aclrtStreamWaitEvent, (void *stream, void *event), (stream, event))
/* clang-format on */
