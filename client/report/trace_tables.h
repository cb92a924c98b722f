/* What the files behind trace.h share. Times count from the origin. */
#pragma once

#include "client/base/map.h"
#include "client/report/trace.h"

struct span {
    int64_t start;
    int64_t end;
    uint32_t serial;
    uint32_t lane;
};

/* What the page draws: one span, or several of a lane that lie close together. */
struct bar {
    int64_t start;
    int64_t end;
    int64_t busy;
    int64_t longest;
    uint32_t count;
    uint32_t lane;
    uint32_t serial; /* of the longest span, which names the bar */
    string_id name;
    uint32_t details; /* the number of a single span's arguments */
};

/* Spans of a track that overlap go to further lanes. */
struct lane {
    uint32_t first_bar;
    uint32_t bar_count;
};

struct track {
    struct trace_heading heading;
    uint32_t group;
    struct ARRAY_OF(struct span) spans;
    uint32_t first_lane;
    uint32_t lane_count;
};

struct flow_end {
    uint64_t id;
    int64_t time;
    uint32_t track;
    bool starts;
};

struct sample {
    int64_t time;
    double value;
};

struct series {
    uint32_t group;
    string_id name;
    string_id key;
    struct ARRAY_OF(struct sample) samples;
};

struct trace {
    const struct trace_request *request;
    struct page *page;
    struct pool names;  /* of spans and counters, escaped */
    struct pool labels; /* of groups, tracks and keys, as they are; also what tells series apart */
    struct map group_rows, track_rows, series_rows;
    struct ARRAY_OF(struct trace_heading) groups;
    struct ARRAY_OF(struct track) tracks;
    struct ARRAY_OF(struct flow_end) flows;
    struct ARRAY_OF(struct series) series;
    uint32_t span_count;

    int64_t grain; /* the longest that a merged bar may be; 0 if all spans fit */
    struct ARRAY_OF(struct lane) lanes;
    struct ARRAY_OF(struct bar) bars; /* by track, lane and time */

    /* The second pass. */
    bool describing;
    uint32_t next_serial;
    struct row_list by_serial;
    size_t described;
    uint32_t detail_count;
    struct json_writer *details;
};

enum {
    DETAILS_PER_BLOCK = 4096
};

/* Turns the tracks' spans into lanes and bars. */
void trace_make_bars(struct trace *trace);
/* The bar of a track at a time: one that starts (or ends) there, else the innermost. Or NO_ROW. */
uint32_t trace_find_bar(const struct trace *trace, uint32_t track, int64_t time);

/* The block "<name>-trace". Returns whether samples were left out. */
bool trace_write_block(struct trace *trace);
