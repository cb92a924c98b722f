/*
 * The kernel is read only once the last events are sent. So a client that lags costs profd no more
 * than one reading: the kernel drops the rest, and they are counted at the end.
 */
#include "daemon/trace.h"

#include "common/clock.h"
#include "common/io.h"
#include "daemon/config.h"
#include "daemon/policy.h"
#include "daemon/privilege.h"
#include "hal/host/target.h"
#include "hal/host/tracepoints.h"

#include <stdlib.h>

enum {
    READ_PERIOD_MS = 20,
    BATCH_EVENTS = 16384,
};

/* While `busy`, the loop touches only `peer` and `asked_to_stop`. */
struct trace {
    struct peer *peer; /* NULL once it has closed */
    struct account *account;
    uid_t user;
    int pidfd;
    int64_t deadline; /* 0 for none */
    bool asked_to_stop;

    struct lane lane;
    struct task task;
    bool busy;

    struct tracepoints *points;
    const struct syscall_event *unsent;
    size_t unsent_count;
    bool drained; /* the events are off, and the last were read */
    uint64_t lost;
    struct error failure;
};

static void advance(struct trace *trace);

static struct trace *trace_of(struct task *task)
{
    return CONTAINER_OF(task, struct trace, task);
}

static void open_points(struct task *task)
{
    struct trace *trace = trace_of(task);

    privilege_use_perf(true);
    trace->points = tracepoints_open(trace->pidfd, trace->user, &trace->failure);
    privilege_use_perf(false);
    io_close(&trace->pidfd);
}

static void read_last_events(struct task *task)
{
    struct trace *trace = trace_of(task);

    tracepoints_disable(trace->points);
    trace->unsent = tracepoints_read(trace->points, &trace->unsent_count);
    trace->drained = true;
}

static void read_events(struct task *task)
{
    struct trace *trace = trace_of(task);

    tracepoints_wait(trace->points, READ_PERIOD_MS);
    if (tracepoints_owner_changed(trace->points))
        error_format(&trace->failure, ERROR_DENIED, TARGET_NEW_OWNER_TEXT);
    else if (trace->deadline && clock_monotonic_ns() > trace->deadline)
        error_format(&trace->failure, ERROR_LIMIT, "It reached profd's longest_job_seconds.");
    else
        trace->unsent = tracepoints_read(trace->points, &trace->unsent_count);
}

static void close_points(struct task *task)
{
    struct trace *trace = trace_of(task);

    trace->lost = tracepoints_close(trace->points);
    trace->points = NULL;
}

static void on_done(struct task *task)
{
    struct trace *trace = trace_of(task);

    trace->busy = false;
    if (task->work == open_points && trace->points && trace->peer)
        peer_send(trace->peer, PROTOCOL_REPLY(DONE, done, PROTOCOL_EMPTY));
    advance(trace);
}

/* Without a thread the work is done on the loop, which beats leaving the events open. */
static void submit(struct trace *trace, void (*work)(struct task *task))
{
    trace->task = (struct task){.work = work, .done = on_done};
    trace->busy = true;
    if (lane_submit(&trace->lane, &trace->task))
        return;
    error_format(&trace->failure, ERROR_SYSTEM, "profd could not start a thread.");
    if (work == close_points)
        close_points(&trace->task);
    trace->drained = true;
    loop_post(&trace->task);
}

static void conclude(struct trace *trace)
{
    Profd__TraceEnded ended = PROFD__TRACE_ENDED__INIT;

    ended.lost_events = trace->lost;
    ended.why = trace->failure.text;
    if (trace->peer) {
        peer_send(trace->peer, PROTOCOL_REPLY(TRACE_ENDED, trace_ended, &ended));
        peer_drop_role(trace->peer, PEER_TRACE); /* a stop_trace may be on its way */
    }
    if (trace->pidfd >= 0)
        account_close(trace->account, trace->pidfd);
    account_add(trace->account, RESOURCE_JOBS, -1);
    account_release(trace->account);
    free(trace);
}

static void send_events(struct trace *trace)
{
    while (trace->unsent_count && peer_backlog(trace->peer) == 0) {
        size_t count = MIN_OF(trace->unsent_count, BATCH_EVENTS);
        struct iovec pieces[2] = {{(void *)trace->unsent, count * sizeof(*trace->unsent)}};

        peer_send_batch(trace->peer, 0, pieces);
        trace->unsent += count;
        trace->unsent_count -= count;
    }
}

static void advance(struct trace *trace)
{
    if (trace->busy)
        return;
    if (trace->peer)
        send_events(trace);
    if (trace->peer && trace->unsent_count)
        return;
    if (!trace->points)
        conclude(trace);
    else if (!trace->peer || trace->drained)
        submit(trace, close_points);
    else if (trace->asked_to_stop || trace->failure.code)
        submit(trace, read_last_events);
    else
        submit(trace, read_events);
}

static void on_closed(void *owner)
{
    struct trace *trace = owner;

    trace->peer = NULL;
    advance(trace);
}

static void on_drained(void *owner)
{
    advance(owner);
}

bool trace_start(struct peer *peer, int pidfd, struct error *error)
{
    static const struct peer_role role = {PEER_TRACE, on_closed, on_drained};
    struct trace *trace = NULL;

    if (policy_check_may_profile(&peer->identity, error) &&
        account_has_room(peer->account, RESOURCE_JOBS, 1, error) &&
        !(trace = calloc(1, sizeof(*trace))))
        error_format_errno(error, "profd cannot start a trace");
    if (!trace) {
        account_close(peer->account, pidfd);
        return false;
    }
    trace->peer = peer;
    trace->account = account_retain(peer->account);
    trace->user = peer->identity.uid;
    trace->pidfd = pidfd;
    if (config.longest_job_seconds)
        trace->deadline = clock_monotonic_ns() + (int64_t)config.longest_job_seconds * NS_PER_S;
    account_add(trace->account, RESOURCE_JOBS, 1);
    peer_take_role(peer, &role, trace);
    submit(trace, open_points);
    return true;
}

void trace_stop(struct peer *peer)
{
    struct trace *trace = peer->owner;

    if (trace)
        trace->asked_to_stop = true;
}
