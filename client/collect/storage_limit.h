/* --storage-limit: the oldest slices go, except those that later data cannot be read without. */
#pragma once

#include "client/base/array.h"
#include "common/error.h"

struct aging_slice {
    char *path;
    uint64_t size;
};

struct storage_limit {
    uint64_t megabytes;
    uint64_t held;
    struct ARRAY_OF(struct aging_slice) slices; /* oldest first */
    size_t deleted;
};

/* From a text such as "200MB". */
bool storage_limit_parse(const char *text, struct storage_limit *limit, struct error *error);

/* Takes a slice that has been closed, and deletes what that pushes out. */
void storage_limit_add(struct storage_limit *limit, const char *capture, const char *stem,
                       unsigned number, uint64_t size);

/* False if the capture lost nothing. */
bool storage_limit_explain(const struct storage_limit *limit, const char *capture,
                           struct error *why);

void storage_limit_free(struct storage_limit *limit);
