/* Each test causes a known amount of traffic and finds it in the samples, at the raw offsets. */
#include "common/bytes.h"
#include "common/clock.h"
#include "tests/sim/rig.h"

#include <pthread.h>
#include <stdlib.h>

static void start_bandwidth(unsigned channel)
{
    uint32_t both[] = {RIG_PERIOD_MS, UINT32_MAX, 2, 0, 1};

    OK(rig_start(channel, both, sizeof(both)));
}

/* Up, twice within the device, and a quarter of it down. */
static void copy_around(void)
{
    static float values[ADD_LENGTH];
    float *first = example_on_device(values, ADD_LENGTH);
    float *second = example_on_device(NULL, ADD_LENGTH);

    for (int i = 0; i < 2; i++)
        OK(aclrtMemcpyAsync(second, VECTOR_BYTES, first, VECTOR_BYTES, ACL_MEMCPY_DEVICE_TO_DEVICE,
                            NULL));
    OK(aclrtMemcpyAsync(values, VECTOR_BYTES, second, VECTOR_BYTES / 4, ACL_MEMCPY_DEVICE_TO_HOST,
                        NULL));
    OK(aclrtSynchronizeDevice());
}

START_TEST(hbm_counts_the_bytes_copied)
{
    uint64_t bytes[2] = {0};
    const uint8_t *record;

    rig_open();
    start_bandwidth(CHANNEL_HBM);
    copy_around();
    size_t size = rig_read_all_samples(CHANNEL_HBM, &record);
    ck_assert_uint_eq(size % (8 * 24), 0);
    for (size_t at = 0; at < size; at += 24) {
        ck_assert_uint_eq(load_u32(record, at + 20), at / 24 % 4);
        bytes[load_u32(record, at + 16)] += 32 * load_u64(record, at + 8);
    }
    ck_assert_uint_eq(bytes[0], 2 * VECTOR_BYTES + VECTOR_BYTES / 4);
    ck_assert_uint_eq(bytes[1], 3 * VECTOR_BYTES);
    ck_assert_uint_ge(load_u64(record, size - 24), RIG_PERIOD_MS * 1000);
}
END_TEST

START_TEST(ddr_counts_what_kernels_miss_in_the_cache_and_write)
{
    uint64_t bytes[2] = {0};
    const uint8_t *record;

    rig_pose_as("310P");
    rig_open();
    start_bandwidth(CHANNEL_DDR);
    rig_launch_adds(3);
    for (size_t left = rig_read_all_samples(CHANNEL_DDR, &record); left; left -= 20, record += 20)
        bytes[load_u32(record, 8)] += 32 * load_u32(record, 4);
    ck_assert_uint_eq(bytes[0], VECTOR_BYTES);
    ck_assert_uint_eq(bytes[1], (1 + 3) * VECTOR_BYTES);
}
END_TEST

START_TEST(the_llc_shows_accesses_and_hits)
{
    uint32_t reads[] = {RIG_PERIOD_MS, 1};
    uint64_t counts[UINT8_MAX] = {0};
    const uint8_t *record;

    rig_open();
    OK(rig_start(CHANNEL_LLC, reads, sizeof(reads)));
    rig_launch_adds(2);
    for (size_t left = rig_read_all_samples(CHANNEL_LLC, &record); left; left -= 24, record += 24)
        counts[load_u32(record, 16)] += load_u64(record, 8);
    ck_assert_uint_eq((counts[0] + counts[1]) * 4096, 4 * VECTOR_BYTES);
    ck_assert_uint_eq(counts[0x20] + counts[0x34], 4 * VECTOR_LINES);
    ck_assert_uint_eq(counts[0x02] + counts[0x13] + counts[0x22] + counts[0x36], 3 * VECTOR_LINES);
}
END_TEST

START_TEST(pcie_rates_add_up_to_the_bytes_in_each_direction)
{
    uint64_t sent = 0;
    uint64_t received = 0;
    const uint8_t *record;

    rig_open();
    OK(rig_start(CHANNEL_PCIE, NULL, 0));
    copy_around();
    size_t size = rig_read_all_samples(CHANNEL_PCIE, &record);
    for (size_t at = 96; at < size; at += 96) {
        uint64_t interval_ns = load_u64(record, at) - load_u64(record, at - 96);

        sent += load_u32(record, at + 12 + 8) * interval_ns;
        received += load_u32(record, at + 12 + 6 * 12 + 8) * interval_ns;
    }
    /* Each rate is rounded down to a whole byte a microsecond. */
    uint64_t rounding = load_u64(record, size - 96) - load_u64(record, 0);
    ck_assert_uint_le(VECTOR_BYTES / 4 * NS_PER_US - sent, rounding);
    ck_assert_uint_le(VECTOR_BYTES * NS_PER_US - received, rounding);
}
END_TEST

static uint64_t last_sample(unsigned channel, size_t record_size, size_t offset)
{
    const uint8_t *records;
    size_t size = rig_read_all_samples(channel, &records);

    return load_u64(records, size - record_size + offset);
}

START_TEST(memory_follows_allocations)
{
    uint32_t process[] = {RIG_PERIOD_MS, 0, 0, 0};
    uint32_t device[] = {RIG_PERIOD_MS, 0, 1, 0};
    void *large;

    rig_open();
    OK(rig_start(CHANNEL_PROCESS_MEMORY, process, sizeof(process)));
    OK(rig_start(CHANNEL_MODULE_MEMORY, process, sizeof(process)));
    OK(rig_start(CHANNEL_DEVICE_MEMORY, device, sizeof(device)));
    example_on_device(NULL, ADD_LENGTH);
    OK(aclrtMalloc(&large, 5 * MIB, ACL_MEM_MALLOC_HUGE_FIRST));
    ck_assert_uint_eq(last_sample(CHANNEL_PROCESS_MEMORY, 32, 24), 5 * MIB + VECTOR_BYTES);
    ck_assert_uint_eq(last_sample(CHANNEL_MODULE_MEMORY, 24, 16), 5 * MIB + VECTOR_BYTES);
    OK(aclrtFree(large));
    ck_assert_uint_eq(last_sample(CHANNEL_DEVICE_MEMORY, 32, 24), VECTOR_BYTES);
    OK(aclrtResetDevice(0));
    ck_assert_uint_eq(last_sample(CHANNEL_DEVICE_MEMORY, 32, 24), 0);
}
END_TEST

START_TEST(the_clock_is_reported_once)
{
    uint32_t request[] = {100, 1};
    const uint8_t *record;

    OK(rig_start(CHANNEL_FREQUENCY, request, sizeof(request)));
    ck_assert_uint_eq(rig_read_all_samples(CHANNEL_FREQUENCY, &record), 888);
    ck_assert_uint_eq(load_u64(record, 0), 1);
    ck_assert_uint_eq(load_u32(record, 16), 1650);
}
END_TEST

START_TEST(sampled_cores_share_the_work_of_their_blocks)
{
    struct channel_ffts ffts = {
        .cores = CHANNEL_PMU_VECTOR,
        .vector = {0xa, RIG_PERIOD_MS, .event_count = 2, .events = {0x8, 0x3e}}};
    uint64_t bytes[UINT8_MAX] = {0};
    const uint8_t *record;

    rig_open();
    OK(rig_start(CHANNEL_FFTS_SAMPLED_PMU, &ffts, sizeof(ffts)));
    rig_launch_adds(3);
    for (size_t left = rig_read_all_samples(CHANNEL_FFTS_SAMPLED_PMU, &record); left;
         left -= 96, record += 96) {
        ck_assert(record[0] == 1 && record[88] == 2);
        ck_assert_uint_le(load_u64(record, 8), load_u64(record, 72));
        bytes[record[89]] += 128 * load_u64(record, 16);
    }
    for (unsigned core = 0; core < COUNT_OF(bytes); core++)
        ck_assert_uint_eq(bytes[core],
                          core - 25 < ADD_BLOCKS ? 3 * 2 * VECTOR_BYTES / ADD_BLOCKS : 0);
}
END_TEST

static void *count_until_stopped(void *written)
{
    static char buffer[DRIVER_RING_BYTES];
    int size;

    while ((size = prof_channel_read(0, CHANNEL_HBM, buffer, sizeof(buffer))) >= 0) {
        for (int at = 0; at < size; at += 24)
            *(uint64_t *)written += load_u32(buffer, at + 16) ? 32 * load_u64(buffer, at + 8) : 0;
        clock_sleep_ns(NS_PER_MS);
    }
    return NULL;
}

START_TEST(a_stop_takes_a_last_sample)
{
    uint32_t writes[] = {0, UINT32_MAX, 1, 1};
    struct driver_start hourly = {
        .period_ms = 3600 * MS_PER_S, .user_data = writes, .user_data_size = sizeof(writes)};
    uint64_t written = 0;
    pthread_t reader;

    rig_open();
    OK(prof_drv_start(0, CHANNEL_HBM, &hourly));
    copy_around();
    rig_read(CHANNEL_HBM, NULL);
    OK(pthread_create(&reader, NULL, count_until_stopped, &written));
    OK(prof_stop(0, CHANNEL_HBM));
    OK(pthread_join(reader, NULL));
    ck_assert_uint_eq(written, 3 * VECTOR_BYTES);
}
END_TEST

/* The sum of one blank-separated field over the lines after the header, or its last value. */
static uint64_t field_of(unsigned channel, unsigned field, bool summed)
{
    const uint8_t *bytes;
    size_t size = rig_read_all_samples(channel, &bytes);
    char *text = strndup((const char *)bytes, size);
    uint64_t value = 0;

    for (char *line = strchr(text, '\n'); line[1]; line = strchr(line + 1, '\n')) {
        char *at = line;

        for (unsigned i = 0; i < field; i++)
            at = strchr(at + 1, ' ');
        value = (summed ? value : 0) + strtoull(at, NULL, 10);
    }
    free(text);
    return value;
}

/* Larger than the staging buffer, so that it takes two rounds. */
START_TEST(an_all_reduce_sums_and_crosses_the_right_links)
{
    enum {
        RANKS = 4,
        COUNT = MIB + 3
    };
    int32_t devices[RANKS] = {0, 1, 2, 3};
    HcclComm communicators[RANKS];
    float *values[RANKS];

    OK(setenv("MSPROF_SIM_DEVICES", "9", true));
    OK(setenv("MSPROF_SIM_VISIBLE", "0,1,7,8", true));
    OK(rig_start(CHANNEL_HCCS, NULL, 0));
    OK(rig_start(CHANNEL_ROCE, NULL, 0));
    OK(HcclCommInitAll(RANKS, devices, communicators));
    for (int rank = 0; rank < RANKS; rank++) {
        OK(aclrtSetDevice(rank));
        values[rank] = example_on_device(NULL, COUNT);
        for (size_t i = 0; i < COUNT; i++)
            values[rank][i] = (float)(i % 1000 << rank);
        OK(HcclAllReduce(values[rank], values[rank], COUNT, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM,
                         communicators[rank], NULL));
    }
    for (int rank = 0; rank < RANKS; rank++) {
        size_t right = 0;

        OK(HcclCommDestroy(communicators[rank]));
        for (size_t i = 0; i < COUNT; i++)
            right += values[rank][i] == (float)(i % 1000 * 15);
        ck_assert_uint_eq(right, COUNT);
    }
    ck_assert_int_eq(HcclCommDestroy(communicators[0]), HCCL_E_PTR);
    ck_assert_uint_eq(field_of(CHANNEL_HCCS, 2, false), 2 * sizeof(float) * COUNT);
    ck_assert_uint_eq(field_of(CHANNEL_ROCE, 5, true), sizeof(float) * COUNT);
}
END_TEST

UNIT_SUITE(samplers, hbm_counts_the_bytes_copied,
           ddr_counts_what_kernels_miss_in_the_cache_and_write, the_llc_shows_accesses_and_hits,
           pcie_rates_add_up_to_the_bytes_in_each_direction, memory_follows_allocations,
           the_clock_is_reported_once, sampled_cores_share_the_work_of_their_blocks,
           a_stop_takes_a_last_sample, an_all_reduce_sums_and_crosses_the_right_links)
