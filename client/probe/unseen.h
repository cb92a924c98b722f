/* Around slow work on an application's thread, which sees neither our errno nor a cancellation. */
#pragma once

#include <errno.h>
#include <pthread.h>

struct unseen {
    int cause;
    int cancellation;
};

static inline struct unseen unseen_begin(void)
{
    struct unseen before = {.cause = errno};

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before.cancellation);
    return before;
}

static inline void unseen_end(struct unseen before)
{
    pthread_setcancelstate(before.cancellation, NULL);
    errno = before.cause;
}
