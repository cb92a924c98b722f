/* What the parts of trace.json share. */
#pragma once

#include "client/base/map.h"
#include "client/op/board/views.h"

struct trace_name {
    uint64_t id;
    const char *name;
};

/* The row with that id, or the nameless one that ends the table. */
const struct trace_name *trace_find_name(const struct trace_name *table, uint64_t id);

struct trace_span {
    const char *process;
    const char *name;
    size_t colour;
    uint64_t start, end; /* ticks */
    unsigned order;      /* of its thread */
    char thread[BOARD_NUMBER_SIZE];
};

struct trace_task {
    uint32_t stream, id;
    uint8_t type;
    uint64_t start, end;
};

struct trace {
    const struct board_kernel *kernel;
    struct json_writer *json;
    uint64_t origin;
    struct ARRAY_OF(struct trace_task) tasks;
    struct map task_rows;
    struct map threads;
};

/* False for a span of an earlier pass, or one that lacks an end. Its args go between the two. */
bool trace_begin_span(struct trace *trace, const struct trace_span *span);
void trace_end_span(struct trace *trace, const struct trace_span *span);

/* The blocks and the marks that they stamp. */
void trace_put_blocks(struct trace *trace);
