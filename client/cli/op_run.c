#include "client/cli/op_run.h"

#include "client/cli/job_request.h"
#include "client/collect/collection.h"
#include "client/collect/process_tree.h"
#include "client/collect/signals.h"
#include "client/op/opprof_directory.h"
#include "client/op/run/config.h"
#include "client/op/run/host.h"
#include "common/clock.h"
#include "common/install_path.h"
#include "common/io.h"
#include "common/log.h"
#include "common/variables.h"
#include "common/xalloc.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define NS_PER_MINUTE (60 * NS_PER_S)

struct op_run {
    const struct options *options;
    const struct op_mode *mode;
    struct environment environment;
    struct application application;
    struct results results;
    struct signals signals;
    uint64_t config_devices;
    struct job_request request;
    struct collection *job; /* holds the directory and the devices; NULL for a simulator */
    struct op_host host;
    char *root;

    int interruption;
    int64_t interrupted_ns;
    bool impatient;      /* a second signal has come */
    int64_t deadline_ns; /* 0 without --timeout */
    bool timed_out;
};

static bool prepare_config(struct op_run *run, struct error *error)
{
    const struct op_options *op = &run->options->op;
    const char *mode =
        run->mode->method == REPLAY_SIMULATE ? CONFIG_MODE_SIMULATOR : CONFIG_MODE_BOARD;
    char launcher[PATH_MAX];
    char *words[] = {launcher, (char *)op->config, (char *)mode, NULL};
    struct op_config config;
    bool valid = op_config_read(op->config, mode, &config, error);

    if (valid && !op->launch_count.given)
        run->host.selection.count = (uint32_t)config.cases.count;
    /* Only a named device can be queued for. A list of visible ones renumbers, and is leased whole.
     */
    if (valid && run->options->wait.given && config.device < DRIVER_MAX_DEVICES &&
        !getenv(VARIABLE_VISIBLE_DEVICES))
        run->config_devices = device_bit(config.device);
    op_config_free(&config);
    opprof_warn_if_shared("--config", op->config);
    return valid && install_path(INSTALL_KERNEL_LAUNCHER, launcher, error) &&
           application_init(&run->application, NULL, words, &run->environment, error);
}

/* The manual lets a program in the working directory go without its ./, as `app`. */
static bool prepare_application(struct op_run *run, struct error *error)
{
    const struct options *options = run->options;
    struct environment searched;

    environment_init(&searched, NULL, error);
    const char *known = environment_get(&searched, "PATH");
    char *path = xasprintf("%s:.", known ? known : APPLICATION_DEFAULT_PATH);
    environment_set(&searched, "PATH", path);
    bool found =
        application_init(&run->application, options->application, options->words, &searched, error);
    environment_free(&searched);
    free(path);
    return found;
}

static bool prepare_environment(struct op_run *run, struct error *error)
{
    const struct op_options *op = &run->options->op;
    struct environment *environment = &run->environment;
    const char *ranges = op->mstx_include ? op->mstx_include : "";

    if (!op_host_listen(&run->host, error) || !environment_add_replay(environment, op->mstx, error))
        return false;
    environment_set(environment, REPLAY_SOCKET_VARIABLE, run->host.name);
    environment_set(environment, REPLAY_RANGES_VARIABLE, op->mstx ? ranges : NULL);
    /* torch_npu would launch from a thread of its own, outside the script's ranges. */
    environment_set(environment, "TASK_QUEUE_ENABLE", "0");
    return true;
}

/* The grant follows on the job's connection; no record passes through it. */
static bool ask_for_job(struct op_run *run, struct error *error)
{
    struct job_request *request = &run->request;
    struct job_subject subject = {&run->application, run->config_devices, run->results.path};

    request->settings.own_channels = true;
    if ((run->options->sim && !environment_add_sim_libraries(&run->environment, error)) ||
        !job_request_prepare(request, run->options, subject, &run->environment, error))
        return false;
    run->job = collection_open(request->daemon.socket, &request->message, &run->results,
                               (struct job_facts){0}, error);
    return run->job != NULL;
}

static bool has_open_job(const struct op_run *run)
{
    return run->job && !run->job->ended;
}

static bool prepare(struct op_run *run, struct error *error)
{
    const struct options *options = run->options;

    return environment_init(&run->environment, NULL, error) &&
           (options->op.config ? prepare_config : prepare_application)(run, error) &&
           prepare_environment(run, error) &&
           (run->mode->nesting || opprof_open_output(options->output, &run->results, error)) &&
           (run->mode->method == REPLAY_SIMULATE || ask_for_job(run, error)) &&
           signals_take(&run->signals, error);
}

static void take_stop(struct op_run *run, struct arrival arrival)
{
    int64_t now = clock_monotonic_ns();

    if (!run->interruption) {
        run->interruption = arrival.signal;
        run->interrupted_ns = now;
        run->host.stopped = true;
        if (run->application.pid)
            log_info(
                "Stopping; what has been measured is written. A second signal leaves at once.");
        application_signal(&run->application, arrival.signal, arrival.from_terminal);
    } else if (arrival.from_terminal || now - run->interrupted_ns >= SIGNALS_ECHO_NS) {
        run->impatient = true;
    }
}

static void kill_application(struct op_run *run)
{
    run->host.stopped = true;
    if (run->application.pid)
        process_tree_signal(run->application.pid, SIGKILL, PROCESS_TREE_ANY_GROUP);
}

static int poll_timeout_ms(struct op_run *run)
{
    int64_t left_ns = run->deadline_ns - clock_monotonic_ns();

    if (!run->deadline_ns || run->timed_out)
        return op_host_mind_silence(&run->host);
    if (left_ns > 0)
        return (int)(left_ns / NS_PER_MS) + 1;
    log_info("The timeout has reached and the application will be forcibly killed.");
    run->timed_out = true;
    kill_application(run);
    return -1;
}

static void take_events(struct op_run *run)
{
    struct watch_list watched = {0};

    *array_push(&watched) = (struct pollfd){run->signals.fd, POLLIN, 0};
    *array_push(&watched) =
        (struct pollfd){has_open_job(run) ? run->job->connection.fd : -1, POLLIN, 0};
    op_host_watch(&run->host, &watched);
    poll(watched.items, watched.count, poll_timeout_ms(run));
    array_free(&watched);

    for (struct arrival arrival; signals_next(&run->signals, &arrival);) {
        if (arrival.signal == SIGCHLD)
            application_reap(&run->application);
        else
            take_stop(run, arrival);
    }
    if (has_open_job(run)) {
        collection_receive(run->job);
        run->host.stopped |= run->job->ended;
    }
    op_host_serve(&run->host);
}

/* False if there is to be no run, which is no error after a signal or profd's own words. */
static bool await_start(struct op_run *run, struct error *error)
{
    const struct op_mode *mode = run->mode;
    struct replay_terms *terms = &run->host.terms;

    while (has_open_job(run) && !run->job->granted && !run->interruption)
        take_events(run);
    if (run->host.stopped)
        return false;
    run->root =
        mode->nesting ? xstrdup(mode->nesting->root) : opprof_create(run->results.path, error);
    if (!run->root)
        return false;
    run->host.dumps.root = run->root;
    if (run->job) {
        memcpy(terms->job_socket, run->request.daemon.socket, sizeof(terms->job_socket));
        memcpy(terms->job_token, run->job->token, sizeof(terms->job_token));
    }
    return !mode->prepare || mode->prepare(mode->context, &run->environment, run->root, error);
}

static bool has_failed(const struct op_run *run)
{
    return run->host.failure || (run->job && run->job->failure);
}

static void run_application(struct op_run *run)
{
    struct op_host *host = &run->host;
    struct error error;

    if (run->options->op.timeout_minutes.given)
        run->deadline_ns =
            clock_monotonic_ns() + (int64_t)run->options->op.timeout_minutes.value * NS_PER_MINUTE;
    do {
        if (host->terms.step > 0)
            log_info("Running the application again: run %u of %u.", host->terms.step + 1,
                     host->step_count);
        if (!application_start(&run->application, &run->environment, &run->signals.earlier_mask,
                               &error))
            op_host_fail(host, &error);
        while (run->application.pid && !run->impatient)
            take_events(run);
        if (run->impatient)
            kill_application(run);
        op_host_dismiss(host);
    } while (run->mode->method == REPLAY_APPLICATION && ++host->terms.step < host->step_count &&
             !host->stopped && !has_failed(run) && !run->application.ending.signal);
    host->stopped = true;
    run->deadline_ns = 0;
    if (run->timed_out)
        run->application.ending = (struct ending){.known = true};
}

static void note_first_interrupt(int signal UNUSED)
{
    static const char line[] = "[INFO] Writing the results; a second Ctrl+C leaves at once.\n";
    int cause = errno;

    io_write_all(STDOUT_FILENO, line, sizeof(line) - 1);
    errno = cause;
}

/* The devices are free from here on; the directory stays the job's until msprof ends. */
static void end_job(struct op_run *run)
{
    if (has_open_job(run))
        collection_finish(run->job, run->application.ending);
    while (has_open_job(run) && !run->impatient)
        take_events(run);
    if (!run->interruption && !run->signals.interrupt_was_ignored)
        sigaction(SIGINT,
                  &(struct sigaction){.sa_handler = note_first_interrupt,
                                      .sa_flags = SA_RESETHAND | SA_RESTART},
                  NULL);
    signals_give_back(&run->signals);
}

void op_announce_results(const char *root)
{
    if (rmdir(root) != 0)
        log_info("Profiling results saved in %s", root);
}

static void explain_no_results(struct op_run *run, bool some_were_chosen)
{
    rmdir(run->root);
    if (run->interruption || run->timed_out)
        log_warning("No kernel had been measured yet.");
    else if (!has_failed(run) && some_were_chosen)
        log_error("No pass of a chosen kernel gave counters.");
    else if (!has_failed(run))
        selection_explain(&run->host.selection);
    if (!run->interruption && !has_failed(run))
        run->host.failure = ERROR_NOT_FOUND;
}

static void write_results(struct op_run *run)
{
    const struct op_mode *mode = run->mode;
    struct dumps *dumps = &run->host.dumps;
    bool some_were_chosen = dumps->list.count > 0;
    struct error error;

    if (mode->tidy)
        mode->tidy(mode->context, run->root);
    if (!dumps_flatten(dumps, &error))
        op_host_fail(&run->host, &error);
    array_each (dump, &dumps->list) {
        if (!mode->parse(mode->context, dump->directory, dumps->list.count > 1, &error))
            op_host_fail(&run->host, &error);
    }
    if (dumps->list.count == 0)
        explain_no_results(run, some_were_chosen);
    else if (!mode->nesting)
        op_announce_results(run->root);
}

static int exit_status(const struct op_run *run)
{
    if (run->application.ending.status && !run->impatient)
        return run->application.ending.status;
    if (run->job && run->job->failure)
        return error_exit_status(run->job->failure);
    if (run->interruption && (run->impatient || run->host.dumps.list.count == 0))
        return EXIT_SIGNAL_BASE + run->interruption;
    return run->host.failure ? error_exit_status(run->host.failure) : 0;
}

static void collect(struct op_run *run)
{
    struct error error = {0};

    if (await_start(run, &error))
        run_application(run);
    else if (error.code)
        op_host_fail(&run->host, &error);
    end_job(run);
    if (run->impatient && run->root && rmdir(run->root) < 0)
        log_warning("Leaving at once. --export can parse the dumps in %s.", run->root);
    if (run->impatient || !run->root)
        return;
    /* The launcher of a --config kernel has said why it failed. */
    if (!run->options->op.config || run->application.ending.signal)
        application_report_ending(&run->application);
    else if (run->application.ending.status && !run->host.failure)
        run->host.failure = ERROR_DEVICE;
    write_results(run);
}

int op_run(const struct options *options, const struct op_mode *mode)
{
    const struct op_options *op = &options->op;
    struct op_run run = {
        .options = options,
        .mode = mode,
        .results = {.fd = -1, .lock_fd = -1},
        .signals.fd = -1,
        .request = JOB_REQUEST_INIT,
        .host = {.mode = mode,
                 .terms = {.method = mode->method,
                           .metrics = mode->metrics,
                           .warm_up = (uint32_t)op->warm_up.value},
                 .selection = {.skip = (uint32_t)op->launch_skip.value,
                               .names = op->kernel_name,
                               .count = (uint32_t)op->launch_count.value},
                 .kills = op->kill,
                 .listener = -1},
    };
    struct error error;

    if (prepare(&run, &error))
        collect(&run);
    else
        op_host_fail(&run.host, &error);
    int status = exit_status(&run);

    if (mode->nesting)
        mode->nesting->was_interrupted = run.interruption;
    op_host_free(&run.host);
    if (run.job)
        collection_free(run.job);
    job_request_free(&run.request);
    results_close(&run.results);
    application_free(&run.application);
    environment_free(&run.environment);
    free(run.root);
    return status;
}
