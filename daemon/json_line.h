/* cJSON keeps no positions; this finds them again, for error messages. */
#pragma once

#include <cjson/cJSON.h>

/* The line, from 1, on which `node`'s value begins in the text that `root` was parsed from. */
size_t json_line(const char *text, size_t size, const cJSON *root, const cJSON *node);
