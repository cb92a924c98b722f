/* The join of launches and device records, in orders that the software device seldom gives. */
#include "client/mspti/buffers.h"
#include "client/mspti/tasks.h"
#include "common/clock.h"
#include "tests/unit/unit.h"

#include <string.h>

enum {
    STREAM = 3,
};

#define WHOLE DEVICE_NO_CONTEXT
#define LATER (100 * NS_PER_MS)

/* Its ticks are the host's nanoseconds. */
static const struct tap_device device = {.facts.counter_khz = 1000000};

static union {
    msptiActivityKernel kernel;
    msptiActivityCommunication collective;
} records[4];
static size_t record_count;

void buffers_put_quietly(const void *record, size_t size)
{
    ck_assert_uint_lt(record_count, COUNT_OF(records));
    memcpy(&records[record_count++], record, size);
}

static struct task_name launch(uint32_t task, int64_t time, const char *type, bool repeats)
{
    struct task_name name = {launch_key(0, STREAM, task), time};

    activity_recorded = KIND_BIT(KERNEL) | KIND_BIT(COMMUNICATION);
    tasks_add_launch(&(struct launch){name, (uint64_t)time, type, "name", STREAM, repeats});
    tasks_settle();
    return name;
}

static void log_edge(uint32_t task, uint32_t context, uint64_t ticks, bool is_end)
{
    struct device_edge edge = {ticks, {STREAM, task}, context, .is_end = is_end};

    tasks_add_edges(&device, &edge, 1);
}

static void run(uint32_t task, uint64_t start, uint64_t end)
{
    log_edge(task, WHOLE, start, false);
    log_edge(task, WHOLE, end, true);
}

static void check_kernel(size_t index, uint64_t launched, uint64_t start, uint64_t end)
{
    ck_assert_uint_eq(records[index].kernel.correlationId, launched);
    ck_assert_uint_eq(records[index].kernel.start, start);
    ck_assert_uint_eq(records[index].kernel.end, end);
}

static void check_totals(size_t delivered, size_t lost)
{
    size_t dropped;

    tasks_end_device(0);
    msptiActivityGetNumDroppedRecords(&dropped);
    ck_assert_uint_eq(record_count, delivered);
    ck_assert_uint_eq(dropped, lost);
}

START_TEST(the_device_may_report_first)
{
    run(1, 20, 30);
    log_edge(2, WHOLE, 40, false);
    launch(1, 10, "KERNEL", false);
    launch(2, 11, "KERNEL", false);
    log_edge(2, WHOLE, 50, true);
    check_kernel(0, 10, 20, 30);
    check_kernel(1, 11, 40, 50);
    check_totals(2, 0);
}
END_TEST

START_TEST(an_old_record_is_not_taken_for_a_new_launch)
{
    for (uint64_t time = 1; time < 100000; time += 2)
        run(1, time, time + 1);
    launch(1, LATER, "KERNEL", false);
    run(1, LATER + 1, LATER + 2);
    check_kernel(0, LATER, LATER + 1, LATER + 2);
    check_totals(1, 0);
}
END_TEST

START_TEST(launches_with_one_key_keep_their_order)
{
    launch(1, 10, NULL, false);
    launch(1, 40, "KERNEL", false);
    launch(1, 70, NULL, false); /* which the device does not log */
    launch(1, 80, "KERNEL", false);
    run(1, 20, 30);
    run(1, 50, 60);
    run(1, 90, 99);
    check_kernel(0, 40, 50, 60);
    check_kernel(1, 80, 90, 99);
    check_totals(2, 0);
}
END_TEST

START_TEST(a_lost_record_costs_only_its_own_kernel)
{
    launch(1, 10, "KERNEL", false);
    launch(2, 11, "KERNEL", false);
    launch(3, 12, "KERNEL", false);
    log_edge(2, WHOLE, 20, false);
    log_edge(3, WHOLE, 30, true);
    launch(1, LATER, "KERNEL", false);
    launch(2, LATER + 1, "KERNEL", false);
    run(1, 2 * LATER, 2 * LATER + 1);
    run(2, 3 * LATER, 3 * LATER + 1);
    check_kernel(0, LATER, 2 * LATER, 2 * LATER + 1);
    check_kernel(1, LATER + 1, 3 * LATER, 3 * LATER + 1);
    check_totals(2, 3);
}
END_TEST

START_TEST(a_graph_repeats_until_its_ids_are_used_again)
{
    launch(1, 10, "KERNEL", true);
    launch(1, 60, "KERNEL", false);
    run(1, 20, 30);
    run(1, 40, 50);
    run(1, 70, 80);
    run(1, 90, 99);
    check_kernel(0, 10, 20, 30);
    check_kernel(1, 10, 40, 50);
    check_kernel(2, 60, 70, 80);
    check_totals(3, 0);
}
END_TEST

START_TEST(a_collective_spans_its_tasks_whenever_it_is_told)
{
    msptiActivityCommunication collective = {.kind = MSPTI_ACTIVITY_KIND_COMMUNICATION};
    struct task_name first = launch(1, 10, NULL, false);
    struct task_name last = launch(2, 11, NULL, false);

    run(1, 20, 30);
    run(2, 40, 50);
    tasks_add_collective(&collective, first, last);
    ck_assert_uint_eq(records[0].collective.start, 20);
    ck_assert_uint_eq(records[0].collective.end, 50);

    last = launch(3, 60, NULL, true);
    tasks_add_collective(&collective, last, last);
    for (uint64_t turn = 1; turn <= 2; turn++) {
        log_edge(3, WHOLE, 100 * turn, false);
        log_edge(3, 0, 100 * turn + 5, false);
        log_edge(3, 0, 100 * turn + 8, true);
        log_edge(3, WHOLE, 100 * turn + 10, true);
        ck_assert_uint_eq(records[turn].collective.start, 100 * turn + 5);
        ck_assert_uint_eq(records[turn].collective.end, 100 * turn + 8);
    }
    last = launch(4, 300, NULL, false);
    tasks_add_collective(&collective, last, last);
    check_totals(3, 1);
}
END_TEST

UNIT_SUITE(mspti_tasks, the_device_may_report_first, an_old_record_is_not_taken_for_a_new_launch,
           launches_with_one_key_keep_their_order, a_lost_record_costs_only_its_own_kernel,
           a_graph_repeats_until_its_ids_are_used_again,
           a_collective_spans_its_tasks_whenever_it_is_told)
