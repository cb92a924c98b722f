/*
 * Spans, arrows and counters for the page's timeline, cut down to a budget. The source is played
 * twice and must give the same spans in the same order: the first pass takes only their times, and
 * the second the names and arguments of those that the page has room for.
 */
#pragma once

#include "client/parse/pool.h"
#include "client/report/page.h"

struct trace;

struct trace_request {
    void (*play)(const void *source, struct trace *trace);
    const void *source;
    unsigned part;         /* the blocks are "<part>-trace" and "<part>-details-<n>" */
    size_t budget;         /* of spans, and of counter samples */
    int64_t origin;        /* the time that the axis counts from */
    unsigned units_per_ns; /* of every time */
};

/* Returns whether detail had to be merged. */
bool trace_write(struct page *page, const struct trace_request *request);

/* Groups and tracks are known by the source's numbers. */
void trace_name_group(struct trace *trace, uint32_t group, const char *name, int64_t place);
void trace_name_track(struct trace *trace, uint32_t group, uint32_t track, const char *name,
                      int64_t place);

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
