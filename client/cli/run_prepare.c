#include "client/cli/run.h"

#include "client/cli/commands.h"
#include "client/cli/job_settings.h"
#include "common/log.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <stdlib.h>
#include <unistd.h>

static bool refuse(struct error *error, const char *text)
{
    return error_set(error, ERROR_INVALID, "%s", text);
}

static bool check_windows(const struct run *run, struct error *error)
{
    const struct options *options = run->options;

    if (options->pids && !options->dynamic)
        return refuse(error, "The argument --dynamic=on is necessary with --pid. Add it.");
    if (!options->dynamic)
        return true;
    if (run->has_application == (options->pids != NULL))
        return refuse(error, "The argument --dynamic=on takes an application or --pid. Give one.");
    if (options->delay.given || options->duration.given || options->sys_devices ||
        options->sys_period.given)
        return refuse(error,
                      "The arguments --delay, --duration, --sys-devices and --sys-period are "
                      "forbidden with --dynamic=on. Remove them.");
    if (options->pids && (options->environment || options->framework != OPTION_FRAMEWORK_AUTO))
        log_warning("The arguments --environment and --framework are useless with --pid.");
    return true;
}

static bool check_system_mode(const struct run *run, struct error *error)
{
    const Profd__Settings *settings = &run->settings;

    if (!run->options->sys_period.given)
        return refuse(error, "The argument --sys-period is necessary without an application. Say "
                             "how many seconds to sample.");
    if (run->options->host.sources && !run->options->host.pid.given)
        return refuse(error, "The argument --host-sys-pid is necessary with --host-sys and no "
                             "application. Name the process to sample.");
    return !run->options->sys_devices || settings->core_period || settings->memory_period ||
           settings->io_period || settings->interconnection_period ||
           refuse(error, "The argument --sys-devices needs something to sample. Add "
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

static bool read_sys_devices(const char *text, const char *machine, uint64_t *named,
                             struct error *error)
{
    uint64_t present = 0;

    if (!text_equal(text, "all") && !options_parse_devices(text, named))
        return error_set(error, ERROR_INVALID,
                         "Argument --sys-devices: invalid value: %s. Please input 'all', or device "
                         "ids in 0-63 joined by commas.",
                         text);
    if (!device_numbers_list(machine, &present, error))
        return error_set(error, error->code, "%s For software devices, add --sim.", error->text);
    if (text_equal(text, "all"))
        *named = present;
    for (uint64_t offline = *named & ~present; offline && (*named & present);)
        log_warning("There is no device %u here, so it is not sampled.", device_take(&offline));
    *named &= present;
    return *named ||
           refuse(error, "No device of --sys-devices is online. Check with npu-smi info.");
}

static bool choose_devices(struct run *run, struct error *error)
{
    const struct options *options = run->options;
    char *machine = daemon_link_sim_machine(&run->daemon);
    uint64_t named = options->mode == MODE_RUN ? options->devices : 0;
    const char *visible = run->has_application
                              ? environment_get(&run->environment, "ASCEND_RT_VISIBLE_DEVICES")
                              : NULL;
    bool chosen = (options->mode != MODE_SYSTEM || !options->sys_devices ||
                   read_sys_devices(options->sys_devices, machine, &named, error)) &&
                  device_numbers_resolve(named, visible, machine, &run->devices, error);

    environment_use_sim_machine(&run->environment, machine);
    free(machine);
    return chosen;
}

static void fill_request(struct run *run)
{
    const struct options *options = run->options;
    Profd__StartJob *request = &run->request;

    request->settings = &run->settings;
    request->devices = run->devices.physical;
    request->wait = options->wait.given;
    request->wait_seconds = (uint32_t)options->wait.value;
    request->without_application = options->mode == MODE_SYSTEM;
    request->duration_seconds =
        (uint32_t)(request->without_application ? options->sys_period : options->duration).value;
    request->output = run->results.path;
    request->command = run->has_application ? application_command_line(&run->application)
                       : options->pids      ? xasprintf("(attached to %s)", options->pids)
                                            : xstrdup("(system sampling)");
    request->command[strnlen(request->command, PROTOCOL_MAX_TEXT)] = '\0';
}

/* The first connection only keeps a private profd alive; each window makes its own. */
static bool meet_daemon(struct run *run, struct error *error)
{
    const struct options *options = run->options;

    if (!daemon_link_open_for_job(&run->daemon, options->socket, options->sim, error) ||
        !choose_devices(run, error))
        return false;
    if (!run->daemon.private_pid)
        connection_close(&run->daemon.connection);
    return !(options->pids && options->sim && run->daemon.private_pid) ||
           refuse(error,
                  "A running process cannot use a private profd's software devices. Start "
                  "profd --sim=N, give the process its MSPROF_SIM_MACHINE, and name --socket.");
}

bool run_prepare(struct run *run, const struct options *options, struct error *error)
{
    *run = (struct run){.options = options,
                        .request = PROFD__START_JOB__INIT,
                        .results = {.fd = -1, .lock_fd = -1},
                        .daemon.connection.fd = -1,
                        .signals.fd = -1,
                        .has_application = options->application || options->words[0],
                        .gate = GATE_INIT};
    run->request.command = NULL;
    if (!job_settings_from(options, &run->settings, error) ||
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
    if (!meet_daemon(run, error))
        return false;
    fill_request(run);
    return signals_take(&run->signals, error);
}

void run_free(struct run *run)
{
    if (run->window)
        collection_free(run->window);
    text_list_free(&run->captures);
    free(run->request.command);
    gate_close(&run->gate);
    storage_limit_free(&run->storage_limit);
    results_close(&run->results);
    daemon_link_close(&run->daemon);
    application_free(&run->application);
    environment_free(&run->environment);
}
