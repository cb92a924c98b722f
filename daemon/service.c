#include "daemon/service.h"

#include "common/clock.h"
#include "common/log.h"
#include "common/text.h"
#include "daemon/job.h"
#include "daemon/listener.h"

#include <signal.h>
#include <systemd/sd-daemon.h>

enum {
    STOP_CHECK_MS = 20,
    STOP_PATIENCE_MS = 5000,
    /* In case msprof dies between starting a private profd and connecting to it. */
    FIRST_PEER_PATIENCE_MS = 30000,
};

static struct {
    struct config_source source;
    struct lane lane;
    struct task task;
    bool reading;
    bool again;
    bool good;
    struct config fresh;
    struct error error;
} reload;

static struct event *stop_timer;
static int64_t stop_deadline;

static void read_settings(struct task *task UNUSED)
{
    reload.good = config_read(&reload.source, &reload.fresh, &reload.error);
}

static void start_reload(void)
{
    reload.again = reload.reading;
    if (!reload.reading && !(reload.reading = lane_submit(&reload.lane, &reload.task)))
        log_error("Cannot start a thread to read the settings. The old ones stay.");
}

static void settings_read(struct task *task UNUSED)
{
    if (reload.good) {
        struct config old = config;

        if (!text_equal(old.user, reload.fresh.user) ||
            !text_equal(old.driver_group, reload.fresh.driver_group))
            log_warning("\"user\" and \"driver_group\" take effect when profd restarts.");
        config = reload.fresh;
        reload.fresh = old;
        log_info("Reloaded the settings.");
    } else {
        log_error("%s. The old settings stay.", reload.error.text);
    }
    config_release(&reload.fresh);
    reload.reading = false;
    if (reload.again)
        start_reload();
}

static void on_hangup(evutil_socket_t signal UNUSED, short what UNUSED, void *unused UNUSED)
{
    start_reload();
}

static bool all_jobs_told(void)
{
    const struct job *job;

    TAILQ_FOREACH (job, &jobs, link) {
        if (job->state != JOB_ENDED || (job->client && peer_backlog(job->client) > 0))
            return false;
    }
    return true;
}

static void on_stop_timer(evutil_socket_t fd UNUSED, short what UNUSED, void *unused UNUSED)
{
    struct job *job;

    if (!stop_deadline && account_total(RESOURCE_CONNECTIONS) > 0)
        return;
    TAILQ_FOREACH (job, &jobs, link)
        job_abort(job, JOB_OUTCOME_INTERRUPTED, "profd was stopped, so collection ended.");
    if (all_jobs_told() || clock_monotonic_ns() > stop_deadline)
        event_base_loopbreak(loop);
    else
        loop_start_timer(stop_timer, STOP_CHECK_MS);
}

static void stop(void)
{
    if (stop_deadline)
        return;
    sd_notify(false, "STOPPING=1");
    listener_close();
    stop_deadline = clock_monotonic_ns() + STOP_PATIENCE_MS * NS_PER_MS;
    loop_start_timer(stop_timer, 0);
}

static void on_terminate(evutil_socket_t signal UNUSED, short what UNUSED, void *unused UNUSED)
{
    stop();
}

static void on_watchdog(evutil_socket_t fd UNUSED, short what UNUSED, void *unused UNUSED)
{
    sd_notify(false, "WATCHDOG=1");
}

static bool watch(struct event **slot, int signal, event_callback_fn callback)
{
    *slot = evsignal_new(loop, signal, callback, NULL);
    return *slot && event_add(*slot, NULL) == 0;
}

/* Fed from the loop, so that systemd notices if that stalls. */
static bool feed_watchdog(struct event **slot)
{
    uint64_t period_us;

    if (sd_watchdog_enabled(false, &period_us) <= 0)
        return true;
    *slot = event_new(loop, -1, EV_PERSIST, on_watchdog, NULL);
    if (*slot)
        loop_start_timer(*slot, MAX_OF(period_us / US_PER_MS / 2, 1));
    return *slot != NULL;
}

bool service_run(const struct config_source *reloaded, bool private, struct error *error)
{
    static struct event *hangup, *terminate, *interrupt, *watchdog;

    reload.source = *reloaded;
    reload.task = (struct task){.work = read_settings, .done = settings_read};
    stop_timer = evtimer_new(loop, on_stop_timer, NULL);
    if (!stop_timer || !watch(&hangup, SIGHUP, on_hangup) ||
        !watch(&terminate, SIGTERM, on_terminate) || !watch(&interrupt, SIGINT, on_terminate) ||
        !feed_watchdog(&watchdog))
        return error_errno(error, "Cannot watch for signals");
    if (!listener_start(error))
        return false;
    if (private) {
        peer_on_none_left(stop);
        loop_start_timer(stop_timer, FIRST_PEER_PATIENCE_MS);
    }
    log_info("Listening at %s.", listener_path());
    sd_notify(false, "READY=1");
    return event_base_dispatch(loop) == 0 || error_errno(error, "The event loop failed");
}
