#include "client/collect/syscall_trace.h"

#include "client/collect/syscall_lines.h"
#include "common/host_streams.h"
#include "common/io.h"
#include "common/service_thread.h"
#include "common/xalloc.h"
#include "proto/connection.h"

#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

struct syscall_trace {
    struct connection connection;
    struct host_sink sink;
    pthread_t thread;
    atomic_bool stopping;
    struct syscall_lines lines;
    struct host_tally tally;
};

static void take_end(struct syscall_trace *trace, const Profd__Reply *reply)
{
    bool ended = reply->body_case == PROFD__REPLY__BODY_TRACE_ENDED;

    /* Two events make a call. */
    trace->tally.lost = ended ? (reply->trace_ended->lost_events + 1) / 2 : 0;
    if (!ended || *reply->trace_ended->why)
        error_format(&trace->tally.failure, ERROR_INCOMPLETE, "%s",
                     ended ? reply->trace_ended->why : "profd sent an unexpected reply.");
}

/* False after the last frame. */
static bool take_frame(struct syscall_trace *trace, struct frame *frame)
{
    struct cursor events;
    uint32_t process;

    io_close(&frame->fd);
    if (frame_open_batch(frame, &process, &events)) {
        trace->tally.received += syscall_lines_add(&trace->lines, events);
        trace->sink.deliver(trace->sink.context, HOST_STREAM_SYSCALLS, trace->lines.text.items,
                            trace->lines.text.count);
        trace->lines.text.count = 0;
        return true;
    }

    Profd__Reply *reply = connection_decode(frame, &trace->tally.failure);

    if (reply)
        take_end(trace, reply);
    connection_free_reply(reply);
    return false;
}

static bool await_more(struct syscall_trace *trace)
{
    struct connection *connection = &trace->connection;
    struct pollfd watched = {connection->fd, POLLIN, 0};
    struct error *error = &trace->tally.failure;
    bool was_stopping = trace->stopping;

    if (poll(&watched, 1, CONNECTION_TIMEOUT_MS) == 0 && was_stopping)
        return error_set(error, ERROR_PROTOCOL, "profd did not send the last calls.");

    enum frame_result result = frame_reader_fill(&connection->reader, connection->fd, error);

    return result != FRAME_FAILED &&
           (result != FRAME_CLOSED || error_set(error, ERROR_PROTOCOL, "profd went away."));
}

static void *receive(void *argument)
{
    struct syscall_trace *trace = argument;
    struct frame frame;

    for (bool going = true; going;) {
        enum frame_result result =
            frame_reader_next(&trace->connection.reader, &frame, &trace->tally.failure);

        going = result == FRAME_READY ? take_frame(trace, &frame)
                                      : result == FRAME_AGAIN && await_more(trace);
    }
    return NULL;
}

static int open_pidfd(const struct target *target, struct error *error)
{
    int pidfd = (int)syscall(SYS_pidfd_open, target->pid, 0);

    if (pidfd < 0) {
        error_format_errno(error, "It needs a pidfd, which Linux has from 5.3 on");
    } else if (target_check(target) == TARGET_ENDED) {
        error_format(error, ERROR_NOT_FOUND, "The process has ended.");
        io_close(&pidfd);
    }
    return pidfd;
}

static bool request_trace(struct syscall_trace *trace, int pidfd, struct error *error)
{
    if (!connection_send(&trace->connection,
                         PROTOCOL_REQUEST(START_TRACE, start_trace, PROTOCOL_EMPTY), pidfd, error))
        return false;

    Profd__Reply *reply = connection_receive(&trace->connection, CONNECTION_TIMEOUT_MS, error);
    bool granted = reply && reply->body_case == PROFD__REPLY__BODY_DONE;

    if (reply && !granted) {
        take_end(trace, reply);
        *error = trace->tally.failure;
    }
    connection_free_reply(reply);
    return granted;
}

struct syscall_trace *syscall_trace_start(const char *socket, const struct target *target,
                                          struct host_sink sink, struct error *error)
{
    struct syscall_trace *trace = xcalloc(1, sizeof(*trace));
    int pidfd = open_pidfd(target, error);

    trace->connection.fd = -1;
    trace->sink = sink;

    bool granted = pidfd >= 0 && connection_open(&trace->connection, socket, error) &&
                   request_trace(trace, pidfd, error);

    io_close(&pidfd);
    if (granted && service_thread_start(&trace->thread, "syscalls", receive, trace))
        return trace;
    if (granted)
        error_format_errno(error, "Cannot start a thread");
    connection_close(&trace->connection);
    free(trace);
    return NULL;
}

/* If profd has gone, the thread finds out. */
void syscall_trace_stop(struct syscall_trace *trace, struct host_tally *tally)
{
    trace->stopping = true;
    connection_send(&trace->connection, PROTOCOL_REQUEST(STOP_TRACE, stop_trace, PROTOCOL_EMPTY),
                    -1, &(struct error){0});
    pthread_join(trace->thread, NULL);
    *tally = trace->tally;
    connection_close(&trace->connection);
    syscall_lines_free(&trace->lines);
    free(trace);
}
