/* A list that owns its texts. */
#pragma once

#include "client/base/array.h"
#include "common/json_writer.h"

#include <stdlib.h>

struct text_list ARRAY_OF(char *);

void text_list_format(struct text_list *list, const char *format, ...) PRINTF_LIKE(2);

/* Appends a copy. False, adding nothing, if the list has that text. */
bool text_list_add_new(struct text_list *list, const char *text);

/* As an array of strings. */
void text_list_put_json(struct json_writer *json, const char *key, const struct text_list *list);

void text_list_free(struct text_list *list);
