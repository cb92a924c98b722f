#include "client/mspti/epoch.h"

#include "client/probe/symbols.h"
#include "common/clock.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#define TOLERANCE_NS NS_PER_MS
/* A reading that took longer was interrupted. */
#define LONGEST_READING_NS (20 * NS_PER_US)

enum {
    READING_ATTEMPTS = 8
};

static _Atomic int64_t offset_ns;

static struct {
    atomic_bool is_raw;
    uint64_t (*read)(void);
    uint64_t first_ticks;
    int64_t first_ns;
} component_clock;

void epoch_adjust(void)
{
    for (int attempt = 1;; attempt++) {
        int64_t before = clock_raw_ns();
        int64_t wall = clock_wall_ns();
        int64_t took = clock_raw_ns() - before;
        int64_t measured = wall - before - took / 2;

        if (took > LONGEST_READING_NS && attempt < READING_ATTEMPTS)
            continue;
        if (llabs(measured - offset_ns) > TOLERANCE_NS + took)
            offset_ns = measured;
        return;
    }
}

uint64_t epoch_from_raw(int64_t raw_ns)
{
    return (uint64_t)(raw_ns + atomic_load_explicit(&offset_ns, memory_order_relaxed));
}

/* CANN chooses its clock once, and may have chosen the processor's counter before we came. */
static void examine_component_clock(void)
{
    component_clock.read = symbols_find_profapi("MsprofSysCycleTime");
    int64_t before = clock_raw_ns();
    component_clock.first_ticks = component_clock.read ? component_clock.read() : (uint64_t)before;
    component_clock.first_ns = clock_raw_ns();
    component_clock.is_raw = component_clock.first_ticks - (uint64_t)before <=
                             (uint64_t)(component_clock.first_ns - before);
    /* So that even the first record has a span to measure the counter's rate over. */
    if (!component_clock.is_raw)
        clock_sleep_ns(NS_PER_MS);
}

int64_t epoch_raw_from_component(uint64_t time)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (UNLIKELY(!component_clock.is_raw))
        pthread_once(&once, examine_component_clock);
    if (LIKELY(component_clock.is_raw))
        return (int64_t)time;

    uint64_t ticks = component_clock.read();
    int64_t now = clock_raw_ns();
    double ns_per_tick =
        (double)(now - component_clock.first_ns) / (double)(ticks - component_clock.first_ticks);
    return now - (int64_t)((double)(int64_t)(ticks - time) * ns_per_tick);
}

int64_t epoch_raw_from_ticks(const struct tap_device *device, uint64_t ticks)
{
    int64_t since = (int64_t)(ticks - device->anchor.device_ticks);

    return device->anchor.host_raw_ns +
           (int64_t)((__int128)since * NS_PER_MS / device->facts.counter_khz);
}
