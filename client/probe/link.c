#include "client/probe/link.h"

#include "client/probe/own_socket.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

struct link_terms link_terms;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct own_socket profd = {.connection.fd = -1};
/* A call timed out, so the next reply would be taken for the wrong one. */
static bool out_of_step;
static atomic_bool dead = true;

static void disconnect(void)
{
    own_socket_close(&profd);
    dead = true;
}

static bool join(const Profd__Request *request, struct error *error)
{
    Profd__Reply *reply = connection_call(&profd.connection, request, -1, PROFD__REPLY__BODY_JOINED,
                                          CONNECTION_TIMEOUT_MS, error);

    if (!reply)
        return false;
    const Profd__Joined *terms = reply->joined;
    link_terms.wait_when_full = terms->wait_when_full;
    link_terms.driver_timeout_ms = (int)terms->driver_timeout_ms;
    marker_terms_set(&link_terms.markers, terms->markers, terms->marker_domains,
                     terms->exclude_domains);
    connection_free_reply(reply);
    return true;
}

static bool connect_to(const char *socket_path, struct error *error)
{
    if (!connection_open(&profd.connection, socket_path, error))
        return false;
    own_socket_adopt(&profd);
    out_of_step = false;
    dead = false;
    return true;
}

static bool unlock_after_opening(bool joined)
{
    if (!joined)
        disconnect();
    pthread_mutex_unlock(&lock);
    return joined;
}

bool link_open(const char *socket_path, const char *token, struct error *error)
{
    Profd__Join request = PROFD__JOIN__INIT;

    request.token = (char *)token;
    request.pid = (uint32_t)getpid();
    request.name = program_invocation_short_name;
    request.rank = getenv("RANK_ID");
    pthread_mutex_lock(&lock);
    return unlock_after_opening(connect_to(socket_path, error) &&
                                join(PROTOCOL_REQUEST(JOIN, join, &request), error));
}

static bool check_offers_leases(const char *socket_path, bool simulated, struct error *error)
{
    if (simulated != (*profd.connection.welcome->sim_machine != '\0'))
        return error_set(error, ERROR_NOT_FOUND, "The profd at %s has no %s devices.", socket_path,
                         simulated ? "software" : "real");
    return profd.connection.welcome->features & PROTOCOL_FEATURE_LEASE ||
           error_set(error, ERROR_PROTOCOL, "The profd at %s is too old for msPTI. Upgrade it.",
                     socket_path);
}

bool link_open_lease(const char *socket_path, const char *command, bool simulated,
                     struct error *error)
{
    Profd__Lease request = PROFD__LEASE__INIT;

    request.command = (char *)command;
    pthread_mutex_lock(&lock);
    return unlock_after_opening(connect_to(socket_path, error) &&
                                check_offers_leases(socket_path, simulated, error) &&
                                join(PROTOCOL_REQUEST(LEASE, lease, &request), error));
}

void link_close(void)
{
    pthread_mutex_lock(&lock);
    disconnect();
    pthread_mutex_unlock(&lock);
}

void link_forget(void)
{
    pthread_mutex_init(&lock, NULL);
    own_socket_forget(&profd);
    dead = true;
}

Profd__Reply *link_call(const Profd__Request *request, int fd, Profd__Reply__BodyCase expected,
                        int timeout_ms, struct error *error)
{
    Profd__Reply *reply = NULL;

    pthread_mutex_lock(&lock);
    if (!own_socket_is_open(&profd))
        error_format(error, ERROR_PROTOCOL, "The application closed the connection to profd.");
    else if (out_of_step)
        error_format(error, ERROR_PROTOCOL, "profd has stopped answering.");
    else if (!(reply =
                   connection_call(&profd.connection, request, fd, expected, timeout_ms, error)))
        out_of_step = error->code == ERROR_PROTOCOL;
    pthread_mutex_unlock(&lock);
    return reply;
}

bool link_send(const Profd__Request *request)
{
    pthread_mutex_lock(&lock);
    bool sent = own_socket_is_open(&profd) &&
                connection_send(&profd.connection, request, -1, &(struct error){0});
    pthread_mutex_unlock(&lock);
    return sent;
}

bool link_notify(Profd__Severity severity, const struct error *notice)
{
    Profd__Notice message = PROFD__NOTICE__INIT;

    message.severity = severity;
    message.code = notice->code;
    message.text = (char *)notice->text;
    return link_send(PROTOCOL_REQUEST(NOTICE, notice, &message));
}

/* A bell that is skipped costs only time: profd also reads the rings on a timer. */
void link_ring_bell(void)
{
    static const struct frame_header bell = {.type = FRAME_DOORBELL};

    if (pthread_mutex_trylock(&lock) != 0)
        return;
    if (own_socket_is_open(&profd) &&
        send(profd.connection.fd, &bell, sizeof(bell), MSG_DONTWAIT | MSG_NOSIGNAL) < 0 &&
        (errno == EPIPE || errno == ECONNRESET))
        dead = true;
    pthread_mutex_unlock(&lock);
}

bool link_is_dead(void)
{
    return dead;
}

void link_end(void)
{
    pthread_mutex_lock(&lock);
    if (own_socket_is_open(&profd))
        shutdown(profd.connection.fd, SHUT_RD);
    pthread_mutex_unlock(&lock);
}

void link_await_end(void)
{
    struct pollfd watched = {profd.connection.fd, POLLRDHUP, 0};

    while (poll(&watched, 1, -1) < 0 && errno == EINTR)
        continue;
    if (watched.revents & (POLLHUP | POLLERR | POLLNVAL))
        dead = true;
}
