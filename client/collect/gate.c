#include "client/collect/gate.h"

#include "common/clock.h"
#include "common/install_path.h"
#include "common/io.h"
#include "common/log.h"
#include "common/text.h"
#include "common/xalloc.h"
#include "proto/unix_socket.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/socket.h>

/* For a process that was started a moment ago. */
#define ATTACH_PATIENCE_NS (3 * NS_PER_S)
#define ATTACH_RETRY_NS (20 * NS_PER_MS)

enum {
    MAX_STRANGERS = 16,
    ARRIVALS_PER_TURN = 256,
};

bool gate_listen(struct gate *gate, struct error *error)
{
    uint64_t random;

    if (getrandom(&random, sizeof(random), 0) == sizeof(random)) {
        snprintf(gate->name, sizeof(gate->name), "@msprof/gate/%016" PRIx64, random);
        gate->listener = unix_socket_listen(gate->name);
    }
    return (gate->listener >= 0 && fcntl(gate->listener, F_SETFL, O_NONBLOCK) == 0) ||
           error_errno(error, "Cannot listen for the application");
}

static int connect_to(pid_t pid)
{
    int64_t deadline = clock_monotonic_ns() + ATTACH_PATIENCE_NS;
    char name[STANDBY_NAME_SIZE];
    int fd;

    standby_name(pid, name);
    while ((fd = unix_socket_connect(name, CONNECTION_TIMEOUT_MS)) < 0 &&
           clock_monotonic_ns() < deadline)
        clock_sleep_ns(ATTACH_RETRY_NS);
    return fd;
}

/* The kernel names the process at the other end, so a reused pid or a squatter cannot mislead. */
static bool attach_one(struct gate *gate, pid_t pid, struct error *error)
{
    char probe[PATH_MAX];

    if (kill(pid, 0) < 0 && errno == ESRCH) {
        log_warning("There is no process %d.", pid);
        return true;
    }
    int fd = kill(pid, 0) == 0 ? connect_to(pid) : -1;
    if (kill(pid, 0) < 0 || (fd >= 0 && standby_peer(fd) != pid)) {
        io_close(&fd);
        return error_set(error, ERROR_DENIED,
                         "Process %d is not yours. Attach as the user who started it.", pid);
    }
    if (fd < 0)
        return install_path(INSTALL_PROBE, probe, error) &&
               error_set(error, ERROR_INVALID,
                         "Process %d does not stand by. Start it with PROFILING_MODE=dynamic and "
                         "LD_PRELOAD=%s, and attach once it has begun its work.",
                         pid, probe);
    *array_push(&gate->guests) = (struct guest){.connection.fd = fd, .pid = pid};
    return true;
}

bool gate_attach(struct gate *gate, const char *pids, struct error *error)
{
    char *copy = xstrdup(pids);
    bool good = true;
    uint64_t pid;

    for (char *rest = copy, *item; good && (item = strsep(&rest, ","));) {
        if (text_to_u64(item + strspn(item, " "), &pid) && pid > 0 && pid <= INT32_MAX)
            good = attach_one(gate, (pid_t)pid, error);
        else
            good = error_set(
                error, ERROR_INVALID,
                "Argument --pid: invalid value: %s. Please input pids, joined by commas.", pids);
    }
    free(copy);
    return good &&
           (gate->guests.count > 0 ||
            error_set(error, ERROR_INVALID, "No process of --pid is alive. Check the pids."));
}

void gate_invite(struct gate *gate, const char *socket_path, const char *token)
{
    gate->invitation.socket = (char *)socket_path;
    gate->invitation.token = (char *)token;
    array_each (guest, &gate->guests)
        guest->answers_owed +=
            guest->pid >= 0 && standby_send(guest->connection.fd, &gate->invitation.base);
}

void gate_withdraw(struct gate *gate)
{
    profd__invitation__init(&gate->invitation);
}

bool gate_is_settled(const struct gate *gate)
{
    array_each (guest, &gate->guests) {
        if (guest->answers_owed > 0)
            return false;
    }
    return true;
}

void gate_watch(const struct gate *gate, struct watch_list *list)
{
    *array_push(list) = (struct pollfd){gate->listener, POLLIN, 0};
    array_each (guest, &gate->guests)
        *array_push(list) = (struct pollfd){guest->connection.fd, POLLIN, 0};
}

static void take_answer(const struct gate *gate, struct guest *guest,
                        const Profd__Acceptance *answer, struct error *error)
{
    bool belongs =
        guest->pid >= 0 || (*answer->token && text_equal(answer->token, gate->invitation.token));

    guest->answers_owed -= guest->answers_owed > 0;
    if (!*answer->problem || !belongs || error->code)
        return;
    if (guest->pid >= 0)
        error_format(error, ERROR_SYSTEM, "Process %d is not profiled: %s", guest->pid,
                     answer->problem);
    else
        error_format(error, ERROR_DENIED,
                     "A process of the application changed its user, so it is not profiled. Run "
                     "msprof as that user.");
}

/* False once the process has gone. */
static bool hear(const struct gate *gate, struct guest *guest, struct error *error)
{
    struct connection *connection = &guest->connection;
    enum frame_result result =
        frame_reader_fill(&connection->reader, connection->fd, &(struct error){0});

    for (Profd__Acceptance *answer;
         result == FRAME_READY &&
         (answer = standby_receive(connection, &profd__acceptance__descriptor, 0));) {
        take_answer(gate, guest, answer, error);
        profd__acceptance__free_unpacked(answer, NULL);
        if (guest->pid < 0)
            break;
    }
    if (result == FRAME_CLOSED || result == FRAME_FAILED ||
        (guest->pid < 0 && result == FRAME_READY))
        connection_close(connection);
    return connection->fd >= 0;
}

static void admit(struct gate *gate, int fd)
{
    pid_t pid = standby_peer(fd);
    size_t strangers = 0;

    array_each (guest, &gate->guests)
        strangers += guest->pid < 0;
    if (pid >= 0)
        standby_send(fd, &gate->invitation.base);
    if (pid >= 0 || strangers < MAX_STRANGERS)
        *array_push(&gate->guests) = (struct guest){.connection.fd = fd, .pid = pid};
    else
        io_close(&fd);
}

bool gate_serve(struct gate *gate, struct error *error)
{
    int fd;

    for (int turn = 0; turn < ARRIVALS_PER_TURN && gate->listener >= 0 &&
                       (fd = accept4(gate->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;
         turn++)
        admit(gate, fd);
    error->code = ERROR_NONE;
    array_keep(guest, &gate->guests, hear(gate, guest, error));
    return error->code == ERROR_NONE;
}

void gate_close(struct gate *gate)
{
    io_close(&gate->listener);
    array_each (guest, &gate->guests)
        connection_close(&guest->connection);
    array_free(&gate->guests);
}
