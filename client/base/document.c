#include "client/base/document.h"

#include "common/xalloc.h"

#include <stdarg.h>
#include <stdlib.h>

struct json_writer *document_begin(struct document *document, bool indented)
{
    *document = (struct document){.json = {.out = &document->out, .indented = indented}};
    out_init(&document->out, bytes_drain, &document->text);
    json_open(&document->json, NULL, '{');
    return &document->json;
}

char *document_end(struct document *document)
{
    json_close(&document->json, '}');
    out_finish(&document->out);
    char *text = xstrndup(document->text.items, document->text.count);
    array_free(&document->text);
    return text;
}

void document_put_format(struct json_writer *json, const char *key, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    json_put_string(json, key, text);
    free(text);
}
