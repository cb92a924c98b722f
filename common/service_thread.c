#include "common/service_thread.h"

#include "common/clock.h"

#include <errno.h>
#include <signal.h>

bool service_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument)
{
    sigset_t all;
    sigset_t before;
    pthread_t started;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int result = pthread_create(&started, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (result != 0) {
        errno = result;
        return false;
    }
    pthread_setname_np(started, name);
    if (thread)
        *thread = started;
    else
        pthread_detach(started);
    return true;
}

bool service_thread_wait(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t timeout_ns)
{
    struct timespec deadline = clock_timespec(clock_monotonic_ns() + timeout_ns);

    return pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &deadline) != ETIMEDOUT;
}

/* By the wall clock, since ThreadSanitizer does not know pthread_clockjoin_np. */
void service_thread_join(pthread_t thread, int64_t timeout_ns)
{
    struct timespec deadline = clock_timespec(clock_wall_ns() + timeout_ns);

    if (pthread_timedjoin_np(thread, NULL, &deadline) != 0)
        pthread_detach(thread);
}
