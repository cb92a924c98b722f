#include "common/json_writer.h"

#include "common/number_text.h"
#include "common/text.h"
#include "common/text_scan.h"

#include <math.h>

static void write_control(struct out_buffer *out, unsigned char byte)
{
    static const char hex[] = "0123456789abcdef";
    const char escape[] = {'\\', 'u', '0', '0', hex[byte >> 4], hex[byte & 0xF]};

    out_write(out, escape, sizeof(escape));
}

static void write_characters(struct out_buffer *out, const char *text, size_t size)
{
    for (size_t i = 0; i < size;) {
        size_t length = text_utf8_length(text + i, size - i);

        if (text[i] == '"' || text[i] == '\\')
            out_literal(out, "\\");
        if (!length)
            out_literal(out, UTF8_REPLACEMENT);
        else if ((unsigned char)text[i] < ' ')
            write_control(out, (unsigned char)text[i]);
        else
            out_write(out, text + i, length);
        i += length ? length : 1;
    }
}

void json_write_escaped(struct out_buffer *out, const char *text, size_t size)
{
    if (size <= OUT_RESERVE_MAX && copy_if_plain(out_reserve(out, size), text, size, '\\'))
        out_commit(out, out->at + size);
    else
        write_characters(out, text, size);
}

void json_write_string(struct out_buffer *out, const char *text, size_t size)
{
    out_literal(out, "\"");
    json_write_escaped(out, text, size);
    out_literal(out, "\"");
}

void json_write_real(struct out_buffer *out, double value)
{
    if (isfinite(value))
        out_commit(out, trim_zeros(put_fixed(out_reserve(out, NUMBER_TEXT_MAX), value,
                                             NUMBER_DECIMALS_MAX)));
    else
        out_literal(out, "null");
}

static void break_line(struct json_writer *json)
{
    if (!json->indented)
        return;
    out_literal(json->out, "\n");
    for (unsigned i = 0; i < json->depth; i++)
        out_literal(json->out, "  ");
}

static void begin_value(struct json_writer *json, const char *key)
{
    if (json->after_value)
        out_literal(json->out, ",");
    if (json->depth)
        break_line(json);
    if (key) {
        json_write_string(json->out, key, strlen(key));
        out_literal(json->out, json->indented ? ": " : ":");
    }
    json->after_value = true;
}

void json_open(struct json_writer *json, const char *key, char bracket)
{
    begin_value(json, key);
    out_write(json->out, &bracket, 1);
    json->depth++;
    json->after_value = false;
}

void json_close(struct json_writer *json, char bracket)
{
    json->depth--;
    if (json->after_value)
        break_line(json);
    out_write(json->out, &bracket, 1);
    json->after_value = true;
    if (!json->depth)
        out_literal(json->out, "\n");
}

void json_put_string(struct json_writer *json, const char *key, const char *text)
{
    begin_value(json, key);
    json_write_string(json->out, text, strlen(text));
}

void json_put_int(struct json_writer *json, const char *key, int64_t value)
{
    begin_value(json, key);
    out_commit(json->out, put_int(out_reserve(json->out, NUMBER_TEXT_MAX), value));
}

void json_put_real(struct json_writer *json, const char *key, double value)
{
    begin_value(json, key);
    json_write_real(json->out, value);
}

void json_put_bool(struct json_writer *json, const char *key, bool value)
{
    begin_value(json, key);
    out_literal(json->out, value ? "true" : "false");
}

void json_put_verbatim(struct json_writer *json, const char *key, const char *text)
{
    begin_value(json, key);
    out_write(json->out, text, strlen(text));
}
