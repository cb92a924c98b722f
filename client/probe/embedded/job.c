#include "client/probe/embedded/job.h"

#include "client/probe/cann/devices.h"
#include "client/probe/embedded/spawn.h"
#include "client/probe/invocation.h"
#include "client/probe/session.h"
#include "common/clock.h"
#include "common/log.h"
#include "proto/standby.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* Longer than profd waits for a driver that hangs. */
    ANSWER_TIMEOUT_MS = 180 * MS_PER_S,
    MAX_EXPORTS = 4,
};

static struct own_socket running;
static struct own_socket exporting[MAX_EXPORTS];
static unsigned started;

/* An msprof that has gone may have left its answer, so a failed send does not count. */
static Profd__OwnAnswer *ask(struct own_socket *server, const ProtobufCMessage *message,
                             struct error *error)
{
    Profd__OwnAnswer *answer = NULL;

    if (own_socket_is_open(server)) {
        standby_send(server->connection.fd, message);
        answer =
            standby_receive(&server->connection, &profd__own_answer__descriptor, ANSWER_TIMEOUT_MS);
    }
    if (!answer)
        error_format(error, ERROR_PROTOCOL,
                     "The msprof that works for this process has gone or does not answer. Export "
                     "what it wrote, if anything, with msprof --export=on.");
    return answer;
}

static void propose(const Profd__OwnJob *settings, struct proposal *proposal)
{
    Profd__OwnAnswer *answer = spawn_msprof(&proposal->server, &proposal->why)
                                   ? ask(&proposal->server, &settings->base, &proposal->why)
                                   : NULL;

    proposal->fault = answer ? answer->fault : PROFD__FAULT__FAULT_OTHER;
    proposal->wanted = !answer || answer->yes;
    if (answer)
        error_format(&proposal->why, ERROR_INVALID, "%s", answer->text);
    profd__own_answer__free_unpacked(answer, NULL);
}

void job_propose(const Profd__OwnJob *settings, struct proposal *proposal)
{
    char command[PROTOCOL_MAX_TEXT] = "";
    char program[PATH_MAX] = "";
    Profd__OwnJob whole = *settings;

    invocation_read_command(command);
    if (readlink("/proc/self/exe", program, sizeof(program) - 1) > 0)
        whole.program = program;
    whole.command = command;
    whole.pid = (uint32_t)getpid();
    whole.window = started + 1;
    propose(&whole, proposal);
}

void job_withdraw(struct proposal *proposal)
{
    own_socket_close(&proposal->server);
}

/* It closes the socket by ending. */
static void await_export(struct own_socket *server)
{
    struct frame frame;

    while (
        own_socket_is_open(server) &&
        connection_next_frame(&server->connection, CONNECTION_FOREVER, &frame, &(struct error){0}))
        continue;
    own_socket_close(server);
}

static void keep_for_export(struct own_socket *server)
{
    static unsigned next;
    struct own_socket *oldest = &exporting[next++ % MAX_EXPORTS];

    await_export(oldest);
    *oldest = *server;
    *server = (struct own_socket){0};
}

static Profd__Fault stop(const Profd__FinishJob *end)
{
    struct error error;

    if (!job_is_running())
        return PROFD__FAULT__FAULT_NONE;
    Profd__OwnAnswer *answer = ask(&running, &end->base, &error);
    Profd__Fault fault = answer ? answer->fault : PROFD__FAULT__FAULT_OTHER;

    if (answer) {
        keep_for_export(&running);
    } else {
        log_error("%s", error.text);
        own_socket_close(&running);
    }
    profd__own_answer__free_unpacked(answer, NULL);
    return fault;
}

Profd__Fault job_stop(void)
{
    Profd__FinishJob end = PROFD__FINISH_JOB__INIT;

    end.still_running = true;
    return stop(&end);
}

void job_stop_at_exit(int status)
{
    Profd__FinishJob end = PROFD__FINISH_JOB__INIT;

    /* Or profd would take the process for one that the application left behind. */
    if (own_socket_is_open(&running))
        session_leave();
    end.status = (uint8_t)status;
    stop(&end);
}

static Profd__Fault join(const Profd__Invitation *invitation, uint64_t devices)
{
    struct error error;

    started++;
    devices_choose(devices);
    if (session_accept(invitation->socket, invitation->token, &error))
        return PROFD__FAULT__FAULT_NONE;
    log_error("Process %d is not profiled: %s", getpid(), error.text);
    job_stop();
    return PROFD__FAULT__FAULT_OTHER;
}

Profd__Fault job_start(struct proposal *proposal, uint64_t devices)
{
    Profd__OwnAnswer *answer =
        proposal->fault ? NULL : ask(&proposal->server, &PROTOCOL_EMPTY->base, &proposal->why);
    Profd__Fault fault = proposal->fault ? proposal->fault : PROFD__FAULT__FAULT_OTHER;

    if (!answer) {
        log_error("%s", proposal->why.text);
        job_withdraw(proposal);
    } else if (!answer->invitation) {
        fault = answer->fault ? answer->fault : fault;
        await_export(&proposal->server);
    } else {
        running = proposal->server;
        fault = join(answer->invitation, devices);
    }
    profd__own_answer__free_unpacked(answer, NULL);
    return fault;
}

bool job_is_running(void)
{
    return running.inode != 0;
}

void job_await_exports(void)
{
    for (size_t i = 0; i < MAX_EXPORTS; i++)
        await_export(&exporting[i]);
}

/* A pipe has been read already, and /dev/stdin would name another file in msprof. */
bool job_file_dumps(const char *path)
{
    Profd__OwnJob question = PROFD__OWN_JOB__INIT;
    struct proposal proposal;
    char file[PATH_MAX];
    struct stat status;

    if (!path || !realpath(path, file) || stat(file, &status) < 0 || !S_ISREG(status.st_mode))
        return false;
    question.dump_file = file;
    propose(&question, &proposal);
    job_withdraw(&proposal);
    return !proposal.fault && proposal.wanted;
}

void job_forget(void)
{
    own_socket_forget(&running);
    for (size_t i = 0; i < MAX_EXPORTS; i++)
        own_socket_forget(&exporting[i]);
    started = 0;
}
