/*
 * The text of pipeline events. All that depends only on an instruction's site is made once, so an
 * event is a few copies and two numbers. Every event begins with a comma.
 */
#pragma once

#include "client/op/simulator/core_figures.h"
#include "common/number_text.h"

#define PICOSECONDS_PER_US 1000000U

/* A part of trace_text.bytes. */
struct piece {
    size_t offset;
    size_t length;
};

struct site_text {
    struct piece code;    /* the stack, escaped */
    struct piece opening; /* from the comma to the detail */
    struct piece address; /* after the detail */
    struct piece label;   /* the end of the arguments, the colour and the name */
};

struct trace_text {
    const struct core_run *run;
    uint32_t megahertz;
    struct byte_list bytes;
    struct ARRAY_OF(struct site_text) sites;
};

void trace_text_make(struct trace_text *text, const struct core_run *run,
                     const struct core_figures *figures, uint32_t megahertz);
void trace_text_free(struct trace_text *text);

/* An event up to and including its name. */
void trace_write_opening(struct out_buffer *out, const struct trace_text *text,
                         const struct execution *execution);

void trace_printf(struct out_buffer *out, const char *format, ...) PRINTF_LIKE(2);

/* The document up to its first event, which must come without its comma. */
void trace_write_head(struct out_buffer *out, unsigned schema, bool software_device);

/* Times are whole picoseconds: 32-bit floats, the vendor's choice, lose ticks after 9 ms. */
static inline uint64_t trace_time(uint64_t ticks, uint32_t megahertz)
{
    return (ticks * PICOSECONDS_PER_US + megahertz / 2) / megahertz;
}

static inline char *put_trace_time(char *at, uint64_t picoseconds)
{
    at = put_uint(at, picoseconds / PICOSECONDS_PER_US);
    *at++ = '.';
    return trim_zeros(put_digits(at, number_digits(picoseconds % PICOSECONDS_PER_US), 6));
}

/*
 * Where an instruction is drawn from. `pipe_end` is the latest earlier end on its pipe: a wait that
 * was queued behind other work is not waiting until that has ended.
 */
static inline uint64_t drawn_start(const struct site *site, const struct execution *execution,
                                   uint64_t pipe_end)
{
    if (site->role == ROLE_SET_FLAG || site->role == ROLE_BARRIER)
        return execution->end - (execution->end > 0);
    if (site->role == ROLE_WAIT_FLAG && execution->start < pipe_end && pipe_end < execution->end)
        return pipe_end;
    return execution->start;
}
