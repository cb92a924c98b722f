/* Puts the input in the place of one file of a sound board dump, and runs every writer on it. */
#include "tests/fuzz/fuzz.h"

#include "client/op/board/board.h"
#include "common/io.h"
#include "tests/fuzz/visualize_check.h"

#include <fcntl.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *directory = fuzz_setting("FUZZ_KERNEL");
    struct error error;

    if (!io_replace_file(AT_FDCWD, fuzz_setting("FUZZ_FILE"), data, size, &error))
        abort();
    if (board_parse(directory, false, &error))
        visualize_check(directory);
    else if (error.code != ERROR_INVALID)
        abort();
    return 0;
}
