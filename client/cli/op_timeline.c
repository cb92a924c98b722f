#include "client/cli/op_timeline.h"

#include "client/base/folders.h"
#include "client/cli/op_run.h"
#include "client/op/board/board.h"
#include "client/op/opprof_directory.h"
#include "client/op/run/config.h"
#include "client/op/simulator/run.h"
#include "client/probe/replay/saved_launch.h"
#include "common/install_path.h"
#include "common/io.h"
#include "common/xalloc.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

void op_timeline_prepare(const struct op_timeline *timeline, struct environment *environment)
{
    environment_set(environment, SAVED_LAUNCH_VARIABLE,
                    op_metrics_have(timeline->options->metrics, OP_METRIC_TIMELINE_DETAIL) ? "1"
                                                                                           : NULL);
}

static enum runtime_magic magic_of(enum board_type type)
{
    if (type == BOARD_TYPE_VECTOR)
        return RUNTIME_MAGIC_VECTOR;
    return type == BOARD_TYPE_CUBE ? RUNTIME_MAGIC_CUBE : RUNTIME_MAGIC_MIXED;
}

static bool simulate(struct op_timeline *timeline, struct simulator_run *run,
                     const struct board_kernel *kernel, struct error *error)
{
    char launcher[PATH_MAX];
    char *magic = xasprintf("%u", magic_of(kernel->type));
    char *scratch = xasprintf("%s/tmp_timeline", run->board_directory);
    char *words[] = {launcher, kernel->dump, SAVED_LAUNCH_MODE, magic, NULL};
    struct options options = {.words = words, .op.launch_count.value = 1};
    struct op_nesting nesting = {.root = scratch};
    struct op_mode mode = simulator_run_mode(run);

    mode.nesting = &nesting;

    bool simulated =
        install_path(INSTALL_KERNEL_LAUNCHER, launcher, error) &&
        installation_find(&run->installation, kernel->soc_name, kernel->collection.simulated,
                          error) &&
        (mkdir(scratch, IO_DIRECTORY_MODE) == 0 || error_errno(error, "Cannot make %s", scratch)) &&
        (op_run(&options, &mode) == 0 || nesting.was_interrupted ||
         error_set(error, ERROR_DEVICE,
                   "Its run on the simulator failed. A kernel that finds pointers in device memory "
                   "cannot be moved there: use msprof op simulator for it."));

    timeline->stopped = nesting.was_interrupted;
    folder_remove(scratch);
    free(scratch);
    free(magic);
    return simulated;
}

bool op_timeline_add(struct op_timeline *timeline, const char *directory, bool is_one_of_many,
                     struct error *error)
{
    struct simulator_run run = {
        .wishes = {.with_flags = true,
                   .core_ids = timeline->options->core_ids,
                   .is_one_of_many = is_one_of_many},
        .keeps_logs = timeline->options->dump,
        .runs_launcher = true,
        .board_directory = directory,
    };
    char *dump = xasprintf("%s/" OP_DUMP_DIRECTORY, directory);
    /* If a launch was to be saved and is not, the library has said why. */
    bool wanted = !timeline->stopped && folder_holds(dump, SAVED_LAUNCH_FILE);
    struct board_kernel *kernel = wanted ? board_load(dump, 0, error) : NULL;
    bool added = !wanted || (kernel && simulate(timeline, &run, kernel, error));

    if (kernel && !added)
        error_format(error, error->code, "TimelineDetail is missing for %s. %s", kernel->name,
                     error->text);
    if (kernel)
        board_free(kernel);
    op_timeline_discard(directory);
    free(dump);
    return added;
}

void op_timeline_discard(const char *directory)
{
    char *saved = xasprintf("%s/" OP_DUMP_DIRECTORY "/" SAVED_LAUNCH_FILE, directory);

    unlink(saved);
    free(saved);
}
