#include "client/collect/daemon_link.h"

#include "common/clock.h"
#include "common/install_path.h"
#include "common/io.h"
#include "common/log.h"
#include "common/path.h"
#include "common/text.h"
#include "common/variables.h"
#include "common/xalloc.h"
#include "proto/unix_socket.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define PRIVATE_SIM_DEVICES "8"
#define PRIVATE_EXIT_WAIT_NS NS_PER_S

enum {
    ACTIVATED_FD = 3
};

const char *daemon_link_named_socket(const char *option)
{
    const char *named = option ? option : getenv(VARIABLE_PROFD_SOCKET);

    return named && *named ? named : NULL;
}

bool daemon_link_open(struct daemon_link *link, const char *option, struct error *error)
{
    const char *named = daemon_link_named_socket(option);

    *link = (struct daemon_link){.connection.fd = -1};
    return path_absolute(named ? named : PROTOCOL_DEFAULT_SOCKET, link->socket, error) &&
           connection_open(&link->connection, link->socket, error);
}

static bool make_private_directory(char directory[PATH_MAX], struct error *error)
{
    const char *const parents[] = {getenv("TMPDIR"), "/tmp", getenv("XDG_RUNTIME_DIR"), "/dev/shm"};

    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        if (!parents[i] || parents[i][0] != '/')
            continue;
        snprintf(directory, PATH_MAX, "%s/msprof-XXXXXX", parents[i]);
        if (mkdtemp(directory))
            return true;
    }
    return error_set(error, ERROR_SYSTEM,
                     "No temporary directory can be written for a private profd. Set TMPDIR.");
}

/* In a session of its own, so that Ctrl+C does not reach it. */
static _Noreturn void become_daemon(const char *program, const char *socket, int listener, bool sim)
{
    char pid[sizeof("-2147483648")];
    int nothing = open("/dev/null", O_RDWR);

    setsid();
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    dup2(listener, ACTIVATED_FD);
    fcntl(ACTIVATED_FD, F_SETFD, 0);
    close_range((getenv(VARIABLE_SIM_MACHINE_FD) ? PROTOCOL_SIM_MACHINE_FD : ACTIVATED_FD) + 1, ~0U,
                0);
    snprintf(pid, sizeof(pid), "%d", getpid());
    setenv("LISTEN_PID", pid, true);
    setenv("LISTEN_FDS", "1", true);
    unsetenv("LISTEN_FDNAMES");
    unsetenv("NOTIFY_SOCKET");
    execl(program, "profd", "--private", "--socket", socket,
          sim ? "--sim=" PRIVATE_SIM_DEVICES : NULL, NULL);
    log_error("Cannot run %s: %s.", program, strerror(errno));
    _exit(EXIT_OTHER);
}

/* We make the socket, so there is no moment at which the daemon is not yet listening. */
static bool start_private(struct daemon_link *link, bool sim, struct error *error)
{
    char program[PATH_MAX];

    *link = (struct daemon_link){.connection.fd = -1};
    if (!install_path(INSTALL_PROFD, program, error) ||
        !make_private_directory(link->socket, error))
        return false;
    size_t used = strlen(link->socket);
    text_copy(link->socket + used, sizeof(link->socket) - used, "/profd.sock");

    int listener = unix_socket_listen(link->socket);
    link->private_pid = listener < 0 ? -1 : fork();
    if (link->private_pid == 0)
        become_daemon(program, link->socket, listener, sim);
    io_close(&listener);
    if (link->private_pid < 0)
        return error_errno(error, "Cannot start a private profd at %s", link->socket);
    return connection_open(&link->connection, link->socket, error) ||
           error_set(error, ERROR_SYSTEM, "The private profd did not start. %s", error->text);
}

bool daemon_link_open_for_job(struct daemon_link *link, const char *option, bool sim,
                              struct error *error)
{
    bool named = daemon_link_named_socket(option) != NULL;

    if (!named && access(PROTOCOL_DEFAULT_SOCKET, F_OK) < 0 && errno == ENOENT) {
        log_info("No profd runs at " PROTOCOL_DEFAULT_SOCKET ", so this job has a private one.");
        return start_private(link, sim, error);
    }
    if (!daemon_link_open(link, option, error))
        return false;
    if (!sim || *link->connection.welcome->sim_machine)
        return true;
    connection_close(&link->connection);
    if (named)
        return error_set(error, ERROR_INVALID,
                         "The profd at %s has no software devices. Start it with --sim=N, or name "
                         "no socket.",
                         link->socket);
    log_info("The system's profd has real devices, so this job has a private one.");
    return start_private(link, sim, error);
}

/* A container sees the file under a name of its own, most likely beside the socket. */
char *daemon_link_sim_machine(const struct daemon_link *link)
{
    const char *reported = link->connection.welcome->sim_machine;
    const char *given = link->private_pid ? NULL : getenv(VARIABLE_SIM_MACHINE);

    if (!*reported)
        return NULL;
    if (given && *given)
        return xstrdup(given);

    char *beside = xasprintf("%s" SIM_MACHINE_SUFFIX, link->socket);
    if (access(beside, F_OK) == 0)
        return beside;
    free(beside);
    return xstrdup(reported);
}

/* One that is stuck in the driver is left to end by itself; one that died left its files. */
static void await_private(struct daemon_link *link)
{
    int64_t deadline = clock_monotonic_ns() + PRIVATE_EXIT_WAIT_NS;

    while (link->private_pid > 0 && waitpid(link->private_pid, NULL, WNOHANG) == 0 &&
           clock_monotonic_ns() < deadline)
        clock_sleep_ns(NS_PER_MS);

    char *machine = xasprintf("%s" SIM_MACHINE_SUFFIX, link->socket);
    unlink(machine);
    free(machine);
    unlink(link->socket);
    *strrchr(link->socket, '/') = '\0';
    rmdir(link->socket);
}

void daemon_link_close(struct daemon_link *link)
{
    connection_close(&link->connection);
    if (link->private_pid)
        await_private(link);
    link->private_pid = 0;
}
