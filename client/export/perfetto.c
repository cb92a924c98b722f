#include "client/export/perfetto.h"

#include "client/base/gzip.h"
#include "client/base/sort.h"
#include "client/base/stage.h"
#include "common/xalloc.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    FORMAT_NUMBER = 1,
    GZIP_LEVEL = 1,
    EVENT_ROOM = 256,
};

struct event {
    struct timeline_track track;
    int64_t start;
    int64_t end;
    uint64_t position;
    uint32_t size;
    enum timeline_kind kind;
};

struct name {
    struct timeline_track track;
    unsigned layer; /* 0 for a thread */
    char *text;
};

/* A row of one track: the ends of its open spans, innermost last. */
struct lane {
    uint32_t tid;
    struct ARRAY_OF(int64_t) ends;
};

struct perfetto {
    struct timeline_sink sink;
    struct staged_file *file;
    struct staged_file *spool;
    struct ARRAY_OF(struct event) events;
    struct ARRAY_OF(struct name) names;

    /* While the file is written. Pids and tids are dealt out anew: Perfetto wants them small and
     * unique. */
    struct out_buffer out;
    struct json_writer json;
    int64_t origin;
    uint32_t last_id;
    uint32_t pid;
    struct ARRAY_OF(struct lane) lanes;
    size_t last_lane;
};

static int spool_texts(void *sink, const void *data, size_t size)
{
    return staged_file_append(((struct perfetto *)sink)->spool, data, size);
}

static void end_last_text(struct perfetto *perfetto, uint64_t position)
{
    if (perfetto->events.count) {
        struct event *last = &perfetto->events.items[perfetto->events.count - 1];

        last->size = (uint32_t)(position - last->position);
    }
}

static bool add_event(struct timeline_sink *sink, const struct timeline_event *event,
                      struct out_buffer *texts)
{
    struct perfetto *perfetto = (struct perfetto *)sink;
    uint64_t position = out_position(texts);

    end_last_text(perfetto, position);
    *array_push(&perfetto->events) =
        (struct event){event->track, event->start, event->end, position, 0, event->kind};
    perfetto->origin = MIN_OF(perfetto->origin, event->start);
    return true;
}

static void name_process(struct timeline_sink *sink, uint32_t pid, unsigned layer, const char *name,
                         const char *label)
{
    struct perfetto *perfetto = (struct perfetto *)sink;

    *array_push(&perfetto->names) =
        (struct name){{pid, 0}, layer, xasprintf("%s (%s)", name, label)};
}

static void name_thread(struct timeline_sink *sink, struct timeline_track track, const char *name)
{
    struct perfetto *perfetto = (struct perfetto *)sink;

    *array_push(&perfetto->names) = (struct name){track, 0, xstrdup(name)};
}

static const struct name *find_name(const struct perfetto *perfetto, struct timeline_track track,
                                    bool process)
{
    array_each (name, &perfetto->names)
        if (name->track.pid == track.pid && (name->layer > 0) == process &&
            (process || name->track.tid == track.tid))
            return name;
    return NULL;
}

/* An enclosing span comes before what it encloses. */
static bool event_before(const struct event *a, const struct event *b)
{
    if (a->track.pid != b->track.pid)
        return a->track.pid < b->track.pid;
    if (a->track.tid != b->track.tid)
        return a->track.tid < b->track.tid;
    if (a->start != b->start)
        return a->start < b->start;
    return a->kind != b->kind ? a->kind < b->kind : a->end > b->end;
}

DEFINE_SORT(sort_events, struct event, event_before(a, b))

/* `kind` is "process" or "thread". */
static void write_names(struct perfetto *perfetto, const char *kind, uint32_t tid, const char *text,
                        uint32_t place)
{
    static const char *const keys[] = {"name", "sort_index"};
    struct json_writer *json = &perfetto->json;

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        char *name = xasprintf("%s_%s", kind, keys[i]);

        json_open(json, NULL, '{');
        json_put_string(json, "name", name);
        json_put_string(json, "ph", "M");
        json_put_int(json, "pid", perfetto->pid);
        json_put_int(json, "tid", tid);
        json_open(json, "args", '{');
        if (i == 0)
            json_put_string(json, keys[i], text);
        else
            json_put_int(json, keys[i], place);
        json_close(json, '}');
        json_close(json, '}');
        free(name);
    }
}

static void begin_process(struct perfetto *perfetto, struct timeline_track track)
{
    const struct name *name = find_name(perfetto, track, true);

    perfetto->pid = ++perfetto->last_id;
    write_names(perfetto, "process", perfetto->pid, name ? name->text : "", name ? name->layer : 0);
}

static void free_lanes(struct perfetto *perfetto)
{
    array_each (lane, &perfetto->lanes)
        array_free(&lane->ends);
    array_free(&perfetto->lanes);
    perfetto->last_lane = 0;
}

static void add_lane(struct perfetto *perfetto, struct timeline_track track)
{
    const struct name *name = find_name(perfetto, track, false);
    uint32_t tid = ++perfetto->last_id;

    *array_push(&perfetto->lanes) = (struct lane){.tid = tid};
    write_names(perfetto, "thread", tid, name ? name->text : "", tid);
}

static bool enter_lane(struct lane *lane, const struct event *span)
{
    __auto_type ends = &lane->ends;

    while (ends->count && ends->items[ends->count - 1] <= span->start)
        ends->count--;
    if (ends->count && ends->items[ends->count - 1] < span->end)
        return false;
    *array_push(ends) = span->end;
    return true;
}

static uint32_t place_event(struct perfetto *perfetto, const struct event *event)
{
    if (event->kind == TIMELINE_COUNTER)
        return perfetto->pid;
    if (event->kind == TIMELINE_SPAN) {
        perfetto->last_lane = 0;
        while (perfetto->last_lane < perfetto->lanes.count &&
               !enter_lane(&perfetto->lanes.items[perfetto->last_lane], event))
            perfetto->last_lane++;
    }
    if (perfetto->last_lane == perfetto->lanes.count) {
        add_lane(perfetto, event->track);
        enter_lane(&perfetto->lanes.items[perfetto->last_lane], event);
    }
    return perfetto->lanes.items[perfetto->last_lane].tid;
}

static void write_event(struct perfetto *perfetto, const struct event *event, const char *texts)
{
    uint32_t tid = place_event(perfetto, event);
    char *at = out_reserve(&perfetto->out, EVENT_ROOM);

    at = put_uint(put_literal(at, ",\n{\"pid\":"), perfetto->pid);
    at = put_uint(put_literal(at, ",\"tid\":"), tid);
    at = put_thousandths(put_literal(at, ",\"ts\":"),
                         (int64_t)((uint64_t)event->start - (uint64_t)perfetto->origin));
    if (event->kind == TIMELINE_SPAN)
        at = put_thousandths(put_literal(at, ",\"dur\":"),
                             (int64_t)((uint64_t)event->end - (uint64_t)event->start));
    out_commit(&perfetto->out, put_literal(at, ","));
    out_write(&perfetto->out, texts + event->position, event->size);
}

static void write_document(struct perfetto *perfetto, const char *texts)
{
    struct json_writer *json = &perfetto->json;
    char origin[NUMBER_TEXT_MAX + 1];

    *put_int(origin, perfetto->events.count ? perfetto->origin : 0) = '\0';
    json_open(json, NULL, '{');
    json_open(json, "traceEvents", '[');
    for (size_t i = 0; i < perfetto->events.count; i++) {
        const struct event *event = &perfetto->events.items[i];
        bool new_process = !i || event->track.pid != event[-1].track.pid;

        if (new_process)
            begin_process(perfetto, event->track);
        if (new_process || event->track.tid != event[-1].track.tid)
            free_lanes(perfetto);
        write_event(perfetto, event, texts);
    }
    json_close(json, ']');
    json_put_string(json, "displayTimeUnit", "ns");
    json_open(json, "otherData", '{');
    json_put_int(json, "format", FORMAT_NUMBER);
    json_put_string(json, "origin_epoch_ns", origin);
    json_close(json, '}');
    json_close(json, '}');
}

static void write_file(struct perfetto *perfetto, const char *texts)
{
    struct gzip *gzip = gzip_open(GZIP_LEVEL, staged_file_append, perfetto->file);

    sort_events(perfetto->events.items, perfetto->events.count);
    out_init(&perfetto->out, gzip_drain, gzip);
    perfetto->json.out = &perfetto->out;
    write_document(perfetto, texts);
    out_finish(&perfetto->out);
    gzip_end_member(gzip);
    gzip_close(gzip);
}

static void close_sink(struct timeline_sink *sink, struct out_buffer *texts)
{
    struct perfetto *perfetto = (struct perfetto *)sink;

    end_last_text(perfetto, out_position(texts));
    /* One spare byte, since an empty file cannot be mapped. */
    out_literal(texts, "\n");

    size_t size = out_position(texts);

    if (!out_finish(texts)) {
        char *mapped = mmap(NULL, size, PROT_READ, MAP_SHARED, perfetto->spool->fd, 0);

        if (mapped == MAP_FAILED) {
            staged_file_fail(perfetto->file, errno);
        } else {
            write_file(perfetto, mapped);
            munmap(mapped, size);
        }
    }
    free_lanes(perfetto);
    array_each (name, &perfetto->names)
        free(name->text);
    array_free(&perfetto->names);
    array_free(&perfetto->events);
    free(perfetto);
}

struct timeline_sink *perfetto_open(struct staged_file *file)
{
    struct perfetto *perfetto = xcalloc(1, sizeof(*perfetto));

    perfetto->sink =
        (struct timeline_sink){spool_texts, add_event, name_process, name_thread, close_sink};
    perfetto->file = file;
    perfetto->spool = stage_create(file->stage, OUTPUT_UNDATED, file->name, "");
    perfetto->origin = INT64_MAX;
    return &perfetto->sink;
}
