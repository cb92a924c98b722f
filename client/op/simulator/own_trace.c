#include "client/op/simulator/traces.h"

enum {
    /* Deeper than any pipe's queue. What overlaps even more shares the last lane. */
    MAX_LANES = 256,
    EVENT_REST_MAX = 512,
};

struct lanes {
    bool named;
    uint64_t last_end;
    unsigned count;
    uint64_t ends[MAX_LANES];
};

struct drawing {
    struct out_buffer *out;
    const struct trace_text *text;
    struct lanes pipes[PIPE_COUNT];
    unsigned named_marks; /* a bit for each */
};

/* `kind` is "process" or "thread". */
static void write_names(struct out_buffer *out, const char *separator, const char *kind,
                        const char *name, unsigned process, unsigned thread, unsigned sort_index)
{
    trace_printf(out,
                 "%s{\"args\":{\"name\":\"%s\"},\"name\":\"%s_name\",\"ph\":\"M\",\"pid\":%u,"
                 "\"tid\":%u},{\"args\":{\"sort_index\":%u},\"name\":\"%s_sort_index\","
                 "\"ph\":\"M\",\"pid\":%u,\"tid\":%u}",
                 separator, name, kind, process, thread, sort_index, kind, process, thread);
}

static void name_pipe(struct drawing *drawing, enum pipe pipe, const char *separator)
{
    const struct pipe_row *row = &pipe_rows[pipe];

    write_names(drawing->out, separator, "process", row->name, row->process, 0, row->process);
    drawing->pipes[pipe].named = true;
}

static void name_lane(struct drawing *drawing, enum pipe pipe, unsigned lane)
{
    char name[2 * NUMBER_TEXT_MAX];

    *put_uint(put_literal(put_literal(name, pipe_rows[pipe].name), "_"), lane) = '\0';
    write_names(drawing->out, ",", "thread", name, pipe_rows[pipe].process, lane, lane);
}

/* Events come by their ends, so a lane is free if its last one ended before this one starts. */
static unsigned take_lane(struct drawing *drawing, enum pipe pipe, uint64_t start, uint64_t end)
{
    struct lanes *lanes = &drawing->pipes[pipe];
    unsigned lane = 0;

    while (lane < lanes->count && lane < MAX_LANES - 1 && lanes->ends[lane] >= start)
        lane++;
    if (lane == lanes->count)
        name_lane(drawing, pipe, ++lanes->count);
    lanes->ends[lane] = lanes->last_end = end;
    return lane + 1;
}

/* A mark's name ends in its number, which is its lane. */
static unsigned mark_lane(struct drawing *drawing, const struct site *site)
{
    struct string name = pool_get(&drawing->text->run->names, site->name);
    unsigned lane = (unsigned)(name.text[name.length - 1] - '0');

    if (!(drawing->named_marks & 1U << lane))
        name_lane(drawing, PIPE_USER_MARK, lane);
    drawing->named_marks |= 1U << lane;
    return lane;
}

static char *put_flow(char *at, const struct core_run *run, const struct execution *execution,
                      unsigned lane, uint64_t time)
{
    const struct site *site = &run->sites.items[execution->site];
    const struct flag_link *link = &run->flags.items[execution->flag];
    const struct pipe_row *own = &pipe_rows[site->own_trace_pipe];
    const struct pipe_row *other = &pipe_rows[run->sites.items[link->partner].own_trace_pipe];
    bool sets = site->role == ROLE_SET_FLAG;

    at = put_literal(put_literal(at, ",{\"cat\":\""), (sets ? own : other)->name);
    at = put_literal(put_literal(at, "To"), (sets ? other : own)->name);
    at = put_uint(put_literal(at, "\",\"id\":\""), link->id);
    at = put_literal(at, "\",\"name\":\"flow\",\"ph\":\"");
    *at++ = sets ? 's' : 't';
    at = put_uint(put_literal(at, "\",\"pid\":\""), own->process);
    at = put_uint(put_literal(at, "\",\"tid\":\""), lane);
    return put_literal(put_trace_time(put_literal(at, "\",\"ts\":"), time), "}");
}

static void draw(struct drawing *drawing, const struct execution *execution)
{
    const struct core_run *run = drawing->text->run;
    const struct site *site = &run->sites.items[execution->site];
    enum pipe pipe = site->own_trace_pipe;
    uint64_t start = drawn_start(site, execution, drawing->pipes[pipe].last_end);
    uint64_t from = trace_time(start, drawing->text->megahertz);
    uint64_t to = trace_time(execution->end, drawing->text->megahertz);

    if (UNLIKELY(!drawing->pipes[pipe].named))
        name_pipe(drawing, pipe, ",");

    unsigned lane = pipe == PIPE_USER_MARK ? mark_lane(drawing, site)
                                           : take_lane(drawing, pipe, start, execution->end);

    trace_write_opening(drawing->out, drawing->text, execution);

    char *at = out_reserve(drawing->out, EVENT_REST_MAX);

    at = put_trace_time(put_literal(at, ",\"dur\":"), to - from);
    at = put_uint(put_literal(at, ",\"ph\":\"X\",\"pid\":"), pipe_rows[pipe].process);
    at = put_uint(put_literal(at, ",\"tid\":"), lane);
    at = put_literal(put_trace_time(put_literal(at, ",\"ts\":"), from), "}");
    if (role_is_flag(site->role) && run->flags.items[execution->flag].partner != NO_ROW)
        at = put_flow(at, run, execution, lane,
                      site->role == ROLE_SET_FLAG ? from + (to - from) / 2 : to);
    out_commit(drawing->out, at);
}

void own_trace_write(struct out_buffer *out, const struct trace_text *text, bool software_device)
{
    const struct core_run *run = text->run;
    struct drawing drawing = {.out = out, .text = text};

    trace_write_head(out, OWN_TRACE_SCHEMA, software_device);
    name_pipe(&drawing, run->sites.items[run->executions.items[0].site].own_trace_pipe, "");
    array_each (execution, &run->executions)
        draw(&drawing, execution);
    out_literal(out, TRACE_TAIL);
}
