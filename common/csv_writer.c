#include "common/csv_writer.h"

#include "common/text.h"
#include "common/text_scan.h"

static bool starts_formula(char first)
{
    return first == '=' || first == '+' || first == '-' || first == '@' || first == '\t' ||
           first == '\r';
}

static bool needs_quotes(const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (text[i] == ',' || text[i] == '"' || text[i] == '\n' || text[i] == '\r')
            return true;
    return false;
}

static void write_escaped(struct out_buffer *out, const char *text, size_t size)
{
    for (size_t i = 0; i < size;) {
        size_t length = text[i] ? text_utf8_length(text + i, size - i) : 0;

        if (!length)
            out_literal(out, UTF8_REPLACEMENT);
        else if (text[i] == '"')
            out_literal(out, "\"\"");
        else
            out_write(out, text + i, length);
        i += length ? length : 1;
    }
}

/* Writes the text as it is, unless it holds `other` or anything to escape. */
static inline bool write_plain(struct out_buffer *out, const char *text, size_t size,
                               unsigned char other)
{
    if (size > OUT_RESERVE_MAX)
        return false;

    char *at = out_reserve(out, size);

    if (!copy_if_plain(at, text, size, other))
        return false;
    out_commit(out, at + size);
    return true;
}

static inline void write_field(struct out_buffer *out, const char *text, size_t size, bool formula)
{
    if (!formula && write_plain(out, text, size, ','))
        return;

    const char *quote = needs_quotes(text, size) ? "\"" : "";

    out_literal(out, quote);
    if (formula)
        out_literal(out, "'");
    write_escaped(out, text, size);
    out_literal(out, quote);
}

void csv_write_text(struct out_buffer *out, const char *text, size_t size)
{
    write_field(out, text, size, size && starts_formula(text[0]));
}

void csv_write_verbatim(struct out_buffer *out, const char *text, size_t size)
{
    write_field(out, text, size, false);
}

void csv_write_in_quotes(struct out_buffer *out, const char *text, size_t size)
{
    out_literal(out, "\"\"\"");
    if (!write_plain(out, text, size, '"'))
        write_escaped(out, text, size);
    out_literal(out, "\"\"\"");
}
