#include "client/probe/quick_clock.h"

#include "common/text.h"

#include <stdatomic.h>
#include <stdio.h>

/*
 * The rate is measured over at least 100 windows, so its error adds a hundredth to an anchor's.
 * The window also bounds the harm if the counter differs from one processor to the next.
 */
#define WINDOW_NS (50 * NS_PER_US)
#define TRUSTED_WINDOW_NS (500 * NS_PER_US)
#define BASELINE_WINDOWS 100
#define MIN_BASELINE_NS (BASELINE_WINDOWS * WINDOW_NS)
#define MAX_BASELINE_NS NS_PER_S

/* A real reading that took longer was interrupted, and is no anchor. */
enum {
    MAX_READING_NS = 200
};

static _Atomic int64_t longest_window_ns = WINDOW_NS;

/* Over long spans the counter may have been suspended or moved to another machine. */
static void measure_rate(struct quick_clock *clock, uint64_t ticks, int64_t ns)
{
    int64_t baseline_ns = ns - clock->first_ns;
    int64_t baseline_ticks = (int64_t)(ticks - clock->first_ticks);

    if (!clock->first_ns || baseline_ns > MAX_BASELINE_NS || baseline_ticks <= 0) {
        clock->first_ticks = ticks;
        clock->first_ns = ns;
    } else if (baseline_ns >= MAX_OF(MIN_BASELINE_NS, BASELINE_WINDOWS * clock->window_ns)) {
        clock->window_ns = MIN_OF(baseline_ns / BASELINE_WINDOWS, longest_window_ns);
        clock->ns_per_tick =
            ((uint64_t)baseline_ns << QUICK_CLOCK_FRACTION_BITS) / (uint64_t)baseline_ticks;
    }
}

int64_t quick_clock_anchor(struct quick_clock *clock)
{
    int64_t ns = clock_raw_ns();
    uint64_t ticks = clock_ticks();
    int64_t after_ns = clock_raw_ns();

    clock->window_ticks = 0;
    if (after_ns - ns > MAX_READING_NS)
        return after_ns;
    measure_rate(clock, ticks, ns);
    clock->anchor_ticks = ticks;
    clock->anchor_ns = ns;
    if (clock->ns_per_tick)
        clock->window_ticks =
            ((uint64_t)clock->window_ns << QUICK_CLOCK_FRACTION_BITS) / clock->ns_per_tick;
    return ns;
}

bool quick_clock_counter_is_steady(void)
{
    FILE *file = fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "re");
    char name[32];
    bool known = file && fgets(name, sizeof(name), file);

    if (file)
        fclose(file);
    return known && (text_equal(name, "tsc\n") || text_equal(name, "arch_sys_counter\n"));
}

void quick_clock_trust_if_steady(void)
{
    if (quick_clock_counter_is_steady())
        longest_window_ns = TRUSTED_WINDOW_NS;
}
