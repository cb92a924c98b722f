/*
 * Spans, arrows and counters for the page's timeline, cut down to a budget. The source is played
 * twice and must give the same spans in the same order: the first pass takes only their times, and
 * the second the names and arguments of those that the page has room for.
 */
#pragma once

#include "client/base/pool.h"
#include "client/report/page.h"

struct trace;

struct trace_request {
    void (*play)(void *source, struct trace *trace);
    void *source;
    const char *name;      /* the blocks are "<name>-trace" and "<name>-details-<n>" */
    size_t budget;         /* of spans, and of counter samples */
    int64_t origin;        /* the time that the axis counts from */
    unsigned units_per_ns; /* of every time */
    bool flows_at_ends;    /* an arrow joins the ends of spans, not their starts */
};

struct trace_outcome {
    bool merged; /* spans share bars, or samples were left out */
    bool has_counters;
};

struct trace_outcome trace_write(struct page *page, const struct trace_request *request);

struct trace_heading {
    string_id name; /* from trace_label */
    int64_t place;  /* from the top; at first the number */
};

/* Groups and tracks are known by the source's numbers. A heading lasts until the next is made. */
struct trace_heading *trace_group_heading(struct trace *trace, uint32_t group);
struct trace_heading *trace_track_heading(struct trace *trace, uint32_t group, uint32_t track);
string_id trace_label(struct trace *trace, const char *text);

/*
 * If this gives true, trace_describe must follow before the next span. There and for a counter,
 * `name` is the inside of a JSON string and `args` a JSON object.
 */
bool trace_span(struct trace *trace, uint32_t group, uint32_t track, int64_t start, int64_t end);
void trace_describe(struct trace *trace, struct string name, struct string args);

/* One end of an arrow, which belongs to the span at that time. Many may leave one start. */
void trace_flow(struct trace *trace, uint32_t group, uint32_t track, int64_t time, uint64_t id,
                bool starts);

/* A sample for each number in the JSON object `args`. */
void trace_counter(struct trace *trace, uint32_t group, struct string name, int64_t time,
                   struct string args);
/* False in the second pass, which ignores all but spans. */
bool trace_wants_all(const struct trace *trace);
