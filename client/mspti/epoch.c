#include "client/mspti/epoch.h"

#include "client/probe/symbols.h"
#include "common/clock.h"

#include <pthread.h>
#include <stdlib.h>

#define TOLERANCE_NS NS_PER_MS
/* A reading that took longer was interrupted. */
#define LONGEST_READING_NS (20 * NS_PER_US)

enum {
    READING_ATTEMPTS = 8
};

struct reading {
    int64_t before_ns;
    uint64_t ticks;
    int64_t ns;
};

_Atomic int64_t epoch_offset_ns;
PER_THREAD struct quick_clock epoch_clock;

static struct {
    atomic_bool is_known;
    bool is_raw;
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
        if (llabs(measured - epoch_offset_ns) > TOLERANCE_NS + took)
            epoch_offset_ns = measured;
        return;
    }
}

static struct reading read_both_clocks(void)
{
    for (int attempt = 1;; attempt++) {
        struct reading reading = {.before_ns = clock_raw_ns()};

        reading.ticks = component_clock.read();
        reading.ns = clock_raw_ns();
        if (reading.ns - reading.before_ns < NS_PER_US || attempt == READING_ATTEMPTS)
            return reading;
    }
}

/* CANN chooses once between that clock and the processor's counter, perhaps before we came. */
static void examine_component_clock(void)
{
    component_clock.read = symbols_find_profapi("MsprofSysCycleTime");

    struct reading first = read_both_clocks();
    component_clock.first_ticks = first.ticks;
    component_clock.first_ns = first.ns;
    component_clock.is_raw =
        first.ticks - (uint64_t)first.before_ns <= (uint64_t)(first.ns - first.before_ns);
    component_clock.is_known = true;
}

void epoch_meet_components(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (symbols_find_profapi("MsprofSysCycleTime"))
        pthread_once(&once, examine_component_clock);
}

/* By the counter's rate since we first read it. */
static int64_t convert_slowly(uint64_t time)
{
    struct reading now = read_both_clocks();
    double ns_per_tick = (double)(now.ns - component_clock.first_ns) /
                         (double)(now.ticks - component_clock.first_ticks);

    return now.ns - (int64_t)((double)(int64_t)(now.ticks - time) * ns_per_tick);
}

int64_t epoch_raw_from_component(uint64_t time)
{
    if (UNLIKELY(!component_clock.is_known))
        epoch_meet_components();
    if (!component_clock.is_known || component_clock.is_raw)
        return (int64_t)time;
    if ((int64_t)(time - epoch_clock.anchor_ticks) >= (int64_t)epoch_clock.window_ticks)
        quick_clock_anchor(&epoch_clock);

    int64_t ticks = (int64_t)(time - epoch_clock.anchor_ticks);
    if (UNLIKELY((uint64_t)llabs(ticks) >= epoch_clock.window_ticks))
        return convert_slowly(time);
    return epoch_clock.anchor_ns +
           (ticks * (int64_t)epoch_clock.ns_per_tick >> QUICK_CLOCK_FRACTION_BITS);
}

int64_t epoch_raw_from_ticks(const struct tap_device *device, uint64_t ticks)
{
    int64_t since = (int64_t)(ticks - device->anchor.device_ticks);

    return device->anchor.host_raw_ns +
           (int64_t)((__int128)since * NS_PER_MS / device->facts.counter_khz);
}
