#include "client/op/simulator/traces.h"

#include <stdio.h>

enum {
    UNITS_PER_CORE = 3,
    TRACK_TEXT_SIZE = 96,
    EVENT_REST_MAX = 1024,
};

struct track {
    char text[TRACK_TEXT_SIZE]; /* the members pid and tid, and the key of ts */
    size_t length;
    uint64_t last_end; /* flags do not count */
};

struct drawing {
    struct out_buffer *out;
    const struct trace_text *text;
    char core[CORE_NAME_SIZE];
    struct track tracks[PIPE_COUNT];
};

static void write_sort_index(struct drawing *drawing, const char *separator, const char *kind,
                             const char *thread, unsigned index)
{
    trace_printf(drawing->out,
                 "%s{\"args\":{\"sort_index\":%u},\"name\":\"%s_sort_index\",\"ph\":\"M\","
                 "\"pid\":\"%s\",\"tid\":\"%s\"}",
                 separator, index, kind, drawing->core, thread);
}

/* Ends the event. */
static inline char *put_place(char *at, const struct track *track, char phase, uint64_t time)
{
    at = put_literal(at, ",\"ph\":\"");
    *at++ = phase;
    memcpy(at, track->text, sizeof(track->text));
    return put_literal(put_trace_time(at + track->length, time), "}");
}

static char *put_flag_id(char *at, const struct drawing *drawing, const struct flag_link *link)
{
    at = put_literal(put_literal(at, ",\"id\":\""), drawing->core);
    return put_literal(put_uint(put_literal(at, "_"), link->id), "\"");
}

/* A flag is a begin and an end, and the viewer finds its partner by their common id. */
static char *put_flag(char *at, const struct drawing *drawing, const struct execution *execution,
                      uint64_t from, uint64_t to)
{
    const struct core_run *run = drawing->text->run;
    const struct site *site = &run->sites.items[execution->site];
    const struct flag_link *link = &run->flags.items[execution->flag];
    const struct track *track = &drawing->tracks[site->pipe];
    struct piece label = drawing->text->sites.items[execution->site].label;
    bool sets = site->role == ROLE_SET_FLAG;

    at = put_place(put_flag_id(at, drawing, link), track, 'B', from);
    at = put_literal(at, ",{\"args\":{");
    at = mempcpy(at, drawing->text->bytes.items + label.offset + 1, label.length - 1);
    at = put_place(put_flag_id(at, drawing, link), track, 'E', to);
    if (link->partner == NO_ROW)
        return at;

    const char *own = pipe_rows[site->pipe].name;
    const char *other = pipe_rows[run->sites.items[link->partner].pipe].name;

    at = put_literal(put_literal(at, ",{\"cat\":\""), sets ? own : other);
    at = put_literal(put_literal(put_literal(at, "To"), sets ? other : own), "\"");
    at = put_literal(put_flag_id(at, drawing, link), ",\"name\":\"flow\"");
    return put_place(at, track, sets ? 's' : 't', to);
}

static void draw(struct drawing *drawing, const struct execution *execution)
{
    const struct site *site = &drawing->text->run->sites.items[execution->site];
    struct track *track = &drawing->tracks[site->pipe];
    uint32_t megahertz = drawing->text->megahertz;
    uint64_t from = trace_time(drawn_start(site, execution, track->last_end), megahertz);
    uint64_t to = trace_time(execution->end, megahertz);

    trace_write_opening(drawing->out, drawing->text, execution);

    char *at = out_reserve(drawing->out, EVENT_REST_MAX);

    if (role_is_flag(site->role)) {
        at = put_flag(at, drawing, execution, from, to);
    } else {
        at = put_place(put_trace_time(put_literal(at, ",\"dur\":"), to - from), track, 'X', from);
        track->last_end = execution->end;
    }
    out_commit(drawing->out, at);
}

void merged_trace_write_core(struct out_buffer *out, const struct trace_text *text,
                             struct core_id id, bool is_first)
{
    struct drawing drawing = {.out = out, .text = text};

    core_id_format(id, drawing.core);
    write_sort_index(&drawing, is_first ? "" : ",", "process", "NA",
                     UNITS_PER_CORE * id.number + (id.unit == UNIT_VECTOR ? 2 + id.sub : 1));
    for (enum pipe pipe = 0; pipe < PIPE_COUNT; pipe++) {
        struct track *track = &drawing.tracks[pipe];

        track->length = (size_t)snprintf(track->text, sizeof(track->text),
                                         "\",\"pid\":\"%s\",\"tid\":\"%s\",\"ts\":", drawing.core,
                                         pipe_rows[pipe].name);
        write_sort_index(&drawing, ",", "thread", pipe_rows[pipe].name, pipe_rows[pipe].sort_index);
    }
    array_each (execution, &text->run->executions)
        draw(&drawing, execution);
}
