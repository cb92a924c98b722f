/* JSON documents as people save them: with a BOM, CRLF, UTF-16 or any spacing. */
#pragma once

#include "common/error.h"

#include <cjson/cJSON.h>
#include <stdint.h>

/* Two integers below this can be added or subtracted without overflow. */
#define JSON_INTEGER_LIMIT (INT64_C(1) << 62)

enum {
    JSON_MAX_BYTES = 10 << 20,
    JSON_MAX_DEPTH = 64,
};

/*
 * The caller frees the result with cJSON_Delete. A syntax error is ERROR_INVALID and names the
 * file, line and column; a missing file is ERROR_NOT_FOUND.
 */
cJSON *json_read_file(int dir_fd, const char *path, struct error *error);
cJSON *json_read_text(const char *text, size_t size, const char *name, struct error *error);

/* Members of objects. `object` may be NULL. A missing or non-text member gives "". */
const char *json_member_text(const cJSON *object, const char *key);

/* The member as an integer, whether it is written as a number or as text. Else `fallback`. */
int64_t json_member_integer(const cJSON *object, const char *key, int64_t fallback);

/* Whether `node` is a whole number within the bounds. It may be NULL. */
bool json_whole_number(const cJSON *node, uint64_t minimum, uint64_t maximum, uint64_t *value);
