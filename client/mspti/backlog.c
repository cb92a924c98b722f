#include "client/mspti/backlog.h"

#include "client/probe/tap.h"
#include "common/clock.h"

#include <stdatomic.h>

#define LONGEST_HOLD_NS (2 * NS_PER_S)

enum {
    MOST_UNREAD = 16384, /* half of what the driver's ring holds */
    GIVEN_UP = -1,
    CACHE_LINE = 128,
};

/* An estimate: threads that race may miss a count, which spares each launch an atomic addition. */
static struct {
    _Alignas(CACHE_LINE) atomic_int tasks;
} unread[HAL_MAX_DEVICES];

static int load(uint32_t device)
{
    return atomic_load_explicit(&unread[device].tasks, memory_order_relaxed);
}

static void store(uint32_t device, int tasks)
{
    atomic_store_explicit(&unread[device].tasks, tasks, memory_order_relaxed);
}

void backlog_note_read(uint32_t device, int tasks, bool more)
{
    int left = load(device) - tasks;

    store(device, more && left > 0 ? left : 0);
}

static void hold(uint32_t device)
{
    int64_t deadline = clock_monotonic_ns() + LONGEST_HOLD_NS;

    while (load(device) >= MOST_UNREAD) {
        if (clock_monotonic_ns() > deadline)
            store(device, GIVEN_UP);
        clock_sleep_ns(NS_PER_MS);
    }
}

void backlog_note_launch(uint32_t device)
{
    int tasks = load(device);

    if (UNLIKELY(tasks >= MOST_UNREAD))
        hold(device);
    else if (tasks != GIVEN_UP)
        store(device, tasks + 1);
}
