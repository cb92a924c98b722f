#include "client/op/simulator/trace_text.h"

#include "common/json_writer.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

void trace_printf(struct out_buffer *out, const char *format, ...)
{
    char *at = out_reserve(out, OUT_RESERVE_MAX);
    va_list arguments;

    va_start(arguments, format);

    int length = vsnprintf(at, OUT_RESERVE_MAX, format, arguments);

    va_end(arguments);
    out_commit(out, at + MIN_OF(MAX_OF(length, 0), OUT_RESERVE_MAX - 1));
}

static const char *colour_of(const struct site *site)
{
    if (role_is_flag(site->role))
        return site->role == ROLE_SET_FLAG ? "black" : "yellow";
    return pipe_rows[site->pipe].colour;
}

static struct piece piece_since(const struct out_buffer *out, uint64_t begin)
{
    return (struct piece){begin, out_position(out) - begin};
}

static struct site_text make_site_text(struct out_buffer *out, const struct site *site,
                                       struct string name, struct string stack)
{
    struct site_text text;
    uint64_t opening = out_position(out);

    out_literal(out, ",{\"args\":{\"code\":\"");

    uint64_t begin = out_position(out);

    json_write_escaped(out, stack.text, stack.length);
    text.code = piece_since(out, begin);
    out_literal(out, "\",\"detail\":\"");
    text.opening = piece_since(out, opening);

    begin = out_position(out);
    trace_printf(out, "\",\"pc_addr\":\"0x%" PRIx64, site->pc);
    text.address = piece_since(out, begin);

    begin = out_position(out);
    trace_printf(out, "\"},\"cname\":\"%s\",\"name\":", colour_of(site));
    json_write_string(out, name.text, name.length);
    text.label = piece_since(out, begin);
    return text;
}

void trace_text_make(struct trace_text *text, const struct core_run *run,
                     const struct core_figures *figures, uint32_t megahertz)
{
    struct out_buffer out;

    *text = (struct trace_text){.run = run, .megahertz = megahertz};
    out_init(&out, bytes_drain, &text->bytes);
    for (size_t row = 0; row < run->sites.count; row++) {
        const struct site *site = &run->sites.items[row];

        *array_push(&text->sites) =
            make_site_text(&out, site, pool_get(&run->names, site->name),
                           pool_get(&figures->stacks, figures->codes.items[row].stack));
    }
    out_finish(&out);
}

void trace_text_free(struct trace_text *text)
{
    array_free(&text->sites);
    array_free(&text->bytes);
}

static inline void write_bytes(struct out_buffer *out, const char *bytes, size_t length)
{
    if (LIKELY(length <= OUT_RESERVE_MAX))
        out_commit(out, mempcpy(out_reserve(out, length), bytes, length));
    else
        out_write(out, bytes, length);
}

static inline void write_piece(struct out_buffer *out, const struct trace_text *text,
                               struct piece piece)
{
    write_bytes(out, text->bytes.items + piece.offset, piece.length);
}

void trace_write_opening(struct out_buffer *out, const struct trace_text *text,
                         const struct execution *execution)
{
    const struct site *site = &text->run->sites.items[execution->site];
    const struct site_text *own = &text->sites.items[execution->site];

    if (UNLIKELY(site->pipe == PIPE_USER_MARK)) {
        out_literal(out, ",{\"args\":{\"trace_start\":\"");
        write_piece(out, text, own->code);
        out_literal(out, "\",\"trace_stop\":\"");
        write_piece(out, text, text->sites.items[execution->closing_site].code);
    } else {
        /* The grammar lets nothing into a detail that JSON would have to escape. */
        write_piece(out, text, own->opening);
        write_bytes(out, execution_detail(text->run, execution), execution->detail_length);
        write_piece(out, text, own->address);
        if (execution->bytes && !role_is_flag(site->role)) {
            out_literal(out, "\",\"process_bytes\":\"");
            out_commit(out, put_uint(out_reserve(out, NUMBER_TEXT_MAX), execution->bytes));
        }
    }
    write_piece(out, text, own->label);
}

void trace_write_head(struct out_buffer *out, unsigned schema, bool software_device)
{
    trace_printf(out,
                 "{\"displayTimeUnit\":\"ns\",\"profilingType\":\"op\",\"schemaVersion\":%u,%s"
                 "\"traceEvents\":[",
                 schema, software_device ? "\"simulated\":\"software device\"," : "");
}
