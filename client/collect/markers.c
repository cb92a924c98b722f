#include "client/collect/markers.h"

#include "client/collect/recording.h"
#include "common/ascend/mark_layout.h"
#include "common/ascend/profapi_abi.h"
#include "common/clock.h"
#include "common/marker_record.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#define NO_END " (no end)"

enum {
    SEGMENT_BYTES = MARK_MESSAGE_SIZE - 1,
    ESCAPE_SIZE = sizeof("\\xNN"),
};

struct marker {
    struct marker_record record;
    const char *message;
    size_t length;
};

/* The vendor's parser gives up on a whole file at a byte that is not UTF-8, so such are spelt. */
static void spell(struct byte_list *text, const char *message, size_t length)
{
    text->count = 0;
    for (size_t at = 0; at < length;) {
        size_t valid = at;
        char escape[ESCAPE_SIZE];

        for (size_t step; valid < length && message[valid] &&
                          (step = text_utf8_length(message + valid, length - valid));)
            valid += step;
        bytes_add(text, message + at, valid - at);
        if (valid < length) {
            snprintf(escape, sizeof(escape), "\\x%02x", (unsigned char)message[valid++]);
            bytes_append(text, escape);
        }
        at = valid;
    }
}

/* It also decodes each segment alone, so none may end inside a character. */
static size_t segment_length(const char *text, size_t left)
{
    size_t length = MIN_OF(left, SEGMENT_BYTES);

    while (length < left && ((unsigned char)text[length] & 0xc0) == 0x80)
        length--;
    return length;
}

static struct mark_record describe(const struct marker_record *marker,
                                   const struct marker_record *end, uint32_t pid, bool as_stamp)
{
    struct mark_record record = {
        .head = {{HOST_MAGIC, HOST_LEVEL_TX, 0, marker->thread},
                 sizeof(record) - sizeof(record.head),
                 (uint64_t)marker->time},
        .info = as_stamp ? MARK_INFO_STAMP : MARK_INFO_MSTX,
        .process = pid,
        .thread = marker->thread,
        .event = marker->event,
        .start = (uint64_t)marker->time,
        .end = (uint64_t)end->time,
    };

    if (marker->on_stream)
        record.queued = end->on_stream ? MARK_QUEUED_WHOLE : MARK_QUEUED_START;
    if (as_stamp) {
        record.stamp_magic = HOST_MAGIC;
        record.stamp_tag = MARK_STAMP_TAG;
        record.category = marker->category;
        record.payload_type = (uint32_t)marker->payload_type;
    } else {
        record.id = marker->id;
        record.domain = marker->domain;
    }
    return record;
}

/* A stamp has no segments, so one that has outgrown its record is written as an mstx marker. */
static void write_marker(struct recording *recording, const struct marker *marker,
                         const struct marker_record *end, const char *suffix)
{
    struct markers *markers = &recording->markers;
    struct byte_list *text = &markers->text;

    if (!markers->stream) {
        uint32_t row = recording_stream(recording, "host/data/aging." MARK_STREAM);

        markers->stream = recording->streams.items[row];
    }
    spell(text, marker->message, marker->length);
    bytes_append(text, suffix);

    struct mark_record record = describe(&marker->record, end, recording->pid,
                                         marker->record.is_stamp && text->count <= SEGMENT_BYTES);
    size_t at = 0;
    do {
        size_t length = segment_length(text->items + at, text->count - at);
        uint8_t *room = slices_extend(markers->stream, sizeof(record));

        memcpy(room, &record, sizeof(record));
        memcpy(room + offsetof(struct mark_record, message), text->items + at, length);
        record.segment++;
        at += length;
    } while (at < text->count);
}

static int compare_ids(const void *a, const void *b)
{
    uint64_t first = ((const struct marker *)a)->record.id;
    uint64_t second = ((const struct marker *)b)->record.id;

    return (first > second) - (first < second);
}

static void keep_waiting(struct markers *markers, const struct marker *marker)
{
    struct marker *kept = xmalloc(sizeof(*kept) + marker->length);

    *kept = *marker;
    kept->message = memcpy(kept + 1, marker->message, marker->length);
    xcheck(tsearch(kept, &markers->waiting, compare_ids));
}

static struct marker *take_waiting(struct markers *markers, const struct marker *key)
{
    struct marker **node = tfind(key, &markers->waiting, compare_ids);
    struct marker *found = node ? *node : NULL;

    if (found)
        tdelete(key, &markers->waiting, compare_ids);
    return found;
}

/* Either end may come first, since each thread has a ring of its own. */
static void pair(struct recording *recording, const struct marker *marker)
{
    struct markers *markers = &recording->markers;
    struct marker *other = take_waiting(markers, marker);

    if (!other) {
        keep_waiting(markers, marker);
        return;
    }

    const struct marker *start = marker->record.edge == MARKER_START ? marker : other;
    const struct marker *end = start == marker ? other : marker;
    if (start->record.edge == MARKER_START && end->record.edge == MARKER_END &&
        start->record.time <= end->record.time) {
        write_marker(recording, start, &end->record, "");
    } else {
        markers->unmatched_ends++;
        keep_waiting(markers, start);
    }
    free(other);
}

bool markers_take(struct recording *recording, const uint8_t *payload, size_t size)
{
    struct markers *markers = &recording->markers;
    struct marker marker;

    if (size < sizeof(marker.record))
        return false;
    memcpy(&marker.record, payload, sizeof(marker.record));
    marker.message = (const char *)payload + sizeof(marker.record);
    marker.length = size - sizeof(marker.record);
    if (marker.record.edge > MARKER_END || marker.record.event >= MARK_EVENT_COUNT)
        return false;

    markers->cut += marker.record.is_cut != 0;
    if (marker.record.stream_error) {
        markers->off_stream++;
        markers->stream_error = marker.record.stream_error;
    }
    if (marker.record.edge != MARKER_END)
        map_put(&markers->domains, marker.record.domain, 0);
    if (marker.record.edge == MARKER_INSTANT)
        write_marker(recording, &marker, &marker.record, "");
    else
        pair(recording, &marker);
    recording->tallies[RECORD_MARKER].received++;
    return true;
}

/* Returns how many there were. */
static uint64_t write_open_ranges(struct recording *recording)
{
    struct markers *markers = &recording->markers;
    const struct marker_record now = {.time = clock_raw_ns()};
    uint64_t count = 0;

    while (markers->waiting) {
        struct marker *marker = take_waiting(markers, *(struct marker **)markers->waiting);
        bool is_start = marker->record.edge == MARKER_START;

        if (is_start && !recording->failure.code)
            write_marker(recording, marker, &now, NO_END);
        count += is_start;
        markers->unmatched_ends += !is_start;
        free(marker);
    }
    return count;
}

static void note_silent_domains(struct recording *recording)
{
    const Profd__Settings *settings = recording->job->settings;
    const char *list = settings->exclude_domains ? "" : settings->marker_domains;
    size_t length;

    if (!*list && recording->tallies[RECORD_MARKER].received == 0)
        remarks_add_note(&recording->remarks,
                         "msproftx gave nothing: the process placed no marker%s.",
                         settings->exclude_domains ? " outside the excluded domains" : "");
    for (const char *name; (name = marker_next_domain(&list, &length));) {
        char *spelt = xcheck(marker_spell_domain(name, length));

        if (map_get(&recording->markers.domains, profapi_hash(spelt, strlen(spelt))) == NO_ROW)
            remarks_add_note(&recording->remarks,
                             "The process placed no marker in the domain %s. Check the spelling in "
                             "--mstx-domain-include.",
                             spelt);
        free(spelt);
    }
}

void markers_settle(struct recording *recording)
{
    struct markers *markers = &recording->markers;
    uint64_t open = write_open_ranges(recording);

    if (open)
        remarks_add_note(&recording->remarks,
                         "Ranges with no end: %" PRIu64
                         ". They are shown up to the end of collection, "
                         "with \"" NO_END "\" after their message.",
                         open);
    if (markers->unmatched_ends)
        remarks_add_note(&recording->remarks,
                         "Range ends with no start in this capture: %" PRIu64
                         ". Such a range began before "
                         "collection or a fork, had ended already, or never existed.",
                         markers->unmatched_ends);
    if (markers->cut)
        remarks_add_note(&recording->remarks, "Messages cut to the limit of 64 KiB: %" PRIu64 ".",
                         markers->cut);
    if (markers->off_stream)
        remarks_add_note(
            &recording->remarks,
            "Markers with no device time because the runtime refused their stream (code %d): "
            "%" PRIu64 ". Pass a live stream of the calling thread's device.",
            markers->stream_error, markers->off_stream);
    if (recording->job->settings->markers)
        note_silent_domains(recording);
    map_free(&markers->domains);
    array_free(&markers->text);
}
