#include "daemon/peer.h"

#include "common/clock.h"
#include "common/log.h"
#include "daemon/config.h"
#include "daemon/counters.h"

#include <errno.h>
#include <event2/buffer.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    /* The kernel grants what net.core.wmem_max allows. */
    SOCKET_BUFFER_BYTES = 4 << 20,
    /* A peer that asks while this much of its answers is unread is not reading them. */
    MAX_UNREAD_ANSWERS = 1 << 20,
    KEPT_INPUT_BYTES = 16 << 10,
    LOGGED_REFUSALS_PER_SECOND = 10,
    WRITE_PIECES = 64,
};

static peer_handler *handle_frame;
static void (*none_left)(void);
static size_t peer_count;

static void log_refusal(const struct identity *identity, const struct error *error)
{
    static int64_t second;
    static unsigned logged;
    int64_t now = clock_monotonic_ns() / NS_PER_S;

    counters.peers_refused++;
    logged = now == second ? logged + 1 : 1;
    second = now;
    if (logged <= LOGGED_REFUSALS_PER_SECOND)
        log_warning("Refused uid %u, pid %d: %s", identity->uid, identity->pid, error->text);
}

/* Charges the account with what the peer's buffers hold now. */
static void settle(struct peer *peer)
{
    size_t held =
        peer_backlog(peer) + (peer->reader.capacity > KEPT_INPUT_BYTES ? peer->reader.capacity : 0);

    account_add(peer->account, RESOURCE_QUEUE_BYTES, (int64_t)held - (int64_t)peer->charged);
    peer->charged = held;
}

static void destroy(struct peer *peer)
{
    peer->closing = true;
    if (peer->role)
        peer->role->closed(peer->owner);
    loop_free_event(peer->readable);
    loop_free_event(peer->writable);
    loop_free_event(peer->deadline);
    if (peer->output)
        evbuffer_free(peer->output);
    frame_reader_release(&peer->reader);
    account_add(peer->account, RESOURCE_QUEUE_BYTES, -(int64_t)peer->charged);
    account_add(peer->account, RESOURCE_CONNECTIONS, -1);
    account_close_socket(peer->account, peer->fd);
    account_release(peer->account);
    identity_release(&peer->identity);
    free(peer);
    if (--peer_count == 0 && none_left)
        none_left();
}

static void close_soon(struct peer *peer)
{
    peer->closing = true;
    event_del(peer->readable);
    event_del(peer->writable);
    event_active(peer->deadline, EV_TIMEOUT, 0);
}

/* Bytes written; a peer that has gone is closed. */
static size_t write_pieces(struct peer *peer, struct iovec *pieces, size_t count)
{
    struct msghdr message = {.msg_iov = pieces, .msg_iovlen = count};
    ssize_t sent = sendmsg(peer->fd, &message, MSG_DONTWAIT | MSG_NOSIGNAL);

    if (sent < 0 && errno != EAGAIN && errno != EINTR)
        close_soon(peer);
    return (size_t)MAX_OF(sent, 0);
}

static void send_pieces(struct peer *peer, struct iovec *pieces, size_t count)
{
    if (peer->closing || peer->half_closed)
        return;
    size_t sent = peer_backlog(peer) == 0 ? write_pieces(peer, pieces, count) : 0;

    for (size_t i = 0; i < count && !peer->closing; i++) {
        size_t skip = MIN_OF(sent, pieces[i].iov_len);

        sent -= skip;
        if (skip < pieces[i].iov_len &&
            evbuffer_add(peer->output, (char *)pieces[i].iov_base + skip,
                         pieces[i].iov_len - skip) < 0)
            close_soon(peer);
    }
    if (!peer->closing && peer_backlog(peer) > 0)
        event_add(peer->writable, NULL);
    settle(peer);
}

static void on_writable(evutil_socket_t fd UNUSED, short what UNUSED, void *argument)
{
    struct peer *peer = argument;
    struct iovec pieces[WRITE_PIECES];
    int count = evbuffer_peek(peer->output, -1, NULL, pieces, WRITE_PIECES);

    evbuffer_drain(peer->output, write_pieces(peer, pieces, (size_t)MIN_OF(count, WRITE_PIECES)));
    settle(peer);
    if (peer_backlog(peer) == 0)
        event_del(peer->writable);
    if (!peer->closing && peer->role && peer->role->drained)
        peer->role->drained(peer->owner);
}

void peer_take_role(struct peer *peer, const struct peer_role *role, void *owner)
{
    peer->phase = role->phase;
    peer->role = role;
    peer->owner = owner;
}

void peer_drop_role(struct peer *peer, enum peer_phase phase)
{
    peer->phase = phase;
    peer->role = NULL;
    peer->owner = NULL;
}

void peer_send(struct peer *peer, const Profd__Reply *reply)
{
    struct iovec frame;

    frame.iov_base = frame_pack(&reply->base, false, &frame.iov_len);
    if (frame.iov_base)
        send_pieces(peer, &frame, 1);
    else
        close_soon(peer);
    free(frame.iov_base);
}

void peer_send_refusal(struct peer *peer, const struct error *error)
{
    Profd__Refusal refusal = PROFD__REFUSAL__INIT;

    refusal.code = error->code;
    refusal.text = (char *)error->text;
    peer_send(peer, PROTOCOL_REPLY(REFUSAL, refusal, &refusal));
}

void peer_send_batch(struct peer *peer, uint32_t process, const struct iovec pieces[2])
{
    struct frame_batch batch = {.process = process};
    struct frame_header header = {(uint32_t)(sizeof(batch) + pieces[0].iov_len + pieces[1].iov_len),
                                  FRAME_BATCH, 0};
    struct iovec all[] = {{&header, sizeof(header)}, {&batch, sizeof(batch)}, pieces[0], pieces[1]};

    send_pieces(peer, all, COUNT_OF(all));
}

size_t peer_backlog(const struct peer *peer)
{
    return evbuffer_get_length(peer->output);
}

void peer_half_close(struct peer *peer)
{
    peer->half_closed = true;
    event_del(peer->writable);
    shutdown(peer->fd, SHUT_WR);
}

void peer_expel(struct peer *peer, const struct error *error)
{
    if (peer->closing)
        return;
    log_refusal(&peer->identity, error);
    peer_send_refusal(peer, error);
    close_soon(peer);
}

static void on_deadline(evutil_socket_t fd UNUSED, short what UNUSED, void *argument)
{
    struct peer *peer = argument;
    struct error error;

    if (peer->closing) {
        destroy(peer);
        return;
    }
    error_format(&error, ERROR_LIMIT,
                 "%s was not finished within profd's limit handshake_seconds of %" PRIu64 ".",
                 peer->phase == PEER_NEW ? "The handshake" : "A frame",
                 config.limits.handshake_seconds);
    peer_expel(peer, &error);
}

static bool check_frame_limit(size_t length, struct error *error)
{
    return length <= config.limits.frame_kib * KIB ||
           error_set(error, ERROR_LIMIT, "A frame is over profd's limit frame_kib of %" PRIu64 ".",
                     config.limits.frame_kib);
}

static bool take_frames(struct peer *peer, struct error *error)
{
    struct frame frame;
    enum frame_result result = FRAME_AGAIN;

    while (!peer->closing &&
           (result = frame_reader_next(&peer->reader, &frame, error)) == FRAME_READY) {
        event_del(peer->deadline);
        if (peer->phase != PEER_JOB && peer_backlog(peer) > MAX_UNREAD_ANSWERS) {
            if (frame.fd >= 0)
                account_close(peer->account, frame.fd);
            return error_set(error, ERROR_LIMIT, "Too many answers are unread.");
        }
        handle_frame(peer, &frame);
    }
    if (result == FRAME_FAILED)
        return false;
    if (!frame_reader_has_part(&peer->reader) && peer->reader.capacity > KEPT_INPUT_BYTES)
        frame_reader_release(&peer->reader);
    settle(peer);

    /* Small exchanges go on when a user's queues are full; they are how the user finds out why. */
    bool hoards = peer->reader.capacity > KEPT_INPUT_BYTES ||
                  (peer->phase != PEER_JOB && peer_backlog(peer) > 0);
    return !hoards || account_has_room(peer->account, RESOURCE_QUEUE_BYTES, 0, error);
}

static void on_readable(evutil_socket_t fd, short what UNUSED, void *argument)
{
    struct peer *peer = argument;
    struct error error;
    enum frame_result result = frame_reader_fill(&peer->reader, fd, &error);

    if (result == FRAME_CLOSED)
        close_soon(peer);
    else if (result == FRAME_FAILED ||
             !check_frame_limit(frame_reader_announced(&peer->reader), &error) ||
             !take_frames(peer, &error))
        peer_expel(peer, &error);
    else if (!peer->closing && (peer->phase == PEER_NEW || frame_reader_has_part(&peer->reader)) &&
             !evtimer_pending(peer->deadline, NULL))
        loop_start_timer(peer->deadline, config.limits.handshake_seconds * MS_PER_S);
}

static void discard_descriptor(void *context, int fd)
{
    account_close(((struct peer *)context)->account, fd);
}

static bool equip(struct peer *peer)
{
    int size = SOCKET_BUFFER_BYTES;

    setsockopt(peer->fd, SOL_SOCKET, SO_SNDBUF, &size, sizeof(size));
    peer->phase = PEER_NEW;
    peer->reader = (struct frame_reader){.discard = discard_descriptor, .context = peer};
    peer->output = evbuffer_new();
    peer->readable = event_new(loop, peer->fd, EV_READ | EV_PERSIST, on_readable, peer);
    peer->writable = event_new(loop, peer->fd, EV_WRITE | EV_PERSIST, on_writable, peer);
    peer->deadline = evtimer_new(loop, on_deadline, peer);
    return peer->output && peer->readable && peer->writable && peer->deadline &&
           event_add(peer->readable, NULL) == 0;
}

/* NULL, with the socket closed, if the peer cannot be identified or memory ran out. */
static struct peer *create(int socket)
{
    struct peer *peer = calloc(1, sizeof(*peer));

    if (!peer || !identity_of_socket(socket, &peer->identity) ||
        !(peer->account = account_acquire(peer->identity.uid))) {
        if (peer)
            identity_release(&peer->identity);
        free(peer);
        close(socket);
        return NULL;
    }
    peer->fd = socket;
    peer_count++;
    account_add(peer->account, RESOURCE_CONNECTIONS, 1);
    if (equip(peer))
        return peer;
    destroy(peer);
    return NULL;
}

void peer_adopt(int socket, peer_handler *handler)
{
    struct peer *peer = create(socket);
    struct error error;

    handle_frame = handler;
    if (peer && account_has_room(peer->account, RESOURCE_CONNECTIONS, 0, &error)) {
        loop_start_timer(peer->deadline, config.limits.handshake_seconds * MS_PER_S);
    } else if (peer) {
        peer_expel(peer, &error);
        destroy(peer);
    }
}

void peer_turn_away(int socket, const struct error *error)
{
    struct peer *peer = create(socket);

    if (peer) {
        peer_expel(peer, error);
        destroy(peer);
    }
}

void peer_on_none_left(void (*callback)(void))
{
    none_left = callback;
}
