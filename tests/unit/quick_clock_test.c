#include "client/probe/quick_clock.h"
#include "common/clock.h"
#include "tests/unit/unit.h"

/* Holds however the test is scheduled: each reading is bracketed by two real ones. */
START_TEST(agrees_with_the_real_clock_and_always_advances)
{
    const int64_t tolerance = NS_PER_US;
    struct quick_clock clock = {0};
    int64_t previous = 0;

    for (int64_t end = clock_raw_ns() + 50 * NS_PER_MS, after = 0; after < end;) {
        int64_t before = clock_raw_ns();
        int64_t reading = quick_clock_ns(&clock);

        after = clock_raw_ns();
        if (reading <= previous || reading < before - tolerance || reading > after + tolerance)
            ck_abort_msg("read %jd after %jd, between %jd and %jd", (intmax_t)reading,
                         (intmax_t)previous, (intmax_t)before, (intmax_t)after);
        previous = reading;
    }
}
END_TEST

START_TEST(a_counter_that_jumped_back_is_not_believed)
{
    struct quick_clock clock = {
        .anchor_ticks = UINT64_MAX / 2, .window_ticks = 1000, .ns_per_tick = 1};
    int64_t before = clock_raw_ns();

    ck_assert_int_ge(quick_clock_ns(&clock), before);
}
END_TEST

UNIT_SUITE(quick_clock, agrees_with_the_real_clock_and_always_advances,
           a_counter_that_jumped_back_is_not_believed)
