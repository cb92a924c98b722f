/* Locks are taken in this order: devices, session, dictionary, rings, link. */
#include "client/probe/session.h"

#include "client/probe/cann/devices.h"
#include "client/probe/dictionary.h"
#include "client/probe/link.h"
#include "client/probe/recorder.h"
#include "client/probe/rings.h"
#include "common/log.h"
#include "common/service_thread.h"
#include "common/text.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum state {
    STATE_UNREAD, /* the environment */
    STATE_INVITED,
    STATE_JOINED,
    STATE_IDLE,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic enum state state;
static char socket_path[PATH_MAX];
static char token[PROTOCOL_TOKEN_LENGTH + 1];

static void read_environment(void)
{
    const char *socket_given = getenv(PROTOCOL_SOCKET_VARIABLE);
    const char *token_given = getenv(PROTOCOL_TOKEN_VARIABLE);

    log_redirect(STDERR_FILENO, "msprof: ");
    state = socket_given && token_given &&
                    text_copy(socket_path, sizeof(socket_path), socket_given) &&
                    text_copy(token, sizeof(token), token_given)
                ? STATE_INVITED
                : STATE_IDLE;
}

/* Also before main, since the application may clear its environment. */
__attribute__((constructor)) static void read_environment_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, read_environment);
}

bool session_is_invited(void)
{
    if (UNLIKELY(state == STATE_UNREAD))
        read_environment_once();
    return state == STATE_INVITED;
}

/* The connection closes last, because profd takes that to mean that the channels have stopped. */
static void *leave_when_told(void *unused UNUSED)
{
    link_await_end();
    devices_leave_job();
    pthread_mutex_lock(&lock);
    dictionary_flush();
    rings_close();
    link_close();
    state = STATE_IDLE;
    pthread_mutex_unlock(&lock);
    return NULL;
}

static bool join(struct error *error)
{
    if (!link_open(socket_path, token, error))
        return false;
    if (rings_open(error) && (service_thread_start(NULL, "msprof-watch", leave_when_told, NULL) ||
                              error_errno(error, "Cannot start a thread")))
        return true;

    struct error notice;
    error_format(&notice, error->code, "Process %d is not profiled: %s", getpid(), error->text);
    link_notify(PROFD__SEVERITY__SEVERITY_FAILURE, &notice);
    rings_close();
    link_close();
    return false;
}

void session_join(void)
{
    struct error error;

    if (!session_is_invited())
        return;
    session_watch_forks();
    pthread_mutex_lock(&lock);
    if (state == STATE_INVITED) {
        state = join(&error) ? STATE_JOINED : STATE_IDLE;
        if (state == STATE_JOINED)
            dictionary_flush();
        else
            log_warning("Process %d is not profiled: %s", getpid(), error.text);
    }
    pthread_mutex_unlock(&lock);
}

/* A ring still reaches msprof when the application has closed our descriptor. */
void session_fail(const struct error *error)
{
    if (!link_notify(PROFD__SEVERITY__SEVERITY_FAILURE, error))
        recorder_append(RECORD_PROBLEM, RECORD_VITAL, error->text, strlen(error->text));
}

/* A child is a process of its own in the same job. */
static void start_child_afresh(void)
{
    dictionary_unlock();
    pthread_mutex_init(&lock, NULL);
    devices_forget();
    rings_forget();
    link_forget();
    if (state == STATE_JOINED)
        state = STATE_INVITED;
}

static void register_fork_handlers(void)
{
    pthread_atfork(dictionary_lock, dictionary_unlock, start_child_afresh);
}

void session_watch_forks(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, register_fork_handlers);
}
