#include "client/mspti/backlog.h"
#include "common/clock.h"
#include "tests/unit/unit.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    DEVICE = 5,
    MOST_UNREAD = 16384,
    READ = 512,
    LAUNCHES = 3 * MOST_UNREAD,
};

static atomic_int launched;

static void *launch_all(void *unused)
{
    for (; launched < LAUNCHES; launched++)
        backlog_note_launch(DEVICE);
    return unused;
}

static void check_held_at(int count)
{
    while (launched < count)
        clock_sleep_ns(NS_PER_MS);
    clock_sleep_ns(10 * NS_PER_MS);
    ck_assert_int_eq(launched, count);
}

/* The launch that waited is not counted, so each release lets one more through. */
START_TEST(launches_wait_for_the_reader_but_not_for_ever)
{
    pthread_t thread;

    ck_assert_int_eq(pthread_create(&thread, NULL, launch_all, NULL), 0);
    check_held_at(MOST_UNREAD);
    backlog_note_read(DEVICE, READ, true);
    check_held_at(MOST_UNREAD + 1 + READ);
    backlog_note_read(DEVICE, 1, false);
    check_held_at(2 * (MOST_UNREAD + 1) + READ);
    pthread_join(thread, NULL);
}
END_TEST

UNIT_SUITE(mspti_backlog, launches_wait_for_the_reader_but_not_for_ever)
