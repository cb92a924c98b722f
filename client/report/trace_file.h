/* A kernel's trace in the Chrome format, from the board or the simulator, as the page's trace. */
#pragma once

#include "client/parse/intervals.h"
#include "client/report/trace.h"

struct trace_file {
    struct string text;     /* not terminated; it may be gigabytes long */
    struct interval window; /* nanoseconds since the trace's time 0 */
    bool damaged;           /* set when it is played: the events before the damage are shown */
};

/* `name` and `budget` are those of a trace_request. */
struct trace_outcome trace_file_write(struct page *page, struct trace_file *file, const char *name,
                                      size_t budget);
