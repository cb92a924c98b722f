#include "client/report/trace_file.h"

#include "client/base/json_scan.h"
#include "client/base/map.h"
#include "common/json_read.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* A simulator's tick is less than a nanosecond. */
    PICOSECONDS_PER_NS = 1000,
};

#define PICOSECONDS_PER_US 1e6
#define TIME_LIMIT_US 1e12

enum member {
    MEMBER_PHASE,
    MEMBER_NAME,
    MEMBER_PID,
    MEMBER_TID,
    MEMBER_START,
    MEMBER_DURATION,
    MEMBER_ID,
    MEMBER_ARGS,
    MEMBER_COUNT,
};

/* The text of each member; empty if the event lacks it. */
struct event {
    struct string members[MEMBER_COUNT];
    uint32_t group;
    uint32_t track;
    int64_t start;
    uint32_t enclosing; /* of an open event: the row of the one that it hides, or NO_ROW */
};

struct reader {
    struct trace_file *file;
    struct trace *trace;
    struct pool numbers; /* of pids, tids and ids */
    struct map known_groups, known_tracks;
    struct map open_rows;               /* by track and id */
    struct ARRAY_OF(struct event) open; /* B events that wait for their E */
    struct row_list free_rows;
};

static bool read_event(struct json_scan *scan, struct event *event)
{
    static const char *const keys[MEMBER_COUNT] = {"ph", "name", "pid", "tid",
                                                   "ts", "dur",  "id",  "args"};
    struct string key, value;

    for (size_t i = 0; i < MEMBER_COUNT; i++)
        event->members[i] = (struct string){"", 0};
    while (json_scan_key(scan, &key)) {
        if (!json_scan_value(scan, &value))
            return false;
        for (size_t i = 0; i < MEMBER_COUNT; i++) {
            if (key.text[0] == keys[i][0] && string_is(key, keys[i]))
                event->members[i] = value;
        }
    }
    return json_scan_take(scan, '}');
}

/* The vendor writes one number now with quotes and now without. */
static struct string unquoted(struct string value)
{
    return value.length >= 2 && value.text[0] == '"'
               ? (struct string){value.text + 1, value.length - 2}
               : value;
}

static uint32_t number_of(struct reader *reader, struct string value)
{
    value = unquoted(value);
    return pool_add(&reader->numbers, value.text, value.length);
}

static int64_t time_of(struct string value)
{
    double micros = value.length ? strtod(unquoted(value).text, NULL) : 0;

    return fabs(micros) < TIME_LIMIT_US ? llround(micros * PICOSECONDS_PER_US) : 0;
}

static bool in_window(const struct reader *reader, int64_t start, int64_t end)
{
    return interval_touches(reader->file->window, start / PICOSECONDS_PER_NS,
                            end / PICOSECONDS_PER_NS);
}

static cJSON *parse(struct string value)
{
    return cJSON_ParseWithLength(value.text, value.length);
}

/* The caller frees it. */
static char *plain_text(struct string value)
{
    cJSON *parsed = parse(value);
    char *text =
        cJSON_IsString(parsed) ? xstrdup(parsed->valuestring) : xstrndup(value.text, value.length);

    cJSON_Delete(parsed);
    return text;
}

/* Written anew, so that damage in one event cannot spoil a block of the page. The caller frees it.
 */
static char *sound_json(struct string value, cJSON_bool is_right(const cJSON *),
                        const char *fallback)
{
    cJSON *parsed = parse(value);
    char *text = is_right(parsed) ? xcheck(cJSON_PrintUnformatted(parsed)) : xstrdup(fallback);

    cJSON_Delete(parsed);
    return text;
}

static char *sound_name(const struct event *event, struct string *inside)
{
    char *name = sound_json(event->members[MEMBER_NAME], cJSON_IsString, "\"\"");

    *inside = unquoted((struct string){name, strlen(name)});
    return name;
}

/* Until metadata says otherwise, a row is named by its pid or tid. */
static void place_event(struct reader *reader, struct event *event)
{
    event->group = number_of(reader, event->members[MEMBER_PID]);
    event->track = number_of(reader, event->members[MEMBER_TID]);
    event->start = time_of(event->members[MEMBER_START]);
    if (map_get(&reader->known_tracks, map_key(event->group, event->track)) != NO_ROW)
        return;
    map_put(&reader->known_tracks, map_key(event->group, event->track),
            (uint32_t)reader->known_tracks.used);

    char *group = plain_text(event->members[MEMBER_PID]),
         *track = plain_text(event->members[MEMBER_TID]);

    if (map_put(&reader->known_groups, event->group, 0) == NO_ROW)
        *trace_group_heading(reader->trace, event->group) =
            (struct trace_heading){trace_label(reader->trace, group), INT32_MAX};
    *trace_track_heading(reader->trace, event->group, event->track) =
        (struct trace_heading){trace_label(reader->trace, track), INT32_MAX};
    free(group);
    free(track);
}

static void take_metadata(struct reader *reader, const struct event *event)
{
    char *kind = plain_text(event->members[MEMBER_NAME]);
    cJSON *args = parse(event->members[MEMBER_ARGS]);
    struct trace_heading *heading =
        text_starts_with(kind, "process_")
            ? trace_group_heading(reader->trace, event->group)
            : trace_track_heading(reader->trace, event->group, event->track);

    if (text_ends_with(kind, "_name"))
        heading->name = trace_label(reader->trace, json_member_text(args, "name"));
    else if (text_ends_with(kind, "_sort_index"))
        heading->place = json_member_integer(args, "sort_index", heading->place);
    cJSON_Delete(args);
    free(kind);
}

static void take_span(struct reader *reader, const struct event *event, int64_t end)
{
    if (!in_window(reader, event->start, end) ||
        !trace_span(reader->trace, event->group, event->track, event->start, end))
        return;

    struct string inside;
    char *name = sound_name(event, &inside);
    char *args = sound_json(event->members[MEMBER_ARGS], cJSON_IsObject, "{}");

    trace_describe(reader->trace, inside, (struct string){args, strlen(args)});
    free(name);
    free(args);
}

static uint64_t pair_key(struct reader *reader, const struct event *event)
{
    return map_key(map_get(&reader->known_tracks, map_key(event->group, event->track)),
                   number_of(reader, event->members[MEMBER_ID]));
}

static void take_begin(struct reader *reader, const struct event *event)
{
    if (!reader->free_rows.count) {
        *array_push(&reader->free_rows) = (uint32_t)reader->open.count;
        *array_push(&reader->open) = *event;
    }

    uint32_t row = reader->free_rows.items[--reader->free_rows.count];

    reader->open.items[row] = *event;
    reader->open.items[row].enclosing = map_put(&reader->open_rows, pair_key(reader, event), row);
}

static void take_end(struct reader *reader, const struct event *event)
{
    uint64_t key = pair_key(reader, event);
    uint32_t row = map_take(&reader->open_rows, key);

    if (row == NO_ROW)
        return;
    if (reader->open.items[row].enclosing != NO_ROW)
        map_put(&reader->open_rows, key, reader->open.items[row].enclosing);
    take_span(reader, &reader->open.items[row], event->start);
    *array_push(&reader->free_rows) = row;
}

static void take_counter(struct reader *reader, const struct event *event)
{
    struct string inside;
    char *name = sound_name(event, &inside);

    trace_counter(reader->trace, event->group, inside, event->start, event->members[MEMBER_ARGS]);
    free(name);
}

static void take_event(struct reader *reader, struct event *event)
{
    struct string phase_text = unquoted(event->members[MEMBER_PHASE]);
    int phase = phase_text.length == 1 ? phase_text.text[0] : '\0';

    place_event(reader, event);
    if (phase == 'X')
        take_span(reader, event, event->start + time_of(event->members[MEMBER_DURATION]));
    else if (phase == 'B')
        take_begin(reader, event);
    else if (phase == 'E')
        take_end(reader, event);
    else if (phase == 'M')
        take_metadata(reader, event);
    else if (!trace_wants_all(reader->trace) || !in_window(reader, event->start, event->start))
        return;
    else if (phase == 'C')
        take_counter(reader, event);
    else if (phase == 's' || phase == 't' || phase == 'f')
        trace_flow(reader->trace, event->group, event->track, event->start,
                   number_of(reader, event->members[MEMBER_ID]), phase == 's');
}

static void play_file(void *source, struct trace *trace)
{
    struct reader reader = {.file = source, .trace = trace};
    struct json_scan scan = {reader.file->text.text,
                             reader.file->text.text + reader.file->text.length};
    struct event event;
    bool sound = json_scan_enter_list(&scan, "traceEvents");

    while (sound && json_scan_take(&scan, '{') && (sound = read_event(&scan, &event))) {
        take_event(&reader, &event);
        json_scan_take(&scan, ',');
    }
    reader.file->damaged = !sound || !json_scan_take(&scan, ']');
    pool_free(&reader.numbers);
    map_free(&reader.known_groups);
    map_free(&reader.known_tracks);
    map_free(&reader.open_rows);
    array_free(&reader.open);
    array_free(&reader.free_rows);
}

struct trace_outcome trace_file_write(struct page *page, struct trace_file *file, const char *name,
                                      size_t budget)
{
    return trace_write(page, &(struct trace_request){.play = play_file,
                                                     .source = file,
                                                     .name = name,
                                                     .budget = budget,
                                                     .units_per_ns = PICOSECONDS_PER_NS,
                                                     .flows_at_ends = true});
}
