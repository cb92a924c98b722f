/*
 * Puts the input in the place of one simulator log, and runs every writer and the reader of the
 * results. Without a chip, the input takes the place of a result, and only that reader runs.
 */
#include "tests/fuzz/fuzz.h"

#include "client/base/folders.h"
#include "client/op/simulator/results.h"
#include "client/op/simulator/saved.h"
#include "common/io.h"
#include "common/xalloc.h"
#include "tests/fuzz/visualize_check.h"

#include <fcntl.h>

static bool load(const char *directory)
{
    struct saved_simulation simulation;
    struct error error;

    if (!saved_simulation_load(&simulation, directory, &error))
        return false;
    saved_simulation_free(&simulation);
    return true;
}

static void parse(const char *directory, const char *soc)
{
    char *dump = xasprintf("%s/dump", directory);
    char *results = xasprintf("%s/" SIMULATOR_DIRECTORY, directory);
    struct pool warnings = {0};
    struct results_request request = {.dump_directory = dump,
                                      .kernel_directory = directory,
                                      .with_flags = true,
                                      .throughput = THROUGHPUT_WANTED,
                                      .warnings = &warnings};
    struct error error;

    if (simulated_soc_find(soc, &request.soc, &error) && simulator_results_make(&request, &error)) {
        visualize_check(results);
        if (!load(directory))
            abort();
    } else if (error.code != ERROR_INVALID) {
        abort();
    }
    folder_remove(results);
    pool_free(&warnings);
    free(results);
    free(dump);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *soc = fuzz_setting("FUZZ_SOC");
    struct error error;

    if (!io_replace_file(AT_FDCWD, fuzz_setting("FUZZ_FILE"), data, size, &error))
        abort();
    if (*soc)
        parse(fuzz_setting("FUZZ_KERNEL"), soc);
    else
        load(fuzz_setting("FUZZ_KERNEL"));
    return 0;
}
