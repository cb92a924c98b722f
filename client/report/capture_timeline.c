#include "client/report/capture_timeline.h"

#include "client/export/session.h"
#include "client/report/trace.h"
#include "common/xalloc.h"

#include <limits.h>
#include <stdlib.h>

#define NAME_OPENING "\"name\":\""
#define ARGS_OPENING ",\"args\":"

struct trace_sink {
    struct timeline_sink sink;
    struct trace *trace;
    struct timeline_event pending; /* the event that `text` belongs to */
    struct byte_list text;
};

static int keep_text(void *sink, const void *data, size_t size)
{
    return bytes_drain(&((struct trace_sink *)sink)->text, data, size);
}

static void pass_text_on(struct trace_sink *sink, struct out_buffer *texts)
{
    if (texts->at == texts->base && !sink->text.count)
        return;
    out_flush(texts);

    /* The event's own closing brace makes way for the end of the string. */
    char *end = &sink->text.items[sink->text.count - 1];
    const char *name = sink->text.items + strlen(NAME_OPENING), *name_end = name;

    *end = '\0';
    while (*name_end != '"')
        name_end += *name_end == '\\' ? 2 : 1;

    const char *args = strstr(name_end, ARGS_OPENING) + strlen(ARGS_OPENING);
    struct string name_text = {name, (size_t)(name_end - name)};
    struct string args_text = {args, (size_t)(end - args)};

    if (sink->pending.kind == TIMELINE_SPAN)
        trace_describe(sink->trace, name_text, args_text);
    else
        trace_counter(sink->trace, sink->pending.track.pid, name_text, sink->pending.start,
                      args_text);
    sink->text.count = 0;
}

static bool add_event(struct timeline_sink *base, const struct timeline_event *event,
                      struct out_buffer *texts)
{
    struct trace_sink *sink = (struct trace_sink *)base;
    struct timeline_track track = event->track;

    pass_text_on(sink, texts);
    sink->pending = *event;
    if (event->kind == TIMELINE_SPAN)
        return trace_span(sink->trace, track.pid, track.tid, event->start, event->end);
    if (event->kind == TIMELINE_COUNTER)
        return trace_wants_all(sink->trace);
    /* An id is unique only in its category, and the categories differ in their first letter. */
    trace_flow(sink->trace, track.pid, track.tid, event->start,
               event->id * (UCHAR_MAX + 2) + (unsigned char)event->category[0],
               event->phase == FLOW_START);
    return false;
}

static void name_process(struct timeline_sink *base, uint32_t pid, unsigned layer, const char *name,
                         const char *label)
{
    char *title = xasprintf("%s (%s)", name, label);
    struct trace *trace = ((struct trace_sink *)base)->trace;

    *trace_group_heading(trace, pid) = (struct trace_heading){trace_label(trace, title), layer};
    free(title);
}

static void name_thread(struct timeline_sink *base, struct timeline_track track, const char *name)
{
    struct trace *trace = ((struct trace_sink *)base)->trace;

    trace_track_heading(trace, track.pid, track.tid)->name = trace_label(trace, name);
}

static void close_sink(struct timeline_sink *base, struct out_buffer *texts)
{
    struct trace_sink *sink = (struct trace_sink *)base;

    pass_text_on(sink, texts);
    out_finish(texts);
    array_free(&sink->text);
}

static void play_layers(void *source, struct trace *trace)
{
    const struct export *export = source;
    struct trace_sink sink = {.sink = {keep_text, add_event, name_process, name_thread, close_sink},
                              .trace = trace};
    struct timeline *timeline =
        timeline_open_sink(&sink.sink, export->capture->pid, timeline_window(export));

    draw_layers(export, timeline, NULL);
    timeline_close(timeline);
}

bool capture_timeline_write(struct page *page, const struct export *export, unsigned part,
                            size_t budget)
{
    char *name = xasprintf("%u", part);
    struct trace_outcome outcome =
        trace_write(page, &(struct trace_request){.play = play_layers,
                                                  .source = (void *)export,
                                                  .name = name,
                                                  .budget = budget,
                                                  .origin = session_span(export->capture).start,
                                                  .units_per_ns = 1});

    free(name);
    return outcome.merged;
}
