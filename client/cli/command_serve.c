/*
 * The msprof that a probe starts when the application asks for a job itself. Standard input is a
 * socket to that probe; profd.proto gives the order of their messages.
 */
#include "client/cli/commands.h"
#include "client/cli/embedded_output.h"
#include "client/cli/embedded_settings.h"
#include "client/cli/run.h"
#include "common/json_read.h"
#include "common/log.h"
#include "common/text.h"
#include "common/variables.h"
#include "common/xalloc.h"
#include "proto/standby.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define FAULT(name) PROFD__FAULT__FAULT_##name

static struct connection probe = {.fd = STDIN_FILENO};

static void answer(Profd__Fault fault, const char *text, bool yes)
{
    Profd__OwnAnswer message = PROFD__OWN_ANSWER__INIT;

    message.fault = fault;
    message.text = (char *)text;
    message.yes = yes;
    standby_send(probe.fd, &message.base);
}

static Profd__Fault fault_of(enum error_code code)
{
    return !code ? FAULT(NONE) : code == ERROR_BUSY ? FAULT(BUSY) : FAULT(OTHER);
}

static int refuse(Profd__Fault fault, const struct error *error)
{
    log_error("%s", error->text);
    answer(fault, "", false);
    return error_exit_status(error->code);
}

static bool is_on(const cJSON *object, const char *key)
{
    const char *word = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));

    return word && text_equal(word, "on");
}

/* A dump_scene alone is left out: it writes only when a task has failed. */
static int answer_whether_dump(const char *path)
{
    cJSON *document = json_read_file(AT_FDCWD, path, &(struct error){0});
    const cJSON *dump = cJSON_GetObjectItemCaseSensitive(document, "dump");

    answer(FAULT(NONE), "",
           cJSON_GetArraySize(cJSON_GetObjectItemCaseSensitive(dump, "dump_list")) > 0 ||
               is_on(dump, "dump_op_switch") || is_on(dump, "dump_debug"));
    cJSON_Delete(document);
    return 0;
}

/* A file that cannot be seen from here proves nothing: a container may know it by another name. */
static bool check_same_machine(const struct run *run, struct error *error)
{
    const char *machine = environment_get(&run->environment, VARIABLE_SIM_MACHINE);
    struct stat ours, daemons;

    if (!run->options->sim || run->request.daemon.private_pid || stat(machine, &daemons) < 0 ||
        fstat(PROTOCOL_SIM_MACHINE_FD, &ours) < 0 ||
        (ours.st_dev == daemons.st_dev && ours.st_ino == daemons.st_ino))
        return true;
    return error_set(error, ERROR_INVALID,
                     "The application's software devices are not those of profd. Start it with "
                     "%s=%s.",
                     VARIABLE_SIM_MACHINE, machine);
}

static void invite(struct run *run)
{
    Profd__OwnAnswer message = PROFD__OWN_ANSWER__INIT;
    Profd__Invitation invitation = PROFD__INVITATION__INIT;

    run_announce_window(run);
    if (run->window->ended)
        return;
    invitation.socket = run->request.daemon.socket;
    invitation.token = run->window->token;
    message.invitation = &invitation;
    standby_send(probe.fd, &message.base);
}

/* We are not its parent, so of a process that says nothing we know only that it has gone. */
static void hear_end(struct collection *window)
{
    Profd__FinishJob *end =
        standby_receive(&probe, &profd__finish_job__descriptor, CONNECTION_TIMEOUT_MS);
    struct ending ending = {0};

    if (end)
        ending = (struct ending){.known = !end->still_running, .status = end->status};
    else
        remarks_add_note(&window->facts.remarks,
                         "The application went away while it was profiled: it was killed, crashed, "
                         "or called _exit or exec.");
    collection_finish(window, ending);
    profd__finish_job__free_unpacked(end, NULL);
}

static void take_signals(const struct run *run)
{
    for (struct arrival arrival; signals_next(&run->signals, &arrival);) {
        if (arrival.signal == SIGCHLD)
            continue;
        remarks_add_note(&run->window->facts.remarks, "A signal to msprof ended the job.");
        collection_finish(run->window, (struct ending){0});
    }
}

static void collect(struct run *run)
{
    enum {
        WINDOW,
        SIGNALS,
        PROBE
    };
    struct collection *window = run->window;

    while (!window->ended) {
        struct pollfd watched[] = {[WINDOW] = {window->connection.fd, POLLIN, 0},
                                   [SIGNALS] = {run->signals.fd, POLLIN, 0},
                                   [PROBE] = {window->finishing ? -1 : probe.fd, POLLIN, 0}};

        poll(watched, COUNT_OF(watched), -1);
        if (watched[SIGNALS].revents)
            take_signals(run);
        if (watched[PROBE].revents)
            hear_end(window);
        if (watched[WINDOW].revents)
            collection_receive(window);
        if (window->granted && !window->ended && !run->announced)
            invite(run);
    }
}

/* The probe has its answer when the raw data is whole and the leases are free. */
static int conclude(struct run *run)
{
    int status = 0;

    if (run->window) {
        run_close_window(run);
        collection_free(run->window);
        run->window = NULL;
    }
    answer(fault_of(run->failure), "", false);
    signals_give_back(&run->signals);
    if (run->captures.count > 0)
        status =
            command_export_collected(run->options, run->captures.items, run->captures.count, false);
    else if (!run->failure)
        log_warning("Nothing was collected: the application used no profiled device and placed no "
                    "marker during the job.");
    return run->failure ? error_exit_status(run->failure) : status;
}

static int run_job(struct run *run, const Profd__OwnJob *job)
{
    job_request_name(&run->request, xstrdup(job->command));
    run->owner_pid = (pid_t)job->pid;
    run->windows = job->window - 1;
    run_open_window(run);
    if (run->window)
        collect(run);
    return conclude(run);
}

static int hold_job(const Profd__OwnJob *job, struct options *options)
{
    struct error error;
    struct run run;
    char *output = embedded_output_choose(job, options->output, &error);

    if (!output)
        return refuse(FAULT(OUTPUT), &error);
    options->output = output;
    options->sim = getenv(VARIABLE_SIM_MACHINE_FD) != NULL;
    unsetenv(VARIABLE_SIM_MACHINE);

    int status = run_prepare(&run, options, &error) && check_same_machine(&run, &error)
                     ? run_job(&run, job)
                     : refuse(fault_of(error.code), &error);
    run_free(&run);
    free(output);
    return status;
}

static int serve_job(const Profd__OwnJob *job)
{
    struct embedded_settings settings;
    struct error error;
    int status = 0;

    if (!embedded_settings_read(&settings, job, &error)) {
        answer(settings.unbuilt_bit ? FAULT(UNBUILT_BIT) : FAULT(SETTINGS), error.text, true);
        status = EXIT_OTHER;
    } else {
        answer(FAULT(NONE), "", settings.wanted);
        Profd__Empty *go = standby_receive(&probe, &profd__empty__descriptor, CONNECTION_FOREVER);
        if (go)
            status = hold_job(job, &settings.options);
        profd__empty__free_unpacked(go, NULL);
    }
    embedded_settings_free(&settings);
    return status;
}

/* The application's output is not ours to write to, nor its files ours to keep open. */
static void leave_application(void)
{
    if (fcntl(STDERR_FILENO, F_GETFD) < 0)
        dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    close(STDERR_FILENO + 1);
    close_range(PROTOCOL_SIM_MACHINE_FD + (getenv(VARIABLE_SIM_MACHINE_FD) != NULL), ~0U, 0);
    signal(SIGPIPE, SIG_IGN);
    log_redirect(STDOUT_FILENO, "msprof: ");
}

int command_serve(void)
{
    if (standby_peer(probe.fd) < 0) {
        log_error("Only libmsprof_probe.so uses " PROTOCOL_SERVE_ARGUMENT "; see msprof --help.");
        return EXIT_OTHER;
    }
    leave_application();

    Profd__OwnJob *job = standby_receive(&probe, &profd__own_job__descriptor, CONNECTION_FOREVER);
    int status = !job              ? EXIT_OTHER
                 : *job->dump_file ? answer_whether_dump(job->dump_file)
                                   : serve_job(job);

    profd__own_job__free_unpacked(job, NULL);
    return status;
}
