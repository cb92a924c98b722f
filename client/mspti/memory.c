#include "client/mspti/memory.h"

#include "client/mspti/buffers.h"
#include "client/mspti/epoch.h"
#include "client/mspti/host.h"
#include "client/mspti/keyed.h"
#include "client/mspti/reports.h"

#include <pthread.h>
#include <stdlib.h>

struct allocation {
    struct keyed_item item;
    size_t size;
};

/* What all three records say about a call. */
struct setting {
    uint64_t start;
    uint64_t end;
    uint32_t device;
    uint32_t stream;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct keyed allocations;
static struct allocation *spare; /* saves a malloc where releases and allocations take turns */

static struct setting setting_of(int64_t start, void *stream)
{
    uint64_t duration = (uint64_t)(epoch_raw_now() - start);
    uint64_t since_epoch = epoch_from_raw(start);
    int32_t device;
    int32_t stream_id;
    CALLS_FIND(aclrtGetDevice, int32_t *);

    reports_ignore_calls(true);
    if (!aclrtGetDevice || aclrtGetDevice(&device) != 0)
        device = (int32_t)MSPTI_INVALID_DEVICE_ID;
    stream_id = (int32_t)MSPTI_INVALID_STREAM_ID;
    if (stream) {
        CALLS_FIND(aclrtStreamGetId, void *, int32_t *);

        if (aclrtStreamGetId && aclrtStreamGetId(stream, &stream_id) != 0)
            stream_id = (int32_t)MSPTI_INVALID_STREAM_ID;
    }
    reports_ignore_calls(false);
    return (struct setting){since_epoch, since_epoch + duration, (uint32_t)device,
                            (uint32_t)stream_id};
}

/* An address may be there already, if its device was reset. */
static void keep_size(const void *address, size_t size)
{
    pthread_mutex_lock(&lock);
    struct allocation *allocation = keyed_take(&allocations, (uintptr_t)address);
    if (!allocation) {
        allocation = spare;
        spare = NULL;
    }
    if (allocation || (allocation = malloc(sizeof(*allocation)))) {
        *allocation = (struct allocation){{.key = (uintptr_t)address}, size};
        if (!keyed_add(&allocations, &allocation->item))
            free(allocation);
    }
    pthread_mutex_unlock(&lock);
}

size_t memory_take_size(const void *address)
{
    pthread_mutex_lock(&lock);
    struct allocation *allocation = keyed_take(&allocations, (uintptr_t)address);
    size_t size = allocation ? allocation->size : 0;
    if (allocation) {
        free(spare);
        spare = allocation;
    }
    pthread_mutex_unlock(&lock);
    return size;
}

static void report_memory(const struct call *call, int64_t start,
                          msptiActivityMemoryOperationType operation, const void *address,
                          size_t size)
{
    struct setting setting = setting_of(start, NULL);
    msptiActivityMemory record = {
        .kind = MSPTI_ACTIVITY_KIND_MEMORY,
        .memoryOperationType = operation,
        .memoryKind = MSPTI_ACTIVITY_MEMORY_DEVICE,
        .correlationId = call->correlation,
        .start = setting.start,
        .end = setting.end,
        .address = (uintptr_t)address,
        .bytes = size,
        .processId = host_process_id(),
        .deviceId = setting.device,
        .streamId = setting.stream,
    };

    buffers_put(&record, sizeof(record));
}

void memory_allocated(const struct call *call, int64_t start, void *const *address, size_t size)
{
    if (!start || call->result != 0 || !address)
        return;
    report_memory(call, start, MSPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION, *address, size);
    keep_size(*address, size);
}

void memory_released(const struct call *call, int64_t start, const void *address, size_t size)
{
    if (call->result != 0 && size > 0)
        keep_size(address, size);
    else if (call->result == 0 && start)
        report_memory(call, start, MSPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE, address, size);
}

/* A fill's record is a copy's, with the value in place of the direction. */
static void report_transfer(const struct call *call, int64_t start, msptiActivityKind kind,
                            uint32_t detail, struct transfer transfer)
{
    if (!start || call->result != 0)
        return;
    struct setting setting = setting_of(start, transfer.stream);
    msptiActivityMemset record = {
        .kind = kind,
        .value = detail,
        .bytes = transfer.bytes,
        .start = setting.start,
        .end = setting.end,
        .deviceId = setting.device,
        .streamId = setting.stream,
        .correlationId = call->correlation,
        .isAsync = transfer.is_async,
    };

    buffers_put(&record, sizeof(record));
}

void memory_copied(const struct call *call, int64_t start, int32_t kind, struct transfer transfer)
{
    /* By aclrtMemcpyKind, whose last here goes to the device through a buffer. */
    static const msptiActivityMemcpyKind directions[] = {
        MSPTI_ACTIVITY_MEMCPY_KIND_HTOH,    MSPTI_ACTIVITY_MEMCPY_KIND_HTOD,
        MSPTI_ACTIVITY_MEMCPY_KIND_DTOH,    MSPTI_ACTIVITY_MEMCPY_KIND_DTOD,
        MSPTI_ACTIVITY_MEMCPY_KIND_DEFAULT, MSPTI_ACTIVITY_MEMCPY_KIND_HTOD,
    };

    report_transfer(call, start, MSPTI_ACTIVITY_KIND_MEMCPY,
                    (uint32_t)kind < COUNT_OF(directions) ? directions[kind]
                                                          : MSPTI_ACTIVITY_MEMCPY_KIND_UNKNOWN,
                    transfer);
}

void memory_filled(const struct call *call, int64_t start, int32_t value, struct transfer transfer)
{
    report_transfer(call, start, MSPTI_ACTIVITY_KIND_MEMSET, (uint32_t)value, transfer);
}

void memory_give_up(void)
{
    pthread_mutex_lock(&lock);
    keyed_clear(&allocations);
    pthread_mutex_unlock(&lock);
}

void memory_forget(void)
{
    pthread_mutex_init(&lock, NULL);
    allocations = (struct keyed){0};
    spare = NULL;
}
