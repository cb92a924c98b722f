/* Locks are taken in this order: devices, session, dictionary, rings, link, PyTorch's registry. */
#include "client/probe/session.h"

#include "client/probe/cann/components.h"
#include "client/probe/cann/devices.h"
#include "client/probe/cann/hooks.h"
#include "client/probe/dictionary.h"
#include "client/probe/link.h"
#include "client/probe/recorder.h"
#include "client/probe/rings.h"
#include "client/probe/standby.h"
#include "client/probe/tap.h"
#include "client/probe/torch/registry.h"
#include "common/clock.h"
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
static pthread_cond_t left = PTHREAD_COND_INITIALIZER;
static _Atomic enum state state;
static bool steered;
static bool stands_by;
static char socket_path[PATH_MAX];
static char token[PROTOCOL_TOKEN_LENGTH + 1]; /* empty while there is no job to join */

static bool keep_invitation(const char *socket_given, const char *token_given)
{
    bool whole = socket_given && token_given &&
                 text_copy(socket_path, sizeof(socket_path), socket_given) &&
                 text_copy(token, sizeof(token), token_given);

    if (!whole)
        token[0] = '\0';
    return token[0] != '\0';
}

static void read_environment(void)
{
    log_redirect(STDERR_FILENO, "msprof: ");
    bool wanted = standby_is_wanted();
    stands_by =
        !keep_invitation(getenv(PROTOCOL_SOCKET_VARIABLE), getenv(PROTOCOL_TOKEN_VARIABLE)) &&
        wanted;
    steered = stands_by || token[0];
    state = steered ? STATE_INVITED : STATE_IDLE;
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

bool session_is_steered(void)
{
    read_environment_once();
    return steered;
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
    token[0] = '\0';
    state = STATE_IDLE;
    pthread_cond_broadcast(&left);
    pthread_mutex_unlock(&lock);
    return NULL;
}

static bool connect_to_job(struct error *error)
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

static bool join(struct error *error)
{
    if (!connect_to_job(error)) {
        token[0] = '\0';
        state = STATE_IDLE;
        return false;
    }
    state = STATE_JOINED;
    dictionary_flush();
    torch_registry_resume();
    return true;
}

/* A window that has just closed is no fault. */
static void take_up_invitation(void)
{
    Profd__Invitation *first = stands_by ? standby_begin() : NULL;
    char tried[sizeof(token)];
    struct error error;

    if (first) {
        keep_invitation(first->socket, first->token);
        profd__invitation__free_unpacked(first, NULL);
    }
    memcpy(tried, token, sizeof(tried));
    if (!token[0]) {
        state = STATE_IDLE;
    } else if (!join(&error) && !(stands_by && error.code == ERROR_NOT_FOUND)) {
        log_warning("Process %d is not profiled: %s", getpid(), error.text);
        standby_complain(tried, error.text);
    }
}

void session_join(void)
{
    if (!session_is_invited())
        return;
    session_watch_forks();
    pthread_mutex_lock(&lock);
    if (state == STATE_INVITED)
        take_up_invitation();
    pthread_mutex_unlock(&lock);
}

static bool await_idle_locked(void)
{
    int64_t timeout_ns = link_terms.driver_timeout_ms * NS_PER_MS;

    while (state == STATE_JOINED && service_thread_wait(&left, &lock, timeout_ns))
        continue;
    return state != STATE_JOINED;
}

bool session_accept(const char *socket_given, const char *token_given, struct error *error)
{
    bool joined = false;

    read_environment_once();
    session_watch_forks();
    if (components_exist())
        hooks_install();
    pthread_mutex_lock(&lock);
    if (state == STATE_JOINED && text_equal(token, token_given))
        joined = true;
    else if (!await_idle_locked())
        error_format(error, ERROR_BUSY, "The process is still in another job.");
    else if (!keep_invitation(socket_given, token_given))
        error_format(error, ERROR_PROTOCOL, "The invitation names no job.");
    else
        joined = join(error);
    pthread_mutex_unlock(&lock);
    if (joined)
        devices_enter_job();
    return joined;
}

void session_leave(void)
{
    pthread_mutex_lock(&lock);
    if (state == STATE_JOINED) {
        link_end();
        await_idle_locked();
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
    pthread_cond_init(&left, NULL);
    devices_forget();
    tap_forget();
    rings_forget();
    link_forget();
    standby_forget();
    if (state == STATE_JOINED || stands_by)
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
