/* Puts the input in the place of one file of a sound board dump, and runs every writer on it. */
#include "tests/fuzz/fuzz.h"

#include "client/op/board/board.h"
#include "client/op/visualize_file.h"
#include "common/io.h"
#include "common/xalloc.h"

#include <fcntl.h>
#include <stdlib.h>

/* No input may make a block that is not JSON. */
static void check_blocks(const char *directory)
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

        cJSON *payload = visualize_json(&file, file.blocks[i].type, &error);

        if (!payload)
            abort();
        cJSON_Delete(payload);
    }
    visualize_close(&file);
    free(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *directory = fuzz_setting("FUZZ_KERNEL");
    struct error error;

    if (!io_replace_file(AT_FDCWD, fuzz_setting("FUZZ_FILE"), data, size, &error))
        abort();
    if (board_parse(directory, false, &error))
        check_blocks(directory);
    else if (error.code != ERROR_INVALID)
        abort();
    return 0;
}
