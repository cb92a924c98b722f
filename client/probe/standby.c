#include "client/probe/standby.h"

#include "client/probe/invocation.h"
#include "client/probe/own_socket.h"
#include "client/probe/session.h"
#include "common/clock.h"
#include "common/io.h"
#include "common/log.h"
#include "common/service_thread.h"
#include "common/text.h"
#include "proto/standby.h"
#include "proto/unix_socket.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static char gate[STANDBY_NAME_SIZE];
static struct own_socket msprof;
static struct own_socket listener;

bool standby_is_wanted(void)
{
    const char *named = getenv(PROTOCOL_GATE_VARIABLE);

    text_copy(gate, sizeof(gate), named ? named : "");
    return gate[0] || invocation_mode() == INVOCATION_DYNAMIC;
}

/* It waits before it asks whose the descriptor is, since that may change meanwhile. */
static Profd__Invitation *next_invitation(int timeout_ms)
{
    struct pollfd readable = {msprof.connection.fd, POLLIN, 0};

    if (own_socket_is_open(&msprof) && !frame_reader_has_part(&msprof.connection.reader) &&
        TEMP_FAILURE_RETRY(poll(&readable, 1, timeout_ms)) == 0)
        return NULL;
    return own_socket_is_open(&msprof)
               ? standby_receive(&msprof.connection, &profd__invitation__descriptor, timeout_ms)
               : NULL;
}

/* Without its socket, msprof would take the process for one that has ended. */
static void tell_if_cut_off(void)
{
    if (own_socket_is_open(&msprof))
        return;
    if (gate[0])
        standby_complain("", "The application closed the connection to msprof.");
    else
        log_warning("Process %d closed its connection to msprof. Attach again.", getpid());
}

static void *take_invitations(void *unused UNUSED)
{
    for (Profd__Invitation *invitation; (invitation = next_invitation(CONNECTION_FOREVER));) {
        Profd__Acceptance acceptance = PROFD__ACCEPTANCE__INIT;
        struct error error;

        if (*invitation->token && !session_accept(invitation->socket, invitation->token, &error))
            acceptance.problem = error.text;
        profd__invitation__free_unpacked(invitation, NULL);
        if (own_socket_is_open(&msprof))
            standby_send(msprof.connection.fd, &acceptance.base);
    }
    tell_if_cut_off();
    own_socket_close(&msprof);
    return NULL;
}

/* Takes `fd`, which may be -1. False unless the other end is this user's. */
static bool meet_msprof(int fd)
{
    msprof.connection.fd = fd;
    if (own_socket_adopt(&msprof) && standby_peer(msprof.connection.fd) >= 0)
        return true;
    own_socket_close(&msprof);
    return false;
}

static bool warn_unattachable(void)
{
    log_warning("Process %d cannot be attached to: %s.", getpid(), strerror(errno));
    return false;
}

static bool open_listener(void)
{
    char name[STANDBY_NAME_SIZE];

    standby_name(getpid(), name);
    listener.connection.fd = unix_socket_listen(name);
    return own_socket_adopt(&listener) || warn_unattachable();
}

/* One msprof at a time; the next waits in the socket's queue. */
static void *take_attachments(void *unused UNUSED)
{
    while (own_socket_is_open(&listener) || open_listener()) {
        int fd = accept4(listener.connection.fd, NULL, NULL, SOCK_CLOEXEC);

        if (fd < 0 && own_socket_is_open(&listener))
            clock_sleep_ns(NS_PER_S); /* until a descriptor is free */
        else if (meet_msprof(fd))
            take_invitations(NULL);
    }
    return NULL;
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
    if (!meet_msprof(unix_socket_connect(gate, CONNECTION_TIMEOUT_MS)))
        return NULL;

    Profd__Invitation *first = next_invitation(CONNECTION_TIMEOUT_MS);
    if (!first)
        standby_complain("", "msprof did not answer it within 10 s, so it began without.");
    if (!service_thread_start(NULL, "msprof-standby", take_invitations, NULL))
        own_socket_close(&msprof);
    return first;
}

Profd__Invitation *standby_begin(void)
{
    if (gate[0])
        return connect_to_gate();
    if (open_listener() && !service_thread_start(NULL, "msprof-standby", take_attachments, NULL))
        warn_unattachable();
    return NULL;
}

void standby_forget(void)
{
    own_socket_forget(&listener);
    own_socket_forget(&msprof);
}
