/* Sentences for the verdict. Each is kept once, and their number is bounded. */
#pragma once

#include "client/base/text_list.h"

#include <stdbool.h>

/* All zeros at first. */
struct remarks {
    struct text_list problems; /* any of them makes the capture incomplete */
    struct text_list notes;
};

void remarks_add_note(struct remarks *remarks, const char *format, ...) PRINTF_LIKE(2);

/* False if it was known already, and so need not be printed again. */
bool remarks_add_problem(struct remarks *remarks, const char *text);

void remarks_free(struct remarks *remarks);
