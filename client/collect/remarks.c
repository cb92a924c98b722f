#include "client/collect/remarks.h"

#include "common/xalloc.h"

enum {
    MAX_REMARKS = 256
};

static bool add(struct text_list *list, const char *text)
{
    return text_list_add_new(
        list, list->count < MAX_REMARKS ? text : "There were more remarks than are kept.");
}

void remarks_add_note(struct remarks *remarks, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    add(&remarks->notes, text);
    free(text);
}

bool remarks_add_problem(struct remarks *remarks, const char *text)
{
    return add(&remarks->problems, text);
}

void remarks_free(struct remarks *remarks)
{
    text_list_free(&remarks->problems);
    text_list_free(&remarks->notes);
}
