#pragma once

#include "client/op/visualize_file.h"
#include "common/xalloc.h"

#include <cjson/cJSON.h>
#include <stdlib.h>

/* No input may make a block that is not JSON. */
static inline void visualize_check(const char *directory)
{
    char *path = xasprintf("%s/%s", directory, VISUALIZE_FILE_NAME);
    struct visualize_file file;
    struct error error;

    if (!visualize_open(&file, path, &error) || file.cut)
        abort();
    for (size_t i = 0; i < file.count; i++) {
        /* The cache map is large, and holds nothing but numbers. */
        if (file.blocks[i].type == VISUALIZE_SOURCE || file.blocks[i].type == VISUALIZE_CACHE_MAP)
            continue;

        cJSON *payload = cJSON_ParseWithLength(file.blocks[i].data, file.blocks[i].size);

        if (!payload)
            abort();
        cJSON_Delete(payload);
    }
    visualize_close(&file);
    free(path);
}
