#include "client/probe/embedded/owner.h"

#include "client/probe/embedded/job.h"
#include "client/probe/recorder.h"
#include "client/probe/session.h"
#include "client/probe/tap.h"
#include "common/log.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

static const char *const names[] = {
    [PROFD__ORIGIN__ORIGIN_API] = "the aclprof calls",
    [PROFD__ORIGIN__ORIGIN_ENVIRONMENT] = "PROFILING_OPTIONS",
    [PROFD__ORIGIN__ORIGIN_GRAPH_OPTIONS] = "the graph engine's profiling options",
    [PROFD__ORIGIN__ORIGIN_ACL_JSON] = "acl.json's \"profiler\" section",
};

/* It checks for errors because a signal handler may call exit while its thread holds it. */
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static int callers_errno;
static Profd__Origin owner;
static bool told[COUNT_OF(names)];
static bool dumping;
static bool dump_told;

static void finish_at_exit(int status, void *unused UNUSED)
{
    if (pthread_mutex_lock(&lock) != 0)
        return;
    job_stop_at_exit(status);
    job_await_exports();
    pthread_mutex_unlock(&lock);
}

static void start_child_afresh(void)
{
    static const pthread_mutex_t unlocked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

    lock = unlocked;
    job_forget();
}

/* Before any device is profiled, so that at exit their channels have stopped when ours runs. */
static void watch_process(void)
{
    pthread_atfork(NULL, NULL, start_child_afresh);
    on_exit(finish_at_exit, NULL);
}

void owner_lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int cause = errno;

    pthread_once(&once, watch_process);
    pthread_mutex_lock(&lock);
    callers_errno = cause;
}

void owner_unlock(void)
{
    errno = callers_errno;
    pthread_mutex_unlock(&lock);
}

bool owner_is_vendor(void)
{
    const char *settings = getenv("PROFILER_SAMPLECONFIG");

    return !session_is_steered() && settings && *settings;
}

Profd__Origin owner_get(void)
{
    return owner;
}

const char *owner_name(Profd__Origin origin)
{
    return names[origin];
}

static void tell(const char *text)
{
    log_warning("%s", text);
    recorder_note("%s", text);
}

static void tell_loser(Profd__Origin loser, const char *winner)
{
    struct error line;

    if (told[loser])
        return;
    told[loser] = true;
    error_format(&line, ERROR_BUSY, "Profiling follows %s and not %s. Use only one of them.",
                 winner, names[loser]);
    tell(line.text);
}

static const char *name_above(Profd__Origin origin)
{
    return session_is_steered() ? "msprof's command line"
           : owner_is_vendor()  ? "the vendor's msprof (PROFILER_SAMPLECONFIG)"
           : tap_get()          ? "msPTI"
           : owner > origin     ? names[owner]
                                : NULL;
}

const char *owner_describe(void)
{
    return name_above(PROFD__ORIGIN__ORIGIN_NONE);
}

bool owner_allows(Profd__Origin origin)
{
    const char *winner = name_above(origin);

    if (winner)
        tell_loser(origin, winner);
    return !winner;
}

void owner_take(Profd__Origin origin)
{
    if (owner != PROFD__ORIGIN__ORIGIN_NONE && owner != origin) {
        tell_loser(owner, names[origin]);
        job_stop();
    }
    owner = origin;
}

Profd__Fault owner_release(void)
{
    Profd__Fault fault = job_stop();

    job_await_exports();
    owner = PROFD__ORIGIN__ORIGIN_NONE;
    return fault;
}

void owner_set_dump(bool on)
{
    dumping = on;
    owner_check_dump();
}

void owner_check_dump(void)
{
    if (!dumping || dump_told || !(session_is_steered() || job_is_running()))
        return;
    dump_told = true;
    tell("Dump is on beside profiling. Writing out operators' data slows them, so the times are "
         "not those of a normal run. Turn dump off.");
}
