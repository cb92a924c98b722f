#include "client/export/timeline.h"

#include "client/base/stage.h"
#include "common/xalloc.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* A pid packs the application's pid, the layer and the device. */
enum {
    PID_PROCESS_SHIFT = 10,
    PID_LAYER_SHIFT = 5,
    PID_HOST = 31,
    PID_HIGH_DEVICE_SHIFT = 24,
};

/* An event's fixed text and numbers, without its name and arguments. */
#define EVENT_ROOM 512
#define LABEL_SIZE 64

static struct timeline *new_timeline(uint32_t process_id, struct interval window)
{
    struct timeline *timeline = xcalloc(1, sizeof(*timeline));

    timeline->window = window;
    timeline->process_id = process_id;
    return timeline;
}

struct timeline *timeline_open(struct staged_file *file, uint32_t process_id,
                               struct interval window)
{
    struct timeline *timeline = new_timeline(process_id, window);

    out_init(&timeline->out, staged_file_append, file);
    out_literal(&timeline->out, "[");
    return timeline;
}

struct timeline *timeline_open_sink(struct timeline_sink *sink, uint32_t process_id,
                                    struct interval window)
{
    struct timeline *timeline = new_timeline(process_id, window);

    timeline->sink = sink;
    out_init(&timeline->out, sink->drain, sink);
    return timeline;
}

bool timeline_close(struct timeline *timeline)
{
    bool had_events = timeline->events > 0;

    if (timeline->sink) {
        timeline->sink->close(timeline->sink, &timeline->out);
    } else {
        out_literal(&timeline->out, "]");
        out_finish(&timeline->out);
    }
    map_free(&timeline->named_processes);
    map_free(&timeline->named_threads);
    free(timeline);
    return had_events;
}

/* True the first time. */
static bool needs_name(struct map *named, struct timeline_track track)
{
    return map_put(named, map_key(track.pid, track.tid), 0) == NO_ROW;
}

/* Writes an event up to the opening quote of its name. */
static void begin_event(struct timeline *timeline)
{
    char *at = out_reserve(&timeline->out, EVENT_ROOM);

    *at = ',';
    out_commit(&timeline->out, put_literal(at + (timeline->events++ > 0), "{\"name\":\""));
    timeline->has_args = false;
}

static void format_track(struct recent_track *recent, struct timeline_track track)
{
    char text[TRACK_TEXT_SIZE + NUMBER_TEXT_MAX] = "";
    char *at = put_uint(put_literal(text, "\",\"pid\":"), track.pid);

    at = put_uint(put_literal(at, ",\"tid\":"), track.tid);
    *recent = (struct recent_track){.track = track, .length = (uint8_t)(at - text)};
    memcpy(recent->text, text, sizeof(recent->text));
}

static inline struct recent_track *recent_track(struct timeline *timeline,
                                                struct timeline_track track)
{
    struct recent_track *recent = &timeline->recent[track.tid % TIMELINE_RECENT_TRACKS];

    if (!recent->length || recent->track.tid != track.tid || recent->track.pid != track.pid)
        format_track(recent, track);
    return recent;
}

/* Ends the name. */
static inline char *put_track(struct timeline *timeline, char *at, struct timeline_track track)
{
    const struct recent_track *recent = recent_track(timeline, track);

    return (char *)memcpy(at, recent->text, sizeof(recent->text)) + recent->length;
}

static inline char *put_time(struct timeline *timeline, char *at, int64_t time)
{
    at = put_near_thousandths(put_literal(at, ",\"ts\":\""), time, &timeline->epoch);
    return put_literal(at, "\"");
}

/* `text` is the argument's value; without it, `number` is. */
static void write_metadata(struct timeline *timeline, struct timeline_track track, const char *name,
                           const char *key, const char *text, uint32_t number)
{
    begin_event(timeline);
    out_literal(&timeline->out, name);
    out_commit(&timeline->out, put_track(timeline, out_reserve(&timeline->out, EVENT_ROOM), track));
    out_literal(&timeline->out, ",\"ph\":\"M\",\"args\":{");
    timeline->dropping = false;
    if (text)
        timeline_arg_cstr(timeline, key, text);
    else
        timeline_arg_uint(timeline, key, number);
    timeline_end(timeline);
}

static uint32_t pid_of(const struct timeline *timeline, enum timeline_layer layer, int device)
{
    uint32_t pid =
        (timeline->process_id << PID_PROCESS_SHIFT) + ((uint32_t)layer << PID_LAYER_SHIFT);

    if (device < 0)
        return pid + PID_HOST;
    /* The vendor's form has five bits for the device; further ones must not share a pid. */
    return (pid + (uint32_t)device % PID_HOST) ^ (uint32_t)device / PID_HOST
                                                     << PID_HIGH_DEVICE_SHIFT;
}

uint32_t timeline_process(struct timeline *timeline, enum timeline_layer layer, int device,
                          const char *name)
{
    struct timeline_track track = {pid_of(timeline, layer, device), 0};
    char label[LABEL_SIZE] = "CPU";

    if (!needs_name(&timeline->named_processes, track))
        return track.pid;
    if (device >= 0)
        snprintf(label, sizeof(label), "NPU %d", device);
    if (timeline->sink) {
        timeline->sink->name_process(timeline->sink, track.pid, layer, name, label);
    } else {
        write_metadata(timeline, track, "process_name", "name", name, 0);
        if (layer != LAYER_STEP_OVERVIEW)
            write_metadata(timeline, track, "process_labels", "labels", label, 0);
        write_metadata(timeline, track, "process_sort_index", "sort_index", NULL, layer);
    }
    return track.pid;
}

static bool thread_needs_name(struct timeline *timeline, struct timeline_track track)
{
    struct recent_track *recent = recent_track(timeline, track);
    bool named = recent->named;

    recent->named = true;
    return !named && needs_name(&timeline->named_threads, track);
}

static void name_thread(struct timeline *timeline, struct timeline_track track, const char *name)
{
    if (timeline->sink) {
        timeline->sink->name_thread(timeline->sink, track, name);
    } else {
        write_metadata(timeline, track, "thread_name", "name", name, 0);
        write_metadata(timeline, track, "thread_sort_index", "sort_index", NULL, track.tid);
    }
}

void timeline_thread(struct timeline *timeline, uint32_t pid, uint32_t tid, const char *name)
{
    struct timeline_track track = {pid, tid};

    if (thread_needs_name(timeline, track))
        name_thread(timeline, track, name);
}

void timeline_numbered_thread(struct timeline *timeline, uint32_t pid, uint32_t tid,
                              const char *word)
{
    struct timeline_track track = {pid, tid};
    char name[LABEL_SIZE];

    if (thread_needs_name(timeline, track)) {
        snprintf(name, sizeof(name), "%s %u", word, tid);
        name_thread(timeline, track, name);
    }
}

/* Apart from admit, so that the vendor's form never builds the event in memory. */
static inline bool offer(struct timeline *timeline, struct timeline_event event)
{
    return timeline->sink->add(timeline->sink, &event, &timeline->out);
}

/*
 * Begins an event unless the window or the sink leaves it out. A sink places tracks and times when
 * all events are known, so there the text holds only the other members.
 */
static inline bool admit(struct timeline *timeline, struct timeline_event event)
{
    timeline->dropping = !interval_touches(timeline->window, event.start, event.end) ||
                         (timeline->sink && !offer(timeline, event));
    if (timeline->dropping)
        return false;
    if (timeline->sink) {
        out_literal(&timeline->out, "\"name\":\"");
        timeline->has_args = false;
        timeline->events++;
    } else {
        begin_event(timeline);
    }
    return true;
}

/* Ends the name, and returns room for the event's other fixed members. */
static inline char *end_name(struct timeline *timeline, struct timeline_track track)
{
    char *at = out_reserve(&timeline->out, EVENT_ROOM);

    return timeline->sink ? put_literal(at, "\"") : put_track(timeline, at, track);
}

static inline char *put_category(char *at, const char *category)
{
    return put_literal(put_literal(put_literal(at, ",\"cat\":\""), category), "\"");
}

void timeline_span(struct timeline *timeline, struct timeline_track track, int64_t start,
                   int64_t end, const char *prefix, const char *name, size_t name_size,
                   const char *category)
{
    int64_t duration = end > start ? (int64_t)((uint64_t)end - (uint64_t)start) : 0;

    if (!admit(timeline, (struct timeline_event){.kind = TIMELINE_SPAN,
                                                 .track = track,
                                                 .start = start,
                                                 .end = MAX_OF(start, end)}))
        return;
    if (*prefix)
        out_literal(&timeline->out, prefix);
    json_write_escaped(&timeline->out, name, name_size);

    char *at = end_name(timeline, track);

    if (!timeline->sink)
        at = put_short_thousandths(put_literal(put_time(timeline, at, start), ",\"dur\":"),
                                   duration);
    at = put_literal(at, ",\"ph\":\"X\"");
    if (category)
        at = put_category(at, category);
    out_commit(&timeline->out, put_literal(at, ",\"args\":{"));
}

void timeline_counter(struct timeline *timeline, uint32_t pid, const char *name, int64_t time)
{
    struct timeline_track track = {pid, 0};

    if (!admit(timeline, (struct timeline_event){
                             .kind = TIMELINE_COUNTER, .track = track, .start = time, .end = time}))
        return;
    json_write_escaped(&timeline->out, name, strlen(name));

    char *at = end_name(timeline, track);

    if (!timeline->sink)
        at = put_time(timeline, at, time);
    out_commit(&timeline->out, put_literal(at, ",\"ph\":\"C\",\"args\":{"));
}

/* What lies between a flow's name and its id. */
static inline void continue_flow(struct timeline *timeline, struct timeline_track track,
                                 enum flow_phase phase, const char *category)
{
    char *at = put_literal(end_name(timeline, track), ",\"ph\":\"");

    *at++ = (char)phase;
    out_commit(&timeline->out,
               put_literal(put_category(put_literal(at, "\""), category), ",\"id\":\""));
}

static inline void end_flow(struct timeline *timeline, enum flow_phase phase, int64_t time)
{
    char *at = put_literal(out_reserve(&timeline->out, EVENT_ROOM), "\"");

    if (!timeline->sink)
        at = put_time(timeline, at, time);
    if (phase == FLOW_FINISH)
        at = put_literal(at, ",\"bp\":\"e\"");
    out_commit(&timeline->out, put_literal(at, "}"));
}

/* Perfetto reads an id as a hexadecimal number of 64 bits. */
static void write_perfetto_id(struct timeline *timeline, uint64_t id)
{
    char *at = out_reserve(&timeline->out, NUMBER_TEXT_MAX);

    out_commit(&timeline->out, at + snprintf(at, NUMBER_TEXT_MAX, "%" PRIx64, id));
}

/* FNV-1a. */
static uint64_t hash_of(const char *text)
{
    uint64_t hash = UINT64_C(0xCBF29CE484222325);

    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001B3);
    return hash;
}

void timeline_flow(struct timeline *timeline, struct timeline_track track, enum flow_phase phase,
                   int64_t time, const char *category, const char *name, uint64_t id)
{
    if (!admit(timeline,
               (struct timeline_event){TIMELINE_FLOW, track, time, time, phase, category, id}))
        return;

    char digits[NUMBER_TEXT_MAX] = "";
    size_t length = (size_t)(put_uint(digits, id) - digits);
    char *at = put_literal(out_reserve(&timeline->out, EVENT_ROOM), name);

    out_commit(&timeline->out, (char *)memcpy(at, digits, sizeof(digits)) + length);
    continue_flow(timeline, track, phase, category);
    if (timeline->sink) {
        write_perfetto_id(timeline, id);
    } else {
        at = out_reserve(&timeline->out, sizeof(digits));
        out_commit(&timeline->out, (char *)memcpy(at, digits, sizeof(digits)) + length);
    }
    end_flow(timeline, phase, time);
}

void timeline_named_flow(struct timeline *timeline, struct timeline_track track,
                         enum flow_phase phase, int64_t time, const char *category,
                         const char *name, const char *id)
{
    if (!admit(timeline, (struct timeline_event){TIMELINE_FLOW, track, time, time, phase, category,
                                                 hash_of(id)}))
        return;
    json_write_escaped(&timeline->out, name, strlen(name));
    continue_flow(timeline, track, phase, category);
    if (timeline->sink)
        write_perfetto_id(timeline, hash_of(id));
    else
        json_write_escaped(&timeline->out, id, strlen(id));
    end_flow(timeline, phase, time);
}
