/* A small JSON text, built in memory. */
#pragma once

#include "client/base/array.h"
#include "common/json_writer.h"

struct document {
    struct json_writer json;
    struct out_buffer out;
    struct byte_list text;
};

/* Opens the outermost object. The document must not move until it is ended. */
struct json_writer *document_begin(struct document *document, bool indented);

/* Closes the object. The caller frees the text. */
char *document_end(struct document *document);

/* A number as a JSON string, as the vendor's files have many. */
void document_put_format(struct json_writer *json, const char *key, const char *format, ...)
    PRINTF_LIKE(3);
