/* The application's annotations: mstx marks and ranges, on the host and on streams, and stamps. */
#include "client/base/sort.h"
#include "client/parse/system_decoders.h"
#include "common/ascend/device_records.h"
#include "common/ascend/mark_layout.h"
#include "common/json_read.h"

#include <stdlib.h>

enum {
    /* The first CANN release in which ranges have a trace point of their own. */
    RANGE_POINT_MAJOR = 9,
    RANGE_POINT_MINOR = 1,
};

/* A long mstx message takes several records. */
struct segment {
    struct mark mark;
    uint32_t number;
    uint32_t size;
    size_t offset;
};

struct segment_list ARRAY_OF(struct segment);

static const struct finding_kind lost_segment = {"lost_message_part", "markers",
                                                 "that lack a part of their message", true};
static const struct finding_kind open_range = {"open_range", "ranges on streams",
                                               "skipped for having only one end", true};
static const struct finding_kind unreached_mark = {
    "unreached_marker", "markers on streams",
    "with no device time, as when a process ends before its stream has", true};
static const struct finding_kind mark_after_window = {
    "marker_after_window", "markers on streams",
    "that the device had not come to when collection stopped", false};

DEFINE_SORT(sort_segments, struct segment,
            a->mark.id != b->mark.id         ? a->mark.id < b->mark.id
            : a->mark.start != b->mark.start ? a->mark.start < b->mark.start
                                             : a->number < b->number)
DEFINE_SORT(sort_marks, struct mark, a->start < b->start)
DEFINE_SORT(sort_points, struct trace_point, a->index < b->index)
DEFINE_SORT(sort_device_marks, struct device_mark,
            a->id != b->id ? a->id < b->id : a->start < b->start)

static struct mark decode_mark(struct capture *capture, const struct mark_record *record)
{
    struct mark mark = {
        .start = timebase_from_ticks(&capture->host.clock, record->start),
        .end = timebase_from_ticks(&capture->host.clock, MAX_OF(record->start, record->end)),
        .process = record->process,
        .thread = record->thread,
        .event = record->event,
        .is_stamp = record->info == MARK_INFO_STAMP,
        .id = record->id,
        .queued = record->queued,
        .domain = STRING_EMPTY,
        .category = record->category,
        .payload_type = record->payload_type,
        .message_type = record->message_type,
        .payload = record->payload,
    };

    if (!mark.is_stamp)
        mark.domain = dictionary_find(&capture->dictionary, record->domain);
    if (mark.domain == NO_ROW)
        mark.domain = pool_add_cstr(&capture->strings, "invalid");
    return mark;
}

static bool continues(const struct segment *segment)
{
    return segment->number && segment->mark.id == segment[-1].mark.id &&
           segment->mark.start == segment[-1].mark.start;
}

static void join_segments(struct system_data *system, struct capture *capture,
                          const struct segment_list *segments, const char *texts)
{
    const struct segment *next = segments->items, *end = next + segments->count;
    struct byte_list message = {0};
    uint64_t broken = 0;

    while (next < end) {
        const struct segment *first = next;
        struct mark mark = first->mark;

        for (message.count = 0; next == first || (next < end && continues(next)); next++)
            bytes_add(&message, texts + next->offset, next->size);
        broken += next[-1].number + 1 != (size_t)(next - first);
        mark.message = pool_add(&capture->strings, message.items, message.count);
        *array_push(&system->marks) = mark;
    }
    stream_report(&capture->host, MARK_STREAM, &lost_segment, broken);
    array_free(&message);
}

static void read_marks(struct system_data *system, struct capture *capture)
{
    struct record_reader reader =
        reader_open_host(&capture->host, MARK_STREAM, HOST_ADDITIONAL_SIZE);
    struct segment_list segments = {0};
    struct byte_list texts = {0};
    uint64_t unknown = 0;

    for (const struct mark_record *record; (record = reader_next(&reader));) {
        uint32_t size = (uint32_t)strnlen(record->message, MARK_MESSAGE_SIZE);
        struct mark mark = decode_mark(capture, record);

        if (record->info > MARK_INFO_MSTX || record->event >= MARK_EVENT_COUNT) {
            unknown++;
        } else if (mark.is_stamp) {
            mark.message = pool_add(&capture->strings, record->message, size);
            *array_push(&system->marks) = mark;
        } else {
            *array_push(&segments) = (struct segment){mark, record->segment, size, texts.count};
            bytes_add(&texts, record->message, size);
        }
    }
    reader_report(&reader, &finding_unknown_record, unknown);
    sort_segments(segments.items, segments.count);
    if (segments.count)
        join_segments(system, capture, &segments, texts.items);
    array_free(&texts);
    array_free(&segments);
}

static bool has_range_points(const struct directory *directory)
{
    char *rest;
    unsigned long major = strtoul(json_member_text(directory->info, "cannVersion"), &rest, 10);
    unsigned long minor = *rest == '.' ? strtoul(rest + 1, NULL, 10) : 0;

    return major > RANGE_POINT_MAJOR || (major == RANGE_POINT_MAJOR && minor >= RANGE_POINT_MINOR);
}

/* From an id to its row among the marks. */
static struct map index_marks(const struct system_data *system)
{
    struct map rows = {0};

    for (uint32_t row = 0; row < system->marks.count; row++)
        if (!system->marks.items[row].is_stamp)
            map_put(&rows, system->marks.items[row].id, row);
    return rows;
}

static const struct mark *find_mark(const struct system_data *system, const struct map *rows,
                                    uint64_t id)
{
    static const struct mark none = {.message = STRING_NA};
    uint32_t row = map_get(rows, id);

    return row == NO_ROW ? &none : &system->marks.items[row];
}

/* Two points with one id bound a range. Before ranges had their own point, any two such did. */
static void pair_points(struct system_data *system, struct capture *capture,
                        const struct device *device, const struct map *rows)
{
    struct ARRAY_OF(struct trace_point) points = {0};
    bool marks_pair = !has_range_points(&device->directory);
    uint64_t open = 0;

    array_each (point, &device->trace_points)
        if (point->point == DEVICE_POINT_MARK || point->point == DEVICE_POINT_RANGE)
            *array_push(&points) = *point;
    sort_points(points.items, points.count);
    for (size_t row = 0; row < points.count; row++) {
        const struct trace_point *first = &points.items[row];
        bool is_range = first->point == DEVICE_POINT_RANGE;
        bool paired = (is_range || marks_pair) && row + 1 < points.count &&
                      first[1].index == first->index && first[1].point == first->point;
        const struct mark *mark = find_mark(system, rows, first->index);

        row += paired;
        if (is_range && !paired) /* where the host says what it queued, that is what counts */
            open += mark->queued != MARK_QUEUED_WHOLE && mark->queued != MARK_QUEUED_START &&
                    !capture->windowed;
        else if (points.items[row].time >= device->directory.begin)
            *array_push(&system->device_marks) = (struct device_mark){
                first->time,  points.items[row].time, first->index, device->id,
                first->model, first->stream,          first->task,  mark->message};
    }
    findings_add(&capture->findings, &open_range, open, "%s", device->directory.name);
    array_free(&points);
}

/* Takes the marks that have a device time out of `rows`. */
static void count_unreached(const struct system_data *system, struct capture *capture,
                            struct map *rows)
{
    uint64_t count = 0;

    array_each (mark, &system->device_marks)
        map_take(rows, mark->id);
    array_each (mark, &system->marks)
        count += mark->queued == MARK_QUEUED_WHOLE && map_get(rows, mark->id) != NO_ROW;
    findings_add(&capture->findings, capture->windowed ? &mark_after_window : &unreached_mark,
                 count, "%s", capture->host.name);
}

void system_parse_marks(struct system_data *system, struct capture *capture)
{
    read_marks(system, capture);
    struct map rows = index_marks(system);
    array_each (device, &capture->devices)
        pair_points(system, capture, device, &rows);
    count_unreached(system, capture, &rows);
    map_free(&rows);
    sort_device_marks(system->device_marks.items, system->device_marks.count);
    array_keep(mark, &system->marks, mark->end >= capture->host.begin);
    sort_marks(system->marks.items, system->marks.count);
}
