/* Offsets and numbers are written out here, so that a slip in a shared layout does not hide. */
#include "common/bytes.h"
#include "common/clock.h"
#include "hal/sim/driver/host_ring.h"
#include "tests/sim/rig.h"

#include <pthread.h>

enum {
    LOG_SIZE = 64,
    TASK_BYTES = 2 * LOG_SIZE,
    PMU_SIZE = 128,
    FUNCTION_MASK = 0x3f
};

static int poll_once(void)
{
    struct driver_ready ready[DRIVER_MAX_CHANNELS];

    return prof_channel_poll(ready, COUNT_OF(ready), 1);
}

static int64_t device_ticks(void)
{
    int64_t ticks;

    OK(halGetDeviceInfo(0, DRIVER_MODULE_SYSTEM, DRIVER_INFO_SYSTEM_COUNTER, &ticks));
    return ticks;
}

START_TEST(a_channel_starts_and_stops_once)
{
    struct channel_stars_log log = {0};
    char byte;
    unsigned waiting;

    ck_assert_int_eq(poll_once(), -4);
    ck_assert_int_eq(prof_stop(0, CHANNEL_STARS_LOG), 30);
    rig_start_task_log();
    ck_assert_int_eq(rig_start(CHANNEL_STARS_LOG, &log, sizeof(log)), 30);
    ck_assert_int_eq(prof_channel_read(0, CHANNEL_STARS_LOG, &byte, 1), 0);
    OK(prof_stop(0, CHANNEL_STARS_LOG));
    ck_assert_int_eq(prof_channel_read(0, CHANNEL_STARS_LOG, &byte, 1), -4);
    ck_assert_int_eq(halProfDataFlush(0, CHANNEL_STARS_LOG, &waiting), -4);
    ck_assert_int_eq(poll_once(), -4);
}
END_TEST

START_TEST(bad_user_data_is_refused)
{
    static const struct {
        unsigned channel;
        uint32_t size;
        uint32_t words[33];
        int result;
    } cases[] = {
        {50, 129, {0}, 58},
        {50, 0, {0}, 3},
        {50, 32, {1}, 3},
        {50, 44, {3}, 3},
        {50, 44, {[9] = 2}, 3},
        {50, 36, {1}, 0},
        {44, 32, {0}, 3},
        {44, 36, {[7] = 0x10}, 3},
        {44, 36, {20, [6] = 1, [7] = 0x85000001, [8] = 1}, 0},
        {53, 88, {3, 9}, 3},
        {53, 72, {0, 9}, 3},
        {53, 72, {1, 9, 0, 0, 9}, 3},
        {53, 72, {1, 0x10}, 3},
        {53, 72, {1, 0xa, 10}, 3},
        {54, 72, {1, 0x9, 10}, 3},
        {54, 72, {1, 0xa, 0}, 3},
        {54, 72, {1, 0xa, 10}, 0},
        {47, 4, {0}, 3},
        {47, 8, {2}, 3},
        {47, 40, {9}, 3},
        {47, 12, {2}, 0},
        {1, 20, {20, 0, 2, 0, 1}, 3},
        {1, 20, {20, UINT32_MAX, 2, 0, 2}, 3},
        {1, 20, {20, UINT32_MAX, 1}, 3},
        {1, 20, {20, UINT32_MAX, 2, 0, 1}, 0},
        {8, 8, {20, 0}, 3},
        {8, 8, {20, 2}, 0},
        {3, 4, {20}, 3},
        {130, 16, {20, 0, 1}, 3},
        {131, 16, {20, 0, 1}, 0},
        {7, 20, {20, UINT32_MAX, 2, 0, 1}, 0xfffe},
        {143, 0, {0}, 0xfffe},
        {53, 72, {3, 9, 0, 0, 8}, 0},
        {45, 4, {0}, 0xfffe},
        {160, 4, {0}, 3},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int result = rig_start(cases[i].channel, (void *)cases[i].words, cases[i].size);

        ck_assert_msg(result == cases[i].result, "case %zu gave %d", i, result);
    }
}
END_TEST

START_TEST(the_channel_list_has_only_ids)
{
    struct driver_channel_list list;

    memset(&list, 0xff, sizeof(list));
    OK(prof_drv_get_channels(0, &list));
    ck_assert_uint_eq(list.count, 15);
    ck_assert_uint_eq(list.channels[7].id, 50);
    ck_assert_uint_eq(list.channels[1].kind, UINT32_MAX);
    ck_assert_uint_eq(list.chip, UINT32_MAX);
    ck_assert_int_eq(prof_drv_get_channels(8, &list), DRIVER_BAD_DEVICE);
}
END_TEST

START_TEST(tasks_are_logged_in_wall_time_from_the_start_on)
{
    enum {
        TASKS = 100,
        DISPATCH_TICKS = 1000
    };
    const uint8_t *log;

    rig_open();
    rig_run_empty(5);
    rig_start_task_log();
    uint64_t earliest = device_ticks();
    rig_run_empty(TASKS);
    uint64_t latest = device_ticks();

    ck_assert_uint_eq(rig_read(CHANNEL_STARS_LOG, &log), TASKS * TASK_BYTES);
    for (unsigned task = 0; task < TASKS; task++, log += TASK_BYTES) {
        ck_assert_uint_eq(load_u16(log, 0), (2 * task % 16) << 6);
        ck_assert_uint_eq(load_u16(log, LOG_SIZE), ((2 * task + 1) % 16) << 6 | 1);
        ck_assert_uint_eq(load_u16(log, 2), 0x6bd3);
        ck_assert_uint_eq(load_u16(log, 6), 5 + task);
        ck_assert_uint_ge(load_u64(log, 8), earliest);
        ck_assert_uint_gt(load_u64(log, LOG_SIZE + 8), load_u64(log, 8));
        ck_assert_uint_le(load_u64(log, LOG_SIZE + 8), latest);
        earliest = load_u64(log, 8) + DISPATCH_TICKS;
    }
}
END_TEST

START_TEST(a_log_whose_task_switch_is_off_is_empty)
{
    struct channel_stars_log log = {.tasks = CHANNEL_SWITCH_OFF, .sub_tasks = CHANNEL_SWITCH_ON};

    rig_open();
    OK(rig_start(CHANNEL_STARS_LOG, &log, sizeof(log)));
    rig_run_empty(3);
    ck_assert_uint_eq(rig_read(CHANNEL_STARS_LOG, NULL), 0);
}
END_TEST

START_TEST(a_delayed_start_waits_for_the_enable_task)
{
    struct channel_stars_log log = {.tasks = CHANNEL_SWITCH_ON, .tag = 1};

    rig_open();
    OK(rig_start(CHANNEL_STARS_LOG, &log, sizeof(log)));
    rig_run_empty(3);
    ck_assert_uint_eq(rig_read(CHANNEL_STARS_LOG, NULL), 0);
    rig_command(PROFAPI_START, PROFAPI_TASK_TIME_L0);
    rig_run_empty(3);
    ck_assert_uint_eq(rig_read(CHANNEL_STARS_LOG, NULL), (1 + 3) * TASK_BYTES);
}
END_TEST

START_TEST(counters_follow_the_events_and_scopes_asked_for)
{
    enum {
        GM_TO_UB = 0x3e,
        UB_TO_GM = 0x3d,
        UNKNOWN = 0x7ff,
        BYTES_PER_COUNT = 128
    };
    struct channel_ffts ffts = {
        .cores = CHANNEL_PMU_VECTOR,
        .vector = {0xd, .event_count = 3, .events = {UB_TO_GM, UNKNOWN, GM_TO_UB, GM_TO_UB}},
    };
    const uint8_t *record;
    uint64_t cycles = 0;

    rig_open();
    OK(rig_start(CHANNEL_FFTS_TASK_PMU, &ffts, sizeof(ffts)));
    rig_launch_adds(1);
    ck_assert_uint_eq(rig_read(CHANNEL_FFTS_TASK_PMU, &record), (ADD_BLOCKS + 1) * PMU_SIZE);
    for (unsigned block = 0; block < ADD_BLOCKS; block++, record += PMU_SIZE) {
        ck_assert_uint_eq(record[0] & FUNCTION_MASK, 41);
        ck_assert_uint_eq(load_u16(record, 20), 0x2000 | block << 1 | 1);
        ck_assert_uint_eq(load_u16(record, 30), block);
        cycles += load_u64(record, 32);
    }
    ck_assert_uint_eq(record[0] & FUNCTION_MASK, 40);
    ck_assert_uint_eq(load_u16(record, 20), 0x2000);
    ck_assert_uint_eq(load_u64(record, 32), cycles);
    ck_assert_uint_eq(load_u64(record, 48) * BYTES_PER_COUNT, ADD_LENGTH * sizeof(float));
    ck_assert_uint_eq(load_u64(record, 56), 0);
    ck_assert_uint_eq(load_u64(record, 64) * BYTES_PER_COUNT, 2 * ADD_LENGTH * sizeof(float));
    ck_assert_uint_eq(load_u64(record, 72), 0);

    OK(prof_stop(0, CHANNEL_FFTS_TASK_PMU));
    ffts.cores = CHANNEL_PMU_CUBE;
    ffts.cube = ffts.vector;
    OK(rig_start(CHANNEL_FFTS_TASK_PMU, &ffts, sizeof(ffts)));
    rig_launch_adds(1);
    ck_assert_uint_eq(rig_read(CHANNEL_FFTS_TASK_PMU, NULL), 0);
}
END_TEST

START_TEST(poll_does_not_repeat_itself)
{
    char bytes[TASK_BYTES];
    unsigned waiting;

    rig_open();
    rig_start_task_log();
    rig_run_empty(1);
    OK(halProfDataFlush(0, CHANNEL_STARS_LOG, &waiting));
    ck_assert_int_eq(poll_once(), 1);
    ck_assert_int_eq(prof_channel_read(0, CHANNEL_STARS_LOG, bytes, 10), 10);
    ck_assert_int_eq(poll_once(), 0);
    ck_assert_int_eq(prof_channel_read(0, CHANNEL_STARS_LOG, bytes, sizeof(bytes)),
                     TASK_BYTES - 10);
}
END_TEST

struct reading {
    size_t bytes;
    size_t cut_records;
};

static void *read_until_stopped(void *argument)
{
    static char buffer[DRIVER_RING_BYTES];
    struct reading *reading = argument;

    while (poll_once() != DRIVER_STOPPED) {
        int got = prof_channel_read(0, CHANNEL_STARS_LOG, buffer, sizeof(buffer));

        reading->bytes += MAX_OF(got, 0);
        reading->cut_records += reading->bytes % LOG_SIZE != 0;
    }
    return NULL;
}

START_TEST(a_reader_thread_gets_everything_in_uneven_pieces)
{
    enum {
        TASKS = 10000
    };
    struct reading reading = {0};
    pthread_t reader;

    rig_open();
    rig_start_task_log();
    OK(pthread_create(&reader, NULL, read_until_stopped, &reading));
    rig_run_empty(TASKS);
    OK(prof_stop(0, CHANNEL_STARS_LOG));
    OK(pthread_join(reader, NULL));
    ck_assert_uint_eq(reading.bytes, TASKS * TASK_BYTES);
    ck_assert_uint_gt(reading.cut_records, 0);
}
END_TEST

START_TEST(stop_waits_for_a_reader_and_then_drops_the_tail)
{
    char byte;

    rig_open();
    rig_start_task_log();
    rig_run_empty(1);
    int64_t began = clock_monotonic_ns();
    OK(prof_stop(0, CHANNEL_STARS_LOG));
    ck_assert_int_ge(clock_monotonic_ns() - began, NS_PER_S);
    ck_assert_int_eq(prof_channel_read(0, CHANNEL_STARS_LOG, &byte, 1), DRIVER_STOPPED);
}
END_TEST

/* The figure is the one that the vendor's driver gives. */
START_TEST(five_unread_mebibytes_leave_the_last_1052672_bytes)
{
    static uint64_t words[DRIVER_RING_BYTES / sizeof(uint64_t)];
    const uint64_t total = 5 * MIB / sizeof(uint64_t);
    struct host_ring ring;

    ck_assert(host_ring_init(&ring));
    for (uint64_t word = 0; word < total; word++)
        host_ring_write(&ring, &word, sizeof(word));
    host_ring_deliver(&ring, 0);
    size_t count = host_ring_read(&ring, words, sizeof(words)) / sizeof(uint64_t);
    ck_assert_uint_eq(count * sizeof(uint64_t), 1052672);
    ck_assert_uint_eq(words[0], total - count);
    ck_assert_uint_eq(words[count - 1], total - 1);
    host_ring_free(&ring);
}
END_TEST

START_TEST(task_ids_wrap_with_a_flip_on_both_sides)
{
    enum {
        IDS = 65535
    };
    struct channel_ts_track track = {.block_dim = CHANNEL_SWITCH_ON};
    const struct host_task_track *flip = (const void *)&rig_heard.infos[0];
    const struct host_task_track *after = (const void *)&rig_heard.infos[1];
    const uint8_t *record;

    rig_listen();
    rig_open();
    OK(rig_start(CHANNEL_TS_TRACK, &track, sizeof(track)));
    rig_command(PROFAPI_START, PROFAPI_RUNTIME_TRACE);
    rig_run_empty(IDS);
    ck_assert_uint_eq(rig_read(CHANNEL_TS_TRACK, NULL), 0);

    rig_heard.info_count = 0;
    rig_run_empty(1);
    ck_assert_uint_eq(rig_heard.info_count, 2);
    ck_assert(flip->task_type == 98 && flip->task == 0 && flip->flips == 1);
    ck_assert(after->task_type == 66 && after->task == 1 && after->flips == 1);
    ck_assert_uint_lt(flip->info.time, after->info.time);
    ck_assert_uint_eq(rig_read(CHANNEL_TS_TRACK, &record), TRACK_SIZE);
    ck_assert_mem_eq(record, "\x01\x0e\x28\x00", 4);
    ck_assert_uint_eq(load_u16(record, 16), flip->stream);
    ck_assert_mem_eq(record + 18, "\x01\x00\x62\x00\x00\x00", 6);

    OK(aclrtResetDevice(0));
    ck_assert_uint_eq(rig_read(CHANNEL_TS_TRACK, &record), 2 * TRACK_SIZE);
    ck_assert_mem_eq(record + 18, "\xff\xff\x62\x00\xff\xff", 6);
}
END_TEST

UNIT_SUITE(channels, a_channel_starts_and_stops_once, bad_user_data_is_refused,
           the_channel_list_has_only_ids, tasks_are_logged_in_wall_time_from_the_start_on,
           a_log_whose_task_switch_is_off_is_empty, a_delayed_start_waits_for_the_enable_task,
           counters_follow_the_events_and_scopes_asked_for, poll_does_not_repeat_itself,
           a_reader_thread_gets_everything_in_uneven_pieces,
           stop_waits_for_a_reader_and_then_drops_the_tail,
           five_unread_mebibytes_leave_the_last_1052672_bytes,
           task_ids_wrap_with_a_flip_on_both_sides)
