#include "proto/connection.h"

#include "common/clock.h"
#include "common/io.h"
#include "proto/unix_socket.h"

#include <errno.h>
#include <poll.h>

void connection_free_reply(Profd__Reply *reply)
{
    if (reply)
        profd__reply__free_unpacked(reply, NULL);
}

Profd__Reply *connection_decode(const struct frame *frame, struct error *error)
{
    Profd__Reply *reply = NULL;

    if (frame->type == FRAME_CONTROL)
        reply = profd__reply__unpack(NULL, frame->length, frame->data);
    if (!reply) {
        error_format(error, ERROR_PROTOCOL, "profd sent a frame that cannot be read.");
    } else if (reply->body_case == PROFD__REPLY__BODY_REFUSAL) {
        error_format(error, reply->refusal->code ? reply->refusal->code : ERROR_PROTOCOL, "%s",
                     reply->refusal->text);
        connection_free_reply(reply);
        reply = NULL;
    }
    return reply;
}

bool connection_next_frame(struct connection *connection, int timeout_ms, struct frame *frame,
                           struct error *error)
{
    int64_t deadline = clock_monotonic_ns() + timeout_ms * NS_PER_MS;
    struct pollfd readable = {connection->fd, POLLIN, 0};
    enum frame_result result;

    while ((result = frame_reader_next(&connection->reader, frame, error)) == FRAME_AGAIN) {
        int64_t left_ms = MAX_OF((deadline - clock_monotonic_ns()) / NS_PER_MS, 0);

        if (poll(&readable, 1, timeout_ms == CONNECTION_FOREVER ? -1 : (int)left_ms) == 0) {
            error_format(error, ERROR_PROTOCOL, "profd did not answer within %d s.",
                         timeout_ms / MS_PER_S);
            return false;
        }
        result = frame_reader_fill(&connection->reader, connection->fd, error);
        if (result == FRAME_CLOSED)
            error_format(error, ERROR_PROTOCOL, "profd closed the connection.");
        if (result == FRAME_CLOSED || result == FRAME_FAILED)
            return false;
    }
    if (result != FRAME_READY)
        return false;
    io_close(&frame->fd);
    return true;
}

Profd__Reply *connection_receive(struct connection *connection, int timeout_ms, struct error *error)
{
    struct frame frame;

    return connection_next_frame(connection, timeout_ms, &frame, error)
               ? connection_decode(&frame, error)
               : NULL;
}

bool connection_send(struct connection *connection, const Profd__Request *request, int fd,
                     struct error *error)
{
    return frame_send_message(connection->fd, &request->base, fd) ||
           error_errno(error, "Cannot send to profd");
}

Profd__Reply *connection_call(struct connection *connection, const Profd__Request *request, int fd,
                              Profd__Reply__BodyCase expected, int timeout_ms, struct error *error)
{
    /* If profd hung up first, it left its reason to be read. */
    if (!connection_send(connection, request, fd, error) && errno != EPIPE && errno != ECONNRESET)
        return NULL;

    Profd__Reply *reply = connection_receive(connection, timeout_ms, error);
    if (!reply || reply->body_case == expected)
        return reply;
    error_format(error, ERROR_PROTOCOL, "profd gave an answer of the wrong kind.");
    connection_free_reply(reply);
    return NULL;
}

static bool explain_no_connection(const char *path, struct error *error)
{
    if (errno == ENOENT || errno == ECONNREFUSED)
        return error_set(error, ERROR_NOT_FOUND,
                         "No profd listens at %s. Start one, or name another socket.", path);
    if (errno == EACCES || errno == EPERM)
        return error_set(error, ERROR_DENIED,
                         "You may not connect to profd at %s. Ask its administrator for access.",
                         path);
    return error_errno(error, "Cannot connect to profd at %s", path);
}

bool connection_open(struct connection *connection, const char *path, struct error *error)
{
    Profd__Hello hello = PROFD__HELLO__INIT;

    *connection = (struct connection){.fd = unix_socket_connect(path, CONNECTION_TIMEOUT_MS)};
    if (connection->fd < 0)
        return explain_no_connection(path, error);

    hello.version = PROTOCOL_VERSION;
    hello.features = PROTOCOL_FEATURES;
    connection->greeting =
        connection_call(connection, PROTOCOL_REQUEST(HELLO, hello, &hello), -1,
                        PROFD__REPLY__BODY_WELCOME, CONNECTION_TIMEOUT_MS, error);
    if (connection->greeting) {
        connection->welcome = connection->greeting->welcome;
        if (connection->welcome->version == PROTOCOL_VERSION)
            return true;
        error_format(error, ERROR_PROTOCOL,
                     "profd speaks protocol version %u and this client version %d. Use an msprof "
                     "that matches the daemon.",
                     connection->welcome->version, PROTOCOL_VERSION);
    }
    connection_close(connection);
    return false;
}

void connection_close(struct connection *connection)
{
    io_close(&connection->fd);
    frame_reader_release(&connection->reader);
    connection_free_reply(connection->greeting);
    connection->greeting = NULL;
    connection->welcome = NULL;
}
