/* msprof [options] application: runs it under a job, then exports what it gave. */
#include "client/cli/commands.h"
#include "client/cli/job_settings.h"
#include "client/collect/collection.h"
#include "client/collect/daemon_link.h"
#include "client/collect/device_numbers.h"
#include "client/collect/signals.h"
#include "common/log.h"
#include "common/xalloc.h"

#include <libgen.h>
#include <poll.h>
#include <stdlib.h>

struct run {
    const struct options *options;
    Profd__Settings settings;
    Profd__StartJob request;
    struct environment environment;
    struct application application;
    struct results results;
    struct daemon_link daemon;
    struct signals signals;
    struct collection collection;
};

/* As the vendor's: beside the program only where --application names it by a path. */
static char *default_output(const struct run *run)
{
    const char *work = getenv("ASCEND_WORK_PATH");
    char *program = xstrdup(run->application.arguments.items[0]);
    const char *name = basename(program);
    bool interpreter = strncmp(name, "python", strlen("python")) == 0 ||
                       strcmp(name, "bash") == 0 || strcmp(name, "sh") == 0;
    char *path = work && *work                               ? xasprintf("%s/profiling_data", work)
                 : run->options->application && !interpreter ? xstrdup(dirname(program))
                                                             : xstrdup(".");

    free(program);
    return path;
}

static bool open_results(struct run *run, struct error *error)
{
    char *path =
        run->options->output ? results_expand(run->options->output, error) : default_output(run);
    bool opened = path && results_open(&run->results, path, error);

    free(path);
    return opened;
}

/* Everything that can be refused without profd. */
static bool prepare(struct run *run, struct error *error)
{
    const struct options *options = run->options;

    return job_settings_from(options, &run->settings, error) &&
           command_export_check(options, error) &&
           environment_init(&run->environment, options->environment, error) &&
           application_init(&run->application, options->application, options->words,
                            &run->environment, error) &&
           environment_add_probe(&run->environment, options->framework == OPTION_FRAMEWORK_AUTO,
                                 error) &&
           environment_add_mstx(&run->environment, options->msproftx, error) &&
           (!options->sim || environment_add_sim_libraries(&run->environment, error)) &&
           open_results(run, error);
}

static bool choose_devices(struct run *run, struct error *error)
{
    char *machine = daemon_link_sim_machine(&run->daemon);
    bool chosen = device_numbers_resolve(
        run->options->devices, environment_get(&run->environment, "ASCEND_RT_VISIBLE_DEVICES"),
        machine, &run->request.devices, error);

    if (machine) {
        environment_set(&run->environment, PROTOCOL_SIM_MACHINE_VARIABLE, machine);
        log_info("The devices are software devices: their times and counters are simulated.");
    }
    free(machine);
    return chosen;
}

static bool start_job(struct run *run, struct error *error)
{
    const struct options *options = run->options;
    char *command = application_command_line(&run->application);

    command[strnlen(command, PROTOCOL_MAX_TEXT)] = '\0';
    run->request.settings = &run->settings;
    run->request.wait = options->wait.given;
    run->request.wait_seconds = (uint32_t)options->wait.value;
    run->request.command = command;
    run->request.output = run->results.path;
    run->collection = (struct collection){
        .connection = &run->daemon.connection,
        .facts = {.window = 1, .framework = options->framework == OPTION_FRAMEWORK_AUTO}};
    bool started = collection_start(&run->collection, &run->request, &run->results, error);
    free(command);
    return started;
}

static bool launch(struct run *run, struct error *error)
{
    log_info("Start profiling....");
    if (!daemon_link_open_for_job(&run->daemon, run->options->socket, run->options->sim, error) ||
        !choose_devices(run, error) || !start_job(run, error))
        return false;
    environment_set(&run->environment, PROTOCOL_SOCKET_VARIABLE, run->daemon.socket);
    environment_set(&run->environment, PROTOCOL_TOKEN_VARIABLE, run->collection.token);
    return signals_take(&run->signals, error) &&
           application_start(&run->application, &run->environment, &run->signals.earlier_mask,
                             error);
}

static void take_signals(struct run *run)
{
    static const struct error impatient = {
        ERROR_SYSTEM, "msprof was interrupted while it waited for the last records."};

    for (struct arrival arrival; signals_next(&run->signals, &arrival);) {
        if (arrival.signal == SIGCHLD)
            application_reap(&run->application);
        else if (run->application.pid)
            application_interrupt(&run->application, arrival.signal, arrival.from_terminal);
        else if (run->application.interruptions++ > 0 && !run->collection.ended)
            collection_abandon(&run->collection, &impatient);
    }
}

static void collect(struct run *run)
{
    struct pollfd watched[] = {{run->daemon.connection.fd, POLLIN, 0},
                               {run->signals.fd, POLLIN, 0}};

    for (collection_receive(&run->collection); !run->collection.ended;) {
        poll(watched, COUNT_OF(watched), -1);
        if (watched[1].revents)
            take_signals(run);
        if (!run->application.pid)
            collection_finish(&run->collection, run->application.ending);
        if (watched[0].revents && !run->collection.ended)
            collection_receive(&run->collection);
    }
}

static void await_application(struct run *run)
{
    struct pollfd watched = {run->signals.fd, POLLIN, 0};

    for (take_signals(run); run->application.pid; take_signals(run))
        poll(&watched, 1, -1);
}

static void report_ending(const struct run *run)
{
    const struct ending *ending = &run->application.ending;
    const char *name = run->application.arguments.items[0];

    if (ending->signal)
        log_warning("The application %s was ended by signal %d (%s).", name, ending->signal,
                    strsignal(ending->signal));
    else if (ending->status)
        log_warning("The application %s ended with status %d.", name, ending->status);
}

static int export_captures(struct run *run)
{
    struct text_list captures = {0};
    int status = EXIT_OTHER;

    collection_conclude(&run->collection, &captures);
    if (captures.count > 0)
        status = command_export_collected(run->options, captures.items, captures.count);
    else if (!run->collection.failure)
        log_error("Failed to find profiling data: the profiler worked, but the application opened "
                  "no NPU and ran no PyTorch operator%s. %s A static or setuid program, or one "
                  "whose environment is cleared, cannot be seen.",
                  run->application.pid ? " during the job" : "",
                  run->settings.markers ? "It placed no marker in a chosen domain."
                                        : "Markers need --msproftx=on.");
    array_each (path, &captures)
        free(*path);
    array_free(&captures);
    return run->collection.failure ? error_exit_status(run->collection.failure) : status;
}

/* A job that ends early is exported at once, and the application runs on to its own end. */
static int finish(struct run *run)
{
    bool runs_on = run->application.pid != 0;

    if (!runs_on) {
        signals_give_back(&run->signals);
        report_ending(run);
    }
    int status = export_captures(run);
    if (runs_on) {
        results_close(&run->results);
        connection_close(&run->daemon.connection);
        log_info("The application runs on, unprofiled; msprof ends when it does.");
        await_application(run);
        report_ending(run);
    }
    return run->application.ending.status ? run->application.ending.status : status;
}

int command_run(const struct options *options)
{
    struct run run = {.options = options,
                      .request = PROFD__START_JOB__INIT,
                      .results = {.fd = -1, .lock_fd = -1},
                      .daemon.connection.fd = -1,
                      .signals.fd = -1};
    struct error error;
    int status;

    if (prepare(&run, &error) && launch(&run, &error)) {
        collect(&run);
        status = finish(&run);
    } else {
        log_error("%s", error.text);
        status = error_exit_status(error.code);
    }
    collection_free(&run.collection);
    results_close(&run.results);
    daemon_link_close(&run.daemon);
    application_free(&run.application);
    environment_free(&run.environment);
    return status;
}
