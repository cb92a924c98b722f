#include "client/base/workers.h"

#include "common/macros.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#define MAX_HELPERS 7

struct jobs {
    atomic_size_t next;
    size_t count;
    void (*run)(void *context, size_t index);
    void *context;
};

size_t workers_available(void)
{
    cpu_set_t allowed;

    /* The call fails only where there are more processors than the set holds. */
    return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? (size_t)CPU_COUNT(&allowed)
                                                                : CPU_SETSIZE;
}

static void *take_jobs(void *argument)
{
    struct jobs *jobs = argument;

    for (size_t index; (index = jobs->next++) < jobs->count;)
        jobs->run(jobs->context, index);
    return NULL;
}

void workers_run(size_t count, void (*run)(void *context, size_t index), void *context)
{
    struct jobs jobs = {.count = count, .run = run, .context = context};
    size_t threads = MIN_OF(workers_available(), count);
    pthread_t helpers[MAX_HELPERS];
    size_t started = 0;

    while (started + 1 < threads && started < MAX_HELPERS &&
           pthread_create(&helpers[started], NULL, take_jobs, &jobs) == 0)
        started++;
    take_jobs(&jobs);
    while (started)
        pthread_join(helpers[--started], NULL);
}
