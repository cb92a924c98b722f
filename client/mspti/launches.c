#include "client/mspti/launches.h"

#include <pthread.h>

enum {
    BATCH_SIZE = 4096
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct launch batches[2][BATCH_SIZE];
static unsigned filling;
static size_t filled;

bool launches_add(const struct launch *launch)
{
    pthread_mutex_lock(&lock);
    bool fits = filled < BATCH_SIZE;
    if (fits)
        batches[filling][filled++] = *launch;
    pthread_mutex_unlock(&lock);
    return fits;
}

const struct launch *launches_take(size_t *count)
{
    pthread_mutex_lock(&lock);
    const struct launch *taken = batches[filling];
    *count = filled;
    filling = !filling;
    filled = 0;
    pthread_mutex_unlock(&lock);
    return taken;
}

void launches_forget(void)
{
    pthread_mutex_init(&lock, NULL);
    filled = 0;
}
