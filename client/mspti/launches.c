#include "client/mspti/launches.h"

#include "client/mspti/brief_lock.h"

enum {
    BATCH_SIZE = 4096,
    PREFETCH_DISTANCE = 4,
};

static struct brief_lock lock;
static struct launch batches[2][BATCH_SIZE];
static unsigned filling;
static size_t filled;

bool launches_add(const struct launch *launch)
{
    brief_lock_take(&lock);
    bool fits = filled < BATCH_SIZE;
    if (fits)
        batches[filling][filled++] = *launch;
    __builtin_prefetch(&batches[filling][(filled + PREFETCH_DISTANCE) % BATCH_SIZE], 1);
    brief_lock_release(&lock);
    return fits;
}

const struct launch *launches_take(size_t *count)
{
    brief_lock_take(&lock);
    const struct launch *taken = batches[filling];
    *count = filled;
    filling = !filling;
    filled = 0;
    brief_lock_release(&lock);
    return taken;
}

void launches_forget(void)
{
    brief_lock_release(&lock);
    filled = 0;
}
