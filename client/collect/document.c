#include "client/collect/document.h"

#include "common/xalloc.h"

#include <stdarg.h>
#include <stdio.h>

static int gather(void *target, const void *data, size_t size)
{
    struct byte_list *text = target;

    memcpy(array_extend(text, size), data, size);
    return 0;
}

struct json_writer *document_begin(struct document *document, bool indented)
{
    *document = (struct document){.json = {.out = &document->out, .indented = indented}};
    out_init(&document->out, gather, &document->text);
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
    char text[ERROR_TEXT_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    json_put_string(json, key, text);
}
