#include "client/base/text_list.h"

#include "common/text.h"
#include "common/xalloc.h"

void text_list_format(struct text_list *list, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    *array_push(list) = text;
}

bool text_list_add_new(struct text_list *list, const char *text)
{
    array_each (known, list)
        if (text_equal(*known, text))
            return false;
    *array_push(list) = xstrdup(text);
    return true;
}

void text_list_put_json(struct json_writer *json, const char *key, const struct text_list *list)
{
    json_open(json, key, '[');
    array_each (text, list)
        json_put_string(json, NULL, *text);
    json_close(json, ']');
}

void text_list_free(struct text_list *list)
{
    array_each (text, list)
        free(*text);
    array_free(list);
}
