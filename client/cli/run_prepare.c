#include "client/cli/run.h"

#include "client/cli/commands.h"
#include "client/cli/job_settings.h"
#include "common/log.h"

#include <stdlib.h>
#include <unistd.h>

static bool check_windows(const struct run *run, struct error *error)
{
    const struct options *options = run->options;

    if (options->pids && !options->dynamic)
        return options_refuse(error, "The argument --dynamic=on is necessary with --pid. Add it.");
    if (!options->dynamic)
        return true;
    if (run->has_application == (options->pids != NULL))
        return options_refuse(error,
                              "The argument --dynamic=on takes an application or --pid. Give one.");
    if (options->delay.given || options->duration.given || options->sys_devices ||
        options->sys_period.given)
        return options_refuse(
            error, "The arguments --delay, --duration, --sys-devices and --sys-period are "
                   "forbidden with --dynamic=on. Remove them.");
    if (options->pids && (options->environment || options->framework != OPTION_FRAMEWORK_AUTO))
        log_warning("The arguments --environment and --framework are useless with --pid.");
    return true;
}

static bool check_system_mode(const struct run *run, struct error *error)
{
    const Profd__Settings *settings = &run->request.settings;

    if (!run->options->sys_period.given)
        return options_refuse(error,
                              "The argument --sys-period is necessary without an application. Say "
                              "how many seconds to sample.");
    if (run->options->host.sources && !run->options->host.pid.given)
        return options_refuse(error,
                              "The argument --host-sys-pid is necessary with --host-sys and no "
                              "application. Name the process to sample.");
    return !run->options->sys_devices || settings->core_period || settings->memory_period ||
           settings->io_period || settings->interconnection_period ||
           options_refuse(error, "The argument --sys-devices needs something to sample. Add "
                                 "--sys-hardware-mem=on, --sys-io-profiling=on, "
                                 "--sys-interconnection-profiling=on or --ai-core=on.");
}

/* As the vendor's: beside the program only where --application names it by a path. */
static bool open_results(struct run *run, struct error *error)
{
    const struct options *options = run->options;
    const char *program = options->application ? run->application.arguments.items[0] : NULL;
    char *path = options->output ? results_expand(options->output, getpid(), error)
                                 : results_default(program);
    bool opened = path && results_open(&run->results, path, error);

    free(path);
    return opened;
}

static bool prepare_application(struct run *run, struct error *error)
{
    const struct options *options = run->options;
    struct environment *environment = &run->environment;

    if (!application_init(&run->application, options->application, options->words, environment,
                          error) ||
        !environment_add_probe(environment, options->framework == OPTION_FRAMEWORK_AUTO, error) ||
        !environment_add_mstx(environment, options->msproftx, error) ||
        (options->sim && !environment_add_sim_libraries(environment, error)) ||
        !gate_listen(&run->gate, error))
        return false;
    run->application.without_input = options->dynamic;
    environment_set(environment, PROTOCOL_GATE_VARIABLE, run->gate.name);
    environment_set(environment, PROTOCOL_TOKEN_VARIABLE, NULL);
    return true;
}

static bool meet_daemon(struct run *run, struct error *error)
{
    const struct options *options = run->options;
    struct job_subject subject = {.application = run->has_application ? &run->application : NULL,
                                  .output = run->results.path};

    if (!job_request_prepare(&run->request, options, subject, &run->environment, error))
        return false;
    return !(options->pids && options->sim && run->request.daemon.private_pid) ||
           options_refuse(
               error, "A running process cannot use a private profd's software devices. Start "
                      "profd --sim=N, give the process its MSPROF_SIM_MACHINE, and name --socket.");
}

bool run_prepare(struct run *run, const struct options *options, struct error *error)
{
    *run = (struct run){.options = options,
                        .request = JOB_REQUEST_INIT,
                        .results = {.fd = -1, .lock_fd = -1},
                        .signals.fd = -1,
                        .has_application = options->application || options->words[0],
                        .gate = GATE_INIT};
    if (!job_settings_from(options, &run->request.settings, error) ||
        !command_export_check(options, error) ||
        !(options->mode == MODE_SYSTEM ? check_system_mode : check_windows)(run, error) ||
        (options->storage_limit &&
         !storage_limit_parse(options->storage_limit, &run->storage_limit, error)) ||
        !environment_init(&run->environment, options->environment, error) ||
        (run->has_application && !prepare_application(run, error)) ||
        (options->pids && !gate_attach(&run->gate, options->pids, error)) ||
        !open_results(run, error))
        return false;
    log_info("Start profiling....");
    return meet_daemon(run, error) && signals_take(&run->signals, error);
}

void run_free(struct run *run)
{
    if (run->window)
        collection_free(run->window);
    text_list_free(&run->captures);
    gate_close(&run->gate);
    storage_limit_free(&run->storage_limit);
    results_close(&run->results);
    job_request_free(&run->request);
    application_free(&run->application);
    environment_free(&run->environment);
}
