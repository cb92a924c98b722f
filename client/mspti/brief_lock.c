#include "client/mspti/brief_lock.h"

#include "common/clock.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SPINS = 2000
};

/*
 * A holder that takes longer has lost its processor, and a yield would not give that to a lower
 * priority. The bare system call is no cancellation point.
 */
void brief_lock_await(struct brief_lock *lock)
{
    struct timespec nap = clock_timespec(NS_PER_US);
    int cause = errno;

    for (unsigned turn = 0; atomic_load_explicit(&lock->is_held, memory_order_relaxed); turn++) {
        if (turn >= SPINS)
            syscall(SYS_nanosleep, &nap, NULL);
    }
    errno = cause;
}
