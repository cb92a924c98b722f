#include "client/collect/application.h"

#include "client/collect/process_tree.h"
#include "client/collect/signals.h"
#include "common/clock.h"
#include "common/io.h"
#include "common/log.h"
#include "common/path.h"
#include "common/xalloc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define SPACES " \t\r\n"

static bool explain_no_program(const char *name, struct error *error)
{
    int cause = errno;
    const char *cure = cause == EACCES ? "Name an executable file, or its interpreter first"
                       : !strchr(name, '/') && access(name, X_OK) == 0
                           ? "Put ./ in front of a program in this directory"
                           : "Check its path";

    return error_set(error, ERROR_INVALID, "Cannot run the application %s: %s. %s.", name,
                     strerror(cause), cure);
}

bool application_init(struct application *application, const char *command, char *const *words,
                      const struct environment *environment, struct error *error)
{
    const char *directories = environment_get(environment, "PATH");

    *application = (struct application){0};
    if (command && *words)
        log_warning("%s and what follows it is useless with --application.", *words);
    for (size_t length; command && *(command += strspn(command, SPACES)); command += length) {
        length = strcspn(command, SPACES);
        *array_push(&application->arguments) = xstrndup(command, length);
    }
    for (; !command && *words; words++)
        *array_push(&application->arguments) = xstrdup(*words);
    *array_push(&application->arguments) = NULL;

    const char *name = application->arguments.items[0];
    if (!name || !*name)
        return error_set(error, ERROR_INVALID, "The application's name is empty. Name a program.");
    return path_find_program(name, directories ? directories : APPLICATION_DEFAULT_PATH,
                             application->program) ||
           explain_no_program(name, error);
}

void application_free(struct application *application)
{
    text_list_free(&application->arguments);
}

char *application_command_line(const struct application *application)
{
    struct byte_list line = {0};

    for (char **argument = application->arguments.items; *argument; argument++) {
        bytes_append(&line, *argument);
        *array_push(&line) = argument[1] ? ' ' : '\0';
    }
    char *text = xstrdup(line.items ? line.items : "");
    array_free(&line);
    return text;
}

/* `link` gives the word to go on, and takes the reason if the program cannot be run. */
static _Noreturn void become_program(const struct application *application,
                                     const struct environment *environment,
                                     const sigset_t *signal_mask, int link)
{
    char go;

    if (read(link, &go, sizeof(go)) == sizeof(go)) {
        sigprocmask(SIG_SETMASK, signal_mask, NULL);
        if (application->without_input)
            dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        execvpe(application->program, application->arguments.items, environment->entries.items);
        int cause = errno;
        io_write_all(link, &cause, sizeof(cause));
    }
    _exit(EXIT_OTHER);
}

static bool let_run(const struct application *application, int link, struct error *error)
{
    int cause;

    send(link, "", 1, MSG_NOSIGNAL);
    return read(link, &cause, sizeof(cause)) != sizeof(cause) ||
           error_set(error, ERROR_SYSTEM, "Cannot run the application %s: %s.%s",
                     application->program, strerror(cause),
                     cause == ENOENT ? " Check its #! line or its loader." : "");
}

bool application_start(struct application *application, const struct environment *environment,
                       const sigset_t *signal_mask, struct error *error)
{
    int link[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, link) < 0)
        return error_errno(error, "Cannot start the application");
    pid_t pid = fork();
    io_close(&link[pid == 0 ? 0 : 1]);
    if (pid == 0)
        become_program(application, environment, signal_mask, link[1]);

    bool started =
        (pid > 0 || error_errno(error, "Cannot start the application")) &&
        (!application->on_forked || application->on_forked(application->context, pid, error)) &&
        let_run(application, link[0], error);
    close(link[0]);
    if (started)
        application->pid = pid;
    else if (pid > 0)
        waitpid(pid, NULL, 0);
    return started;
}

void application_reap(struct application *application)
{
    int status;

    if (!application->pid || waitpid(application->pid, &status, WNOHANG) <= 0)
        return;
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    application->pid = 0;
    application->ending =
        (struct ending){true, signal ? EXIT_SIGNAL_BASE + signal : WEXITSTATUS(status), signal};
}

void application_report_ending(const struct application *application)
{
    const struct ending *ending = &application->ending;

    if (ending->signal)
        log_warning("The application %s was ended by signal %d (%s).",
                    application->arguments.items[0], ending->signal, strsignal(ending->signal));
    else if (ending->status)
        log_warning("The application %s ended with status %d.", application->arguments.items[0],
                    ending->status);
}

void application_signal(const struct application *application, int signal, bool from_terminal)
{
    if (application->pid && (!from_terminal || getpgid(application->pid) != getpgrp()))
        process_tree_signal(application->pid, signal, getpgid(application->pid));
}

void application_interrupt(struct application *application, int signal, bool from_terminal)
{
    int64_t now = clock_monotonic_ns();

    if (!application->pid ||
        (application->interrupted_ns && now - application->interrupted_ns < SIGNALS_ECHO_NS))
        return;
    if (application->interrupted_ns) {
        log_warning("Killing the application.");
        process_tree_signal(application->pid, SIGKILL, PROCESS_TREE_ANY_GROUP);
        return;
    }
    application->interrupted_ns = now;
    log_info("Stopping the application; a second signal kills it.");
    application_signal(application, signal, from_terminal);
}
