#include "client/probe/embedded/spawn.h"

#include "client/probe/symbols.h"
#include "common/ascend/driver_abi.h"
#include "common/install_path.h"
#include "common/io.h"
#include "common/text.h"
#include "common/variables.h"
#include "proto/protocol.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIDDLE_STACK_SIZE (256 * KIB)

struct launch {
    char program[PATH_MAX];
    char machine_variable[sizeof(VARIABLE_SIM_MACHINE_FD "=2147483647")];
    char **environment;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int result; /* an errno */
};

static char own_file[PATH_MAX];

/* Before main, since the name may be relative to a directory that the application then leaves. */
__attribute__((constructor)) static void find_own_file(void)
{
    int cause = errno;
    Dl_info found;

    if (!own_file[0] && dladdr(own_file, &found) && !realpath(found.dli_fname, own_file))
        own_file[0] = '\0';
    errno = cause;
}

/* -1 unless the application runs on software devices. */
static int find_software_machine(void)
{
    int (*descriptor)(void) = symbols_find_in(DRIVER_LIBRARY, "simdrv_machine_descriptor");

    return descriptor ? descriptor() : -1;
}

static char **copy_environment(char *extra)
{
    size_t count = 0;

    while (environ && environ[count])
        count++;
    char **copy = calloc(count + 2, sizeof(*copy));
    char **end = copy;

    for (size_t i = 0; copy && i < count; i++) {
        if (!text_starts_with(environ[i], "LD_PRELOAD=") &&
            !text_starts_with(environ[i], VARIABLE_SIM_MACHINE_FD "="))
            *end++ = environ[i];
    }
    if (copy)
        *end = extra;
    return copy;
}

static int run_middle(void *argument)
{
    struct launch *launch = argument;
    char *const arguments[] = {launch->program, PROTOCOL_SERVE_ARGUMENT, NULL};

    launch->result = posix_spawn(NULL, launch->program, &launch->actions, &launch->attributes,
                                 arguments, launch->environment);
    return 0;
}

/*
 * A process in the middle starts msprof and ends, which makes it an orphan. That process shares our
 * memory, which a large application could not afford to copy, so no signal handler may run in it.
 */
static int spawn_orphan(struct launch *launch)
{
    char *stack = malloc(MIDDLE_STACK_SIZE);
    sigset_t all, earlier;

    if (!stack)
        return ENOMEM;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &earlier);
    pid_t middle = clone(run_middle, stack + MIDDLE_STACK_SIZE, CLONE_VM | CLONE_VFORK, launch);
    int result = middle < 0 ? errno : launch->result;

    if (middle > 0)
        waitpid(middle, NULL, __WCLONE);
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    free(stack);
    return result;
}

static void reset_signals(posix_spawnattr_t *attributes)
{
    sigset_t signals;

    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(attributes, &signals);
    posix_spawnattr_setflags(attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
}

/* Returns an errno. */
static int launch_with(struct launch *launch, int socket)
{
    int machine = find_software_machine();
    int result = 0;

    snprintf(launch->machine_variable, sizeof(launch->machine_variable), "%s=%d",
             VARIABLE_SIM_MACHINE_FD, PROTOCOL_SIM_MACHINE_FD);
    launch->environment = copy_environment(machine >= 0 ? launch->machine_variable : NULL);
    if (!launch->environment)
        return ENOMEM;
    posix_spawnattr_init(&launch->attributes);
    posix_spawn_file_actions_init(&launch->actions);
    reset_signals(&launch->attributes);
    if (machine >= 0)
        result =
            posix_spawn_file_actions_adddup2(&launch->actions, machine, PROTOCOL_SIM_MACHINE_FD);
    if (result == 0)
        result = posix_spawn_file_actions_adddup2(&launch->actions, socket, STDIN_FILENO);
    if (result == 0)
        result = spawn_orphan(launch);
    posix_spawn_file_actions_destroy(&launch->actions);
    posix_spawnattr_destroy(&launch->attributes);
    free(launch->environment);
    return result;
}

static bool find_msprof(char program[PATH_MAX], struct error *error)
{
    /* The environment would choose what is written, and where, with the program's privileges. */
    if (getauxval(AT_SECURE))
        return error_set(error, ERROR_DENIED,
                         "A setuid or otherwise privileged program cannot profile itself.");
    find_own_file();
    return install_path_from(own_file, INSTALL_MSPROF, program, error);
}

bool spawn_msprof(struct own_socket *msprof, struct error *error)
{
    struct launch launch = {.result = ECHILD};
    int ends[2];

    *msprof = (struct own_socket){0};
    if (!find_msprof(launch.program, error))
        return false;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return error_errno(error, "Cannot make a socket for %s", launch.program);
    msprof->connection.fd = ends[0];
    own_socket_adopt(msprof);
    io_move_high(&ends[1]); /* clear of the numbers that msprof's own descriptors take */
    errno = launch_with(&launch, ends[1]);
    io_close(&ends[1]);
    if (errno == 0)
        return true;
    error_format_errno(error, "Cannot run %s", launch.program);
    own_socket_close(msprof);
    return false;
}
