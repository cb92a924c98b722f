#include "client/mspti/points.h"

#include "client/mspti/buffers.h"
#include "client/mspti/epoch.h"
#include "client/mspti/host.h"
#include "client/mspti/reports.h"
#include "client/probe/keyed.h"
#include "client/probe/markers/trace_point.h"

#include <pthread.h>
#include <stdlib.h>

/* A point's index comes back from the device, whose channel may show other processes' too. */
enum {
    ID_BITS = 39,
    PROCESS_BITS = 22,
    MOST_CALLS_UNDER_WAY = 1 << 18,
};

#define LOW_BITS(value, count) ((value) & ((UINT64_C(1) << (count)) - 1))

struct hccl_call {
    struct keyed_item item;
    msptiActivityHccl record;
    uint64_t bytes;
    uint64_t start_ticks;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct keyed calls;
static uint64_t last_call;
static _Atomic int64_t markers_under_way;

msptiActivityFlag points_flag(enum point point, bool on_stream)
{
    static const msptiActivityFlag flags[][2] = {
        [POINT_MARK] = {MSPTI_ACTIVITY_FLAG_MARKER_INSTANTANEOUS,
                        MSPTI_ACTIVITY_FLAG_MARKER_INSTANTANEOUS_WITH_DEVICE},
        [POINT_RANGE_START] = {MSPTI_ACTIVITY_FLAG_MARKER_START,
                               MSPTI_ACTIVITY_FLAG_MARKER_START_WITH_DEVICE},
        [POINT_RANGE_END] = {MSPTI_ACTIVITY_FLAG_MARKER_END,
                             MSPTI_ACTIVITY_FLAG_MARKER_END_WITH_DEVICE},
    };

    return flags[point][on_stream];
}

static bool queue(enum point point, uint64_t id, void *stream)
{
    uint64_t owner = (uint64_t)point << PROCESS_BITS | LOW_BITS(host_process_id(), PROCESS_BITS);

    reports_ignore_calls(true);
    int32_t result =
        trace_point_queue(owner << ID_BITS | LOW_BITS(id, ID_BITS), DEVICE_POINT_MARK, stream);
    reports_ignore_calls(false);
    return result == 0;
}

bool points_mark(enum point point, uint64_t id, void *stream)
{
    bool queued = queue(point, id, stream);

    markers_under_way += queued;
    activity_drop(DROP_NO_STREAM, !queued);
    return queued;
}

static struct hccl_call *take_call(uint64_t id)
{
    pthread_mutex_lock(&lock);
    struct hccl_call *call = keyed_take(&calls, id);
    pthread_mutex_unlock(&lock);
    return call;
}

uint64_t points_begin_hccl(const char *name, const char *communicator, uint64_t bytes, void *stream)
{
    struct hccl_call *call = communicator ? malloc(sizeof(*call)) : NULL;

    pthread_mutex_lock(&lock);
    uint64_t id = ++last_call;
    if (call)
        *call = (struct hccl_call){
            .item.key = id,
            .record = {.kind = MSPTI_ACTIVITY_KIND_HCCL, .name = name, .commName = communicator},
            .bytes = bytes};
    bool kept = call && calls.count < MOST_CALLS_UNDER_WAY && keyed_add(&calls, &call->item);
    pthread_mutex_unlock(&lock);
    if (kept && queue(POINT_HCCL_START, id, stream))
        return id;
    free(kept ? take_call(id) : call);
    activity_drop(kept ? DROP_NO_STREAM : DROP_NO_MEMORY, 1);
    return 0;
}

void points_end_hccl(uint64_t id, bool succeeded, void *stream)
{
    if (!id || (succeeded && queue(POINT_HCCL_END, id, stream)))
        return;
    free(take_call(id));
    activity_drop(DROP_NO_STREAM, succeeded);
}

static void start_call(uint64_t id, uint64_t ticks)
{
    pthread_mutex_lock(&lock);
    struct hccl_call *call = keyed_find(&calls, id);
    if (call)
        call->start_ticks = ticks;
    pthread_mutex_unlock(&lock);
}

static void end_call(uint64_t id, const struct tap_device *device, const struct device_track *track)
{
    struct hccl_call *call = take_call(id);

    if (call && !call->start_ticks) {
        activity_drop(DROP_UNREPORTED, 1);
    } else if (call && activity_wants(KIND_BIT(HCCL))) {
        msptiActivityHccl *record = &call->record;
        int64_t start = epoch_raw_from_ticks(device, call->start_ticks);
        int64_t duration = MAX_OF(epoch_raw_from_ticks(device, track->ticks) - start, 0);

        record->start = epoch_from_raw(start);
        record->end = record->start + (uint64_t)duration;
        record->ds.deviceId = device->facts.index;
        record->ds.streamId = track->ids.stream;
        record->bandWidth = duration ? (double)call->bytes / (double)duration : 0;
        buffers_put_quietly(record, sizeof(*record));
    }
    free(call);
}

static void report_marker(enum point point, uint64_t id, const struct tap_device *device,
                          const struct device_track *track)
{
    msptiActivityMarker record = {
        .kind = MSPTI_ACTIVITY_KIND_MARKER,
        .flag = points_flag(point, true),
        .sourceKind = MSPTI_ACTIVITY_SOURCE_KIND_DEVICE,
        .timestamp = epoch_from_raw(epoch_raw_from_ticks(device, track->ticks)),
        .id = id,
        .objectId.ds = {device->facts.index, track->ids.stream},
        .name = "",
        .domain = "",
    };

    markers_under_way--;
    if (activity_wants(KIND_BIT(MARKER)))
        buffers_put_quietly(&record, sizeof(record));
}

void points_take(const struct tap_device *device, const struct device_track *track)
{
    uint64_t id = LOW_BITS(track->index, ID_BITS);
    uint64_t owner = track->index >> ID_BITS;
    uint64_t point = owner >> PROCESS_BITS;

    if (track->value != DEVICE_POINT_MARK || LOW_BITS(owner ^ host_process_id(), PROCESS_BITS))
        return;
    if (point == POINT_HCCL_START)
        start_call(id, track->ticks);
    else if (point == POINT_HCCL_END)
        end_call(id, device, track);
    else if (point <= POINT_RANGE_END)
        report_marker((enum point)point, id, device, track);
}

void points_give_up(void)
{
    int64_t markers = atomic_exchange(&markers_under_way, 0);

    if (markers > 0 && activity_wants(KIND_BIT(MARKER)))
        activity_drop(DROP_UNREPORTED, (size_t)markers);
    pthread_mutex_lock(&lock);
    if (activity_wants(KIND_BIT(HCCL)))
        activity_drop(DROP_UNREPORTED, calls.count);
    keyed_clear(&calls);
    pthread_mutex_unlock(&lock);
}

void points_forget(void)
{
    pthread_mutex_init(&lock, NULL);
    calls = (struct keyed){0};
    markers_under_way = 0;
}
