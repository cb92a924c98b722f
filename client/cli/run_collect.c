/* The loop that opens and closes windows, and launches the application when its time has come. */
#include "client/cli/run.h"

#include "common/clock.h"
#include "common/io.h"
#include "common/log.h"
#include "common/path.h"

#include <errno.h>
#include <unistd.h>

static void note_failure(struct run *run, enum error_code code)
{
    if (!run->failure)
        run->failure = code;
}

static void fail(struct run *run, const struct error *error)
{
    log_error("%s", error->text);
    note_failure(run, error->code);
}

static bool is_open(const struct run *run)
{
    return run->window && !run->window->ended;
}

void run_open_window(struct run *run)
{
    const struct options *options = run->options;
    struct job_facts facts = {
        .window = run->windows + 1,
        .framework = options->mode == MODE_RUN && options->framework == OPTION_FRAMEWORK_AUTO,
        .without_command_line = run->owner_pid != 0,
        .sampled = options->mode == MODE_SYSTEM ? &run->request.devices : NULL,
        .sampled_pid = options->host.sources ? (pid_t)options->host.pid.value : getpid(),
        .storage_limit = options->storage_limit ? &run->storage_limit : NULL,
    };
    struct error error;

    run->opens_at_ns = 0;
    run->announced = false;
    run->window = collection_open(run->request.daemon.socket, &run->request.message, &run->results,
                                  facts, &error);
    if (run->window)
        return;
    fail(run, &error);
    run->over |= !options->dynamic;
}

void run_close_window(struct run *run)
{
    gate_withdraw(&run->gate);
    host_sampling_stop(&run->host_sampling);
    collection_conclude(run->window, &run->captures);
    note_failure(run, run->window->failure);
    run->over |= !run->options->dynamic;
    if (run->over)
        return;
    if (!run->unanswered)
        log_info("Job %ju has ended; start begins another.", (uintmax_t)run->window->facts.id);
    collection_free(run->window);
    run->window = NULL;
}

static bool sample_host(void *context, pid_t pid, struct error *error)
{
    struct run *run = context;
    const char *name = run->has_application ? path_last_name(run->application.program)
                       : run->options->pids || run->owner_pid ? NULL
                                                              : program_invocation_short_name;
    const struct option_host *given = &run->options->host;
    struct host_options host = {given->sources, (pid_t)given->pid.value, given->usage,
                                (unsigned)given->usage_hertz.value};

    return !is_open(run) || host_sampling_start(&run->host_sampling, &host, pid, name, run->window,
                                                run->request.daemon.socket, error);
}

/* 0 for an application that is still to be launched. */
static pid_t running_subject(const struct run *run)
{
    return run->owner_pid         ? run->owner_pid
           : run->has_application ? run->application.pid
           : run->options->pids   ? run->gate.guests.items[0].pid
                                  : getpid();
}

static void launch(struct run *run)
{
    struct error error;

    run->launched = true;
    run->application.on_forked = sample_host;
    run->application.context = run;
    if (run->options->delay.given)
        run->opens_at_ns = clock_monotonic_ns() + (int64_t)run->options->delay.value * NS_PER_S;
    if (!application_start(&run->application, &run->environment, &run->signals.earlier_mask,
                           &error))
        fail(run, &error);
    io_raise_descriptor_limit();
}

void run_announce_window(struct run *run)
{
    struct error error;
    pid_t subject = running_subject(run);

    run->announced = true;
    run->windows++;
    if (subject && !sample_host(run, subject, &error)) {
        collection_abandon(run->window, &error);
        return;
    }
    gate_invite(&run->gate, run->request.daemon.socket, run->window->token);
    if (!run->has_application || run->launched)
        return;
    if (!run->options->duration.given) {
        environment_set(&run->environment, PROTOCOL_SOCKET_VARIABLE, run->request.daemon.socket);
        environment_set(&run->environment, PROTOCOL_TOKEN_VARIABLE, run->window->token);
    }
    launch(run);
}

static void take_signals(struct run *run)
{
    static const struct error impatient = {
        ERROR_SYSTEM, "msprof was interrupted while it waited for the last records."};

    for (struct arrival arrival; signals_next(&run->signals, &arrival);) {
        if (arrival.signal == SIGCHLD) {
            application_reap(&run->application);
        } else if (run->application.pid) {
            application_interrupt(&run->application, arrival.signal, arrival.from_terminal);
        } else {
            if (run->interruption && is_open(run))
                collection_abandon(run->window, &impatient);
            run->interruption = arrival.signal;
        }
    }
}

static void obey(struct run *run, enum prompt_command command)
{
    if (command == PROMPT_QUIT) {
        run->over = true;
    } else if (command != PROMPT_NONE && (command == PROMPT_START) == is_open(run)) {
        log_warning(is_open(run) ? "Collection has begun already." : "Collection has not begun.");
        prompt_answer(command == PROMPT_START ? "start" : "stop", false);
    } else if (command == PROMPT_START) {
        run->unanswered = command;
        run_open_window(run);
    } else if (command == PROMPT_STOP) {
        run->unanswered = command;
        collection_finish(run->window, run->application.ending);
    }
}

/* A start is answered once every channel is armed, a stop once the devices are free. */
static void answer(struct run *run)
{
    bool armed = is_open(run) && run->announced && gate_is_settled(&run->gate);

    if (run->unanswered == PROMPT_START && (armed || !is_open(run)))
        prompt_answer("start", armed && !run->window->failure);
    else if (run->unanswered == PROMPT_STOP && !is_open(run))
        prompt_answer("stop", true);
    else
        return;
    run->unanswered = PROMPT_NONE;
}

static bool takes_commands(const struct run *run)
{
    return run->options->dynamic && !run->over && !run->unanswered;
}

static bool subject_has_gone(const struct run *run)
{
    return run->options->pids ? run->gate.guests.count == 0
                              : run->launched && !run->application.pid;
}

static int poll_timeout_ms(const struct run *run)
{
    int64_t left_ms = (run->opens_at_ns - clock_monotonic_ns()) / NS_PER_MS + 1;

    return run->opens_at_ns ? (int)MIN_OF(MAX_OF(left_ms, 0), INT_MAX) : -1;
}

static void serve_gate(struct run *run)
{
    struct error error;

    if (gate_serve(&run->gate, &error))
        return;
    if (run->window)
        collection_fail(run->window, &error);
    else
        fail(run, &error);
}

static void take_events(struct run *run, struct watch_list *watched)
{
    enum {
        SIGNALS,
        WINDOW,
        COMMANDS
    };

    watched->count = 0;
    *array_push(watched) = (struct pollfd){run->signals.fd, POLLIN, 0};
    *array_push(watched) =
        (struct pollfd){is_open(run) ? run->window->connection.fd : -1, POLLIN, 0};
    *array_push(watched) = (struct pollfd){takes_commands(run) ? STDIN_FILENO : -1, POLLIN, 0};
    gate_watch(&run->gate, watched);
    if (takes_commands(run))
        prompt_show(&run->prompt);
    poll(watched->items, watched->count, poll_timeout_ms(run));

    if (watched->items[SIGNALS].revents)
        take_signals(run);
    if (watched->items[WINDOW].revents && is_open(run))
        collection_receive(run->window);
    serve_gate(run);
    if (watched->items[COMMANDS].revents && (!run->window || is_open(run)))
        obey(run, prompt_read(&run->prompt));
}

static void advance(struct run *run)
{
    run->over |= run->interruption || subject_has_gone(run);
    if (!run->over && run->opens_at_ns && clock_monotonic_ns() >= run->opens_at_ns)
        run_open_window(run);
    if (!run->over && is_open(run) && run->window->granted && !run->announced)
        run_announce_window(run);
    run->over |= subject_has_gone(run);
    if (run->over && is_open(run))
        collection_finish(run->window, run->application.ending);
    if (run->window && run->window->ended)
        run_close_window(run);
    answer(run);
}

void run_collect(struct run *run)
{
    struct watch_list watched = {0};

    if (!run->has_application)
        io_raise_descriptor_limit();
    if (!run->options->dynamic && !(run->has_application && run->options->delay.given))
        run_open_window(run);
    else if (run->has_application)
        launch(run);
    for (advance(run); !run->over || is_open(run); advance(run))
        take_events(run, &watched);
    array_free(&watched);
    gate_close(&run->gate);
}

void run_await_application(struct run *run)
{
    struct pollfd watched = {run->signals.fd, POLLIN, 0};

    for (take_signals(run); run->application.pid; take_signals(run))
        poll(&watched, 1, -1);
}
