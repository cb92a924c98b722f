/* The AscendCL calls that pass through this library. Enums are int32_t and handles void *. */
#include "client/mspti/memory.h"

/* clang-format off */
#define PLAIN(function, ID, ...) CALLS_INTERPOSE(function, RUNTIME, ID, NULL, , , __VA_ARGS__)
#define LAUNCH(function, ...) \
    CALLS_INTERPOSE(function, RUNTIME, LAUNCH, kernel, , , (void *, kernel), (uint32_t, blocks), \
                    __VA_ARGS__)
#define TIMED(function, ID, KIND, after, ...) \
    CALLS_INTERPOSE(function, RUNTIME, ID, NULL, int64_t start = memory_start(KIND_BIT(KIND)), \
                    after, __VA_ARGS__)
#define ALLOCATE(function, ID, ...) \
    TIMED(function, ID, MEMORY, memory_allocated(&call, start, address, size), \
          (void **, address), (size_t, size), __VA_ARGS__)
#define RELEASE(function, ID) \
    CALLS_INTERPOSE(function, RUNTIME, ID, NULL, \
                    struct allocation taken = memory_take_allocation(address); \
                    int64_t start = memory_start(KIND_BIT(MEMORY)), \
                    memory_released(&call, start, address, taken), (void *, address))
#define COPY(function, ID, transfer, ...) \
    TIMED(function, ID, MEMCPY, memory_copied(&call, start, kind, transfer), __VA_ARGS__)
#define FILL(function, ID, transfer, ...) \
    TIMED(function, ID, MEMSET, memory_filled(&call, start, value, transfer), __VA_ARGS__)
#define AT_ONCE(bytes) ((struct transfer){bytes, false, NULL})
#define ON_STREAM(bytes) ((struct transfer){bytes, true, stream})

PLAIN(aclrtSetDevice, DEVICE_SET, (int32_t, device))
PLAIN(aclrtResetDevice, DEVICE_RESET, (int32_t, device))
PLAIN(aclrtCreateContext, CONTEXT_CREATED, (void **, context), (int32_t, device))
PLAIN(aclrtDestroyContext, CONTEXT_DESTROY, (void *, context))
PLAIN(aclrtCreateStream, STREAM_CREATED, (void **, stream))
PLAIN(aclrtDestroyStream, STREAM_DESTROY, (void *, stream))
PLAIN(aclrtSynchronizeStream, STREAM_SYNCHRONIZED, (void *, stream))

LAUNCH(aclrtLaunchKernel, (const void *, data), (size_t, size), (void *, stream))
LAUNCH(aclrtLaunchKernelV2, (const void *, data), (size_t, size), (void *, config),
       (void *, stream))
LAUNCH(aclrtLaunchKernelWithConfig, (void *, stream), (void *, config), (void *, data),
       (void *, reserved))
LAUNCH(aclrtLaunchKernelWithHostArgs, (void *, stream), (void *, config), (void *, data),
       (size_t, size), (void *, placeholders), (size_t, placeholder_count))

ALLOCATE(aclrtMalloc, MALLOC, (int32_t, policy))
ALLOCATE(aclrtMallocCached, MALLOC, (int32_t, policy))
ALLOCATE(aclrtMallocWithCfg, MALLOC, (int32_t, policy), (void *, config))
ALLOCATE(aclrtMallocForTaskScheduler, MALLOC, (int32_t, policy), (void *, config))
ALLOCATE(aclrtReserveMemAddress, RESERVE_MEM_ADDRESS, (size_t, alignment), (void *, wish),
         (uint64_t, flags))
RELEASE(aclrtFree, FREE)
RELEASE(aclrtReleaseMemAddress, RELEASE_MEM_ADDRESS)

COPY(aclrtMemcpy, MEMCPY, AT_ONCE(size),
     (void *, to), (size_t, room), (const void *, from), (size_t, size), (int32_t, kind))
COPY(aclrtMemcpyAsync, MEMCPY_ASYNC, ON_STREAM(size),
     (void *, to), (size_t, room), (const void *, from), (size_t, size), (int32_t, kind),
     (void *, stream))
COPY(aclrtMemcpy2d, MEM_CPY2D, AT_ONCE(width * height),
     (void *, to), (size_t, to_pitch), (const void *, from), (size_t, from_pitch), (size_t, width),
     (size_t, height), (int32_t, kind))
COPY(aclrtMemcpy2dAsync, MEM_CPY2D_ASYNC, ON_STREAM(width * height),
     (void *, to), (size_t, to_pitch), (const void *, from), (size_t, from_pitch), (size_t, width),
     (size_t, height), (int32_t, kind), (void *, stream))
FILL(aclrtMemset, MEM_SET, AT_ONCE(size),
     (void *, to), (size_t, room), (int32_t, value), (size_t, size))
FILL(aclrtMemsetAsync, MEM_SET_ASYNC, ON_STREAM(size),
     (void *, to), (size_t, room), (int32_t, value), (size_t, size), (void *, stream))

PLAIN(aclrtMallocHost, MALLOC_HOST, (void **, address), (size_t, size))
PLAIN(aclrtFreeHost, FREE_HOST, (void *, address))
PLAIN(aclrtMemFlush, FLUSH_CACHE, (void *, address), (size_t, size))
PLAIN(aclrtMemInvalidate, INVALID_CACHE, (void *, address), (size_t, size))
PLAIN(aclrtGetMemInfo, MEM_GET_INFO, (int32_t, which), (size_t *, unused), (size_t *, total))
PLAIN(aclrtMallocPhysical, MALLOC_PHYSICAL, (void **, handle), (size_t, size),
      (const void *, properties), (uint64_t, flags))
PLAIN(aclrtFreePhysical, FREE_PHYSICAL, (void *, handle))
PLAIN(aclrtMemExportToShareableHandle, MEM_EXPORT_TO_SHAREABLE_HANDLE, (void *, handle),
      (int32_t, type), (uint64_t, flags), (uint64_t *, shareable))
PLAIN(aclrtMemImportFromShareableHandle, MEM_IMPORT_FROM_SHAREABLE_HANDLE, (uint64_t, shareable),
      (int32_t, device), (void **, handle))
PLAIN(aclrtMemSetPidToShareableHandle, MEM_SET_PID_TO_SHAREABLE_HANDLE, (uint64_t, shareable),
      (int32_t *, pids), (size_t, count))
/* clang-format on */
