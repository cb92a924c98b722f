#include "client/op/simulator/run.h"

#include "client/base/folders.h"
#include "client/op/opprof_directory.h"
#include "client/op/run/dumps.h"
#include "client/op/simulator/live_logs.h"
#include "client/op/simulator/settings.h"
#include "client/op/source_lines.h"
#include "client/probe/replay/kernel_name.h"
#include "client/probe/replay/runtime.h"
#include "common/ascend/op_dump.h"
#include "common/install_path.h"
#include "common/io.h"
#include "common/log.h"
#include "common/path.h"
#include "common/text.h"
#include "common/variables.h"
#include "common/xalloc.h"

#include <dirent.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define LIVE_DIRECTORY "device0/" OPPROF_LIVE_DIRECTORY

static bool prepare_settings(const struct simulator_run *run, struct environment *environment,
                             struct error *error)
{
    char *directory = xasprintf("%s/config", run->live_directory);
    bool written = false;
    bool prepared =
        (path_make_directories(directory, IO_DIRECTORY_MODE) ||
         error_errno(error, "Cannot make %s", directory)) &&
        simulator_settings_write(&run->installation, run->wishes.throughput != THROUGHPUT_UNWANTED,
                                 directory, &written, error);

    if (written)
        environment_set(environment, "CAMODEL_CONFIG_PATH", directory);
    free(directory);
    return prepared;
}

static bool add_link(const struct simulator_run *run, const char *name, const char *target,
                     struct error *error)
{
    char *link = xasprintf("%s/%s", run->live_directory, name);
    bool linked = symlink(target, link) == 0 || error_errno(error, "Cannot make %s", link);

    free(link);
    return linked;
}

/*
 * CANN's libraries reach the runtime through calls that a preloaded simulator takes over. The
 * software device has them all in one file, of which a program that opens it would get a second.
 */
static bool link_software_device(const struct simulator_run *run, struct error *error)
{
    char libraries[PATH_MAX];

    if (!install_path(INSTALL_SIM_LIBRARIES, libraries, error))
        return false;

    char *simulator = xasprintf("%s/" SIMULATOR_LIBRARY, run->installation.directory);
    DIR *listing = opendir(libraries);
    bool linked = add_link(run, RUNTIME_LIBRARY, simulator, error);

    for (struct dirent *entry; listing && linked && (entry = readdir(listing));) {
        char target[NAME_MAX + 1] = "";

        if (readlinkat(dirfd(listing), entry->d_name, target, NAME_MAX) > 0 &&
            text_equal(target, RUNTIME_LIBRARY))
            linked = add_link(run, entry->d_name, simulator, error);
    }
    if (listing)
        closedir(listing);
    free(simulator);
    return linked;
}

/* With our launcher, whatever asks for the runtime by name gets no card's, as with the vendor's. */
static bool hide_runtime(const struct simulator_run *run, struct environment *environment,
                         struct error *error)
{
    char replay[PATH_MAX];

    if (!run->runs_launcher && !run->installation.is_software_device)
        return true;
    if (!strpbrk(run->live_directory, ENVIRONMENT_LIST_SEPARATORS))
        environment_put_first(environment, "LD_LIBRARY_PATH", run->live_directory);
    return run->runs_launcher ? install_path(INSTALL_REPLAY, replay, error) &&
                                    add_link(run, RUNTIME_LIBRARY, replay, error)
                              : link_software_device(run, error);
}

static bool prepare(void *context, struct environment *environment, const char *root,
                    struct error *error)
{
    struct simulator_run *run = context;
    const struct installation *installation = &run->installation;
    char absolute[PATH_MAX];

    if (!environment_check_listable(installation->directory, "Link to it.", error) ||
        !path_absolute(root, absolute, error) ||
        (installation->is_software_device && !environment_add_sim_libraries(environment, error)))
        return false;
    run->live_directory = xasprintf("%s/" LIVE_DIRECTORY, absolute);
    environment_put_first(environment, "LD_LIBRARY_PATH", installation->directory);
    environment_put_last(environment, "LD_PRELOAD", SIMULATOR_LIBRARY);
    environment_set(environment, VARIABLE_SIMULATOR_LOGS, run->live_directory);
    environment_set(environment, VARIABLE_SIMULATOR_SOC, installation->soc.name);
    environment_set(environment, "IS_SIMULATOR_ENV", "true");
    environment_set(environment, "GE_INIT_DISABLE", "1");
    /* The logs come as files, and a simulator has no cards to choose from. */
    environment_set(environment, "ENABLE_CA_LOG_TRANS", NULL);
    environment_set(environment, VARIABLE_VISIBLE_DEVICES, NULL);
    if (installation->is_software_device)
        log_info("Simulating %s on the software device, whose model does not predict real chips.",
                 installation->soc.name);
    else
        log_info("Simulating %s with %s/" SIMULATOR_LIBRARY ".", installation->soc.name,
                 installation->directory);
    return prepare_settings(run, environment, error) && hide_runtime(run, environment, error);
}

static bool keeps_logs(const struct simulator_run *run)
{
    return run->keeps_logs || run->installation.soc.family != SIMULATED_A2;
}

/* The caller frees it. */
static char *dump_in(const struct simulator_run *run, const char *kernel_directory)
{
    return xasprintf("%s/" OP_DUMP_DIRECTORY,
                     run->board_directory ? run->board_directory : kernel_directory);
}

static bool begin(void *context, struct error *error)
{
    const struct simulator_run *run = context;

    return live_logs_clear(run->live_directory, error);
}

static bool end(void *context, const struct dump *dump, bool is_whole, struct error *error)
{
    const struct simulator_run *run = context;
    struct origin origin = {.unfinished = !is_whole,
                            .software_device = run->installation.is_software_device,
                            .start_pc = run->board_directory ? source_start_pc(dump->path) : 0};
    char *target = dump_in(run, dump->directory);
    size_t length;
    const char *name = kernel_name_plain(dump->name, &length);

    snprintf(origin.kernel, sizeof(origin.kernel), "%.*s", (int)length, name);
    text_copy(origin.soc, sizeof(origin.soc), run->installation.soc.name);

    bool taken = origin_write(&origin, target, error) &&
                 live_logs_take(run->live_directory, target, keeps_logs(run), error);

    free(target);
    return taken;
}

static void tidy(void *context, const char *root UNUSED)
{
    struct simulator_run *run = context;

    if (!run->live_directory)
        return;
    folder_remove(run->live_directory);
    rmdir(dirname(run->live_directory));
    free(run->live_directory);
    run->live_directory = NULL;
}

/* Logs that could not be parsed stay, for --export. */
static bool parse(void *context, const char *directory, bool is_one_of_many, struct error *error)
{
    const struct simulator_run *run = context;
    struct results_request request = run->wishes;
    char *dump = dump_in(run, directory);

    request.dump_directory = dump;
    request.kernel_directory = run->board_directory ? run->board_directory : directory;
    request.soc = run->installation.soc;
    request.is_one_of_many |= is_one_of_many;
    origin_read(&request.origin, dump);

    bool made = simulator_results_make(&request, error);

    if (made && !keeps_logs(run))
        live_logs_remove(dump);
    free(dump);
    return made;
}

struct op_mode simulator_run_mode(struct simulator_run *run)
{
    return (struct op_mode){.method = REPLAY_SIMULATE,
                            .context = run,
                            .prepare = prepare,
                            .begin = begin,
                            .end = end,
                            .tidy = tidy,
                            .parse = parse};
}
