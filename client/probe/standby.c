#include "client/probe/standby.h"

#include "client/probe/session.h"
#include "common/clock.h"
#include "common/io.h"
#include "common/log.h"
#include "common/service_thread.h"
#include "common/text.h"
#include "proto/standby.h"
#include "proto/unix_socket.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static char gate[STANDBY_NAME_SIZE];
static struct connection msprof = {.fd = -1};
static int listener = -1;

bool standby_is_wanted(void)
{
    const char *named = getenv(PROTOCOL_GATE_VARIABLE);
    const char *mode = getenv("PROFILING_MODE");

    text_copy(gate, sizeof(gate), named ? named : "");
    return gate[0] || (mode && text_equal(mode, "dynamic"));
}

static Profd__Invitation *next_invitation(int timeout_ms)
{
    return standby_receive(&msprof, &profd__invitation__descriptor, timeout_ms);
}

static void *take_invitations(void *unused UNUSED)
{
    for (Profd__Invitation *invitation; (invitation = next_invitation(CONNECTION_FOREVER));) {
        Profd__Acceptance acceptance = PROFD__ACCEPTANCE__INIT;
        struct error error;

        if (*invitation->token && !session_accept(invitation->socket, invitation->token, &error))
            acceptance.problem = error.text;
        profd__invitation__free_unpacked(invitation, NULL);
        standby_send(msprof.fd, &acceptance.base);
    }
    connection_close(&msprof);
    return NULL;
}

/* One msprof at a time; the next waits in the socket's queue. */
static void *take_attachments(void *unused UNUSED)
{
    while ((msprof.fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC)) >= 0 || errno == EMFILE ||
           errno == ENFILE || errno == ECONNABORTED) {
        if (msprof.fd < 0) {
            clock_sleep_ns(NS_PER_S);
        } else if (standby_peer(msprof.fd) < 0) {
            io_close(&msprof.fd);
        } else {
            io_move_high(&msprof.fd);
            take_invitations(NULL);
        }
    }
    return NULL;
}

static void listen_for_msprof(void)
{
    char name[STANDBY_NAME_SIZE];

    standby_name(getpid(), name);
    listener = unix_socket_listen(name);
    io_move_high(&listener);
    if (listener < 0 || !service_thread_start(NULL, "msprof-standby", take_attachments, NULL))
        log_warning("Process %d cannot be attached to: %s.", getpid(), strerror(errno));
}

void standby_complain(const char *token, const char *problem)
{
    Profd__Acceptance complaint = PROFD__ACCEPTANCE__INIT;
    int fd = gate[0] ? unix_socket_connect(gate, CONNECTION_TIMEOUT_MS) : -1;

    complaint.token = (char *)token;
    complaint.problem = (char *)problem;
    if (fd >= 0)
        standby_send(fd, &complaint.base);
    io_close(&fd);
}

/* A gate that has closed only means that msprof collects no more. */
static Profd__Invitation *connect_to_gate(void)
{
    msprof.fd = unix_socket_connect(gate, CONNECTION_TIMEOUT_MS);
    io_move_high(&msprof.fd);
    if (msprof.fd < 0 || standby_peer(msprof.fd) < 0) {
        io_close(&msprof.fd);
        return NULL;
    }
    Profd__Invitation *first = next_invitation(CONNECTION_TIMEOUT_MS);
    if (!first)
        standby_complain("", "msprof did not answer it within 10 s, so it began without.");
    if (!service_thread_start(NULL, "msprof-standby", take_invitations, NULL))
        connection_close(&msprof);
    return first;
}

Profd__Invitation *standby_begin(void)
{
    if (gate[0])
        return connect_to_gate();
    listen_for_msprof();
    return NULL;
}

void standby_forget(void)
{
    io_close(&listener);
    io_close(&msprof.fd);
    msprof = (struct connection){.fd = -1};
}
