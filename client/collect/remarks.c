#include "client/collect/remarks.h"

#include "common/text.h"
#include "common/xalloc.h"

enum {
    MAX_REMARKS = 256
};

bool text_list_add(struct text_list *list, const char *text)
{
    if (list->count >= MAX_REMARKS)
        text = "There were more remarks than are kept.";
    array_each (known, list) {
        if (text_equal(*known, text))
            return false;
    }
    *array_push(list) = xstrdup(text);
    return true;
}

void remarks_add_note(struct remarks *remarks, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    text_list_add(&remarks->notes, text);
    free(text);
}

bool remarks_add_problem(struct remarks *remarks, const char *text)
{
    return text_list_add(&remarks->problems, text);
}

void remarks_free(struct remarks *remarks)
{
    text_list_free(&remarks->problems);
    text_list_free(&remarks->notes);
}
