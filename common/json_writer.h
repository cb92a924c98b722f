/*
 * JSON text from any bytes: values for bulk output, where the caller writes the punctuation, and a
 * streaming writer that keeps track of it. Bytes that are not UTF-8 become U+FFFD; a number that is
 * not finite becomes null. Failures stay in the out_buffer.
 */
#pragma once

#include "common/out_buffer.h"

#include <stdbool.h>

/* The inside of a string, without its quotes. */
void json_write_escaped(struct out_buffer *out, const char *text, size_t size);
void json_write_string(struct out_buffer *out, const char *text, size_t size);
/* Up to nine decimals. */
void json_write_real(struct out_buffer *out, double value);

/* Start with {.out = buffer}; `indented` puts each member on a line. */
struct json_writer {
    struct out_buffer *out;
    bool indented;
    bool after_value;
    unsigned depth;
};

/* `key` names the member inside an object, and is NULL elsewhere. A bracket is '{' or '[', '}' or
 * ']'. */
void json_open(struct json_writer *json, const char *key, char bracket);
void json_close(struct json_writer *json, char bracket);
void json_put_string(struct json_writer *json, const char *key, const char *text);
void json_put_int(struct json_writer *json, const char *key, int64_t value);
void json_put_real(struct json_writer *json, const char *key, double value);
void json_put_bool(struct json_writer *json, const char *key, bool value);
/* `text` is a JSON value already. */
void json_put_verbatim(struct json_writer *json, const char *key, const char *text);
