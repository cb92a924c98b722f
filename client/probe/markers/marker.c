#include "client/probe/markers/marker.h"

#include "client/probe/link.h"
#include "client/probe/markers/trace_point.h"
#include "client/probe/recorder.h"
#include "client/probe/rings.h"
#include "common/ascend/device_records.h"
#include "common/clock.h"

#include <stdatomic.h>
#include <string.h>

uint32_t marker_generation(void)
{
    uint32_t generation = rings_generation();

    if (!generation && recorder_ready())
        generation = rings_generation();
    return generation && link_terms.markers.on ? generation : 0;
}

uint64_t marker_new_id(void)
{
    static _Atomic uint64_t last;

    return atomic_fetch_add_explicit(&last, 1, memory_order_relaxed) + 1;
}

bool marker_place(enum marker_edge edge, uint64_t id, const struct marker *marker)
{
    const char *message = marker->message ? marker->message : "";
    size_t length = strnlen(message, RECORD_MAX_TEXT + 1);

    /* Before the clock is read, so that a thread's first range does not include making its ring. */
    recorder_ready();
    struct marker_record record = {
        .id = id,
        .time = clock_raw_ns(),
        .domain = marker->domain,
        .thread = recorder_thread_id(),
        .category = marker->category,
        .payload_type = marker->payload_type,
        .edge = edge,
        .event = marker->event,
        .is_stamp = marker->is_stamp,
        .is_cut = length > RECORD_MAX_TEXT,
    };

    if (marker->stream)
        record.stream_error = trace_point_queue(
            id, edge == MARKER_INSTANT ? DEVICE_POINT_MARK : DEVICE_POINT_RANGE, marker->stream);
    record.on_stream = marker->stream && record.stream_error == 0;
    length -= record.is_cut;
    void *room = recorder_reserve(RECORD_MARKER, sizeof(record) + length);
    if (room) {
        memcpy(mempcpy(room, &record, sizeof(record)), message, length);
        recorder_commit(sizeof(record) + length);
    }
    return record.stream_error == 0;
}
