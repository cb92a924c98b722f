#include "client/mspti/memory.h"

#include "client/mspti/brief_lock.h"
#include "client/mspti/buffers.h"
#include "client/mspti/epoch.h"
#include "client/mspti/host.h"
#include "client/mspti/reports.h"
#include "client/probe/keyed.h"

#include <stdlib.h>

struct entry {
    struct keyed_item item;
    struct allocation allocation;
};

struct span {
    uint64_t start;
    uint64_t end;
};

static struct brief_lock lock;
static struct keyed allocations;
static struct entry *spare; /* saves a malloc where releases and allocations take turns */

static inline struct span span_since(int64_t start)
{
    uint64_t duration = (uint64_t)(epoch_raw_now() - start);
    uint64_t since_epoch = epoch_from_raw(start);

    return (struct span){since_epoch, since_epoch + duration};
}

static inline uint32_t present_device(void)
{
    int32_t device;
    CALLS_FIND(aclrtGetDevice, int32_t *);

    reports_ignore_calls(true);
    bool is_known = aclrtGetDevice && aclrtGetDevice(&device) == 0;
    reports_ignore_calls(false);
    return is_known ? (uint32_t)device : MSPTI_INVALID_DEVICE_ID;
}

static uint32_t id_of_stream(void *stream)
{
    int32_t id;
    CALLS_FIND(aclrtStreamGetId, void *, int32_t *);

    reports_ignore_calls(true);
    bool is_known = aclrtStreamGetId && aclrtStreamGetId(stream, &id) == 0;
    reports_ignore_calls(false);
    return is_known ? (uint32_t)id : MSPTI_INVALID_STREAM_ID;
}

/* An address may be there already, if its device was reset. */
static inline void keep(const void *address, struct allocation allocation)
{
    brief_lock_take(&lock);
    struct entry *entry = keyed_take(&allocations, (uintptr_t)address);
    if (!entry) {
        entry = spare;
        spare = NULL;
    }
    if (entry || (entry = malloc(sizeof(*entry)))) {
        *entry = (struct entry){{.key = (uintptr_t)address}, allocation};
        if (!keyed_add(&allocations, &entry->item))
            free(entry);
    }
    brief_lock_release(&lock);
}

struct allocation memory_take_allocation(const void *address)
{
    struct allocation allocation = {0};
    struct entry *surplus = NULL;

    brief_lock_take(&lock);
    struct entry *entry = keyed_take(&allocations, (uintptr_t)address);
    if (entry) {
        allocation = entry->allocation;
        surplus = spare;
        spare = entry;
    }
    brief_lock_release(&lock);
    if (surplus)
        free(surplus);
    return allocation;
}

static inline void report_memory(const struct call *call, struct span span,
                                 msptiActivityMemoryOperationType operation, const void *address,
                                 struct allocation allocation)
{
    msptiActivityMemory record = {
        .kind = MSPTI_ACTIVITY_KIND_MEMORY,
        .memoryOperationType = operation,
        .memoryKind = MSPTI_ACTIVITY_MEMORY_DEVICE,
        .correlationId = call->correlation,
        .start = span.start,
        .end = span.end,
        .address = (uintptr_t)address,
        .bytes = allocation.size,
        .processId = host_process_id(),
        .deviceId = allocation.device,
        .streamId = MSPTI_INVALID_STREAM_ID,
    };

    buffers_put(&record, sizeof(record));
}

void memory_allocated(const struct call *call, int64_t start, void *const *address, size_t size)
{
    if (!start || call->result != 0 || !address)
        return;
    struct span span = span_since(start);
    struct allocation allocation = {size, present_device()};

    keep(*address, allocation);
    report_memory(call, span, MSPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION, *address,
                  allocation);
}

void memory_released(const struct call *call, int64_t start, const void *address,
                     struct allocation allocation)
{
    if (call->result != 0 && allocation.size > 0)
        keep(address, allocation);
    if (call->result != 0 || !start)
        return;
    struct span span = span_since(start);

    if (allocation.size == 0)
        allocation.device = present_device();
    report_memory(call, span, MSPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE, address, allocation);
}

/* A fill's record is a copy's, with the value in place of the direction. */
static void report_transfer(const struct call *call, int64_t start, msptiActivityKind kind,
                            uint32_t detail, struct transfer transfer)
{
    if (!start || call->result != 0)
        return;
    struct span span = span_since(start);
    msptiActivityMemset record = {
        .kind = kind,
        .value = detail,
        .bytes = transfer.bytes,
        .start = span.start,
        .end = span.end,
        .deviceId = present_device(),
        .streamId = transfer.stream ? id_of_stream(transfer.stream) : MSPTI_INVALID_STREAM_ID,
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
    brief_lock_take(&lock);
    struct keyed all = allocations;
    allocations = (struct keyed){0};
    brief_lock_release(&lock);
    keyed_clear(&all);
}

void memory_forget(void)
{
    brief_lock_release(&lock);
    allocations = (struct keyed){0};
    spare = NULL;
}
