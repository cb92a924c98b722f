#include "client/parse/batches.h"
#include "client/parse/timebase.h"
#include "common/ascend/device_records.h"
#include "tests/unit/unit.h"

START_TEST(raw_words_become_ids)
{
    static const struct {
        uint16_t stream_word, task_word;
        bool expanded;
        struct device_ids ids;
    } cases[] = {
        {0x0025, 0xbeef, false, {0x25, 0xbeef}},  {0x8025, 0xbeef, false, {0x25, 0xbeef}},
        {0xb025, 0x1eef, false, {0x25, 0xbeef}},  {0x2eef, 0xb025, false, {0x25, 0xbeef}},
        {0x7025, 0xbeef, true, {0x7025, 0xbeef}}, {0xbeef, 0xf025, true, {0x7025, 0xbeef}},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct device_ids ids =
            device_ids_decode(cases[i].stream_word, cases[i].task_word, cases[i].expanded);

        ck_assert_uint_eq(ids.stream, cases[i].ids.stream);
        ck_assert_uint_eq(ids.task, cases[i].ids.task);
    }
}
END_TEST

START_TEST(a_late_flip_takes_the_small_ids_before_it)
{
    struct flip_list flips = {0};

    *array_push(&flips) = (struct flip){.time = 900, .stream = 1, .task = 0};
    *array_push(&flips) = (struct flip){.time = 500, .stream = 1, .task = 2};

    struct batches batches = batches_begin(&flips);
    ck_assert_uint_eq(batches_of(&batches, 1, 0, 950), 2);
    ck_assert_uint_eq(batches_of(&batches, 1, 3, 600), 1);
    ck_assert_uint_eq(batches_of(&batches, 2, 1, 450), 0);
    ck_assert_uint_eq(batches_of(&batches, 1, 1, 400), 1);
    ck_assert_uint_eq(batches_of(&batches, 1, 0, 300), 1);
    ck_assert_uint_eq(batches_of(&batches, 1, 65535, 200), 0);
    ck_assert_uint_eq(batches_of(&batches, 1, 1, 100), 0);
    batches_end(&batches);
    array_free(&flips);
}
END_TEST

START_TEST(ticks_become_exact_nanoseconds)
{
    struct timebase base = {.anchor_ticks = 1000, .wall_offset = 1750000000000000000};
    const uint64_t a_year_s = 365 * 86400ULL;

    ck_assert(tick_rate_parse("49.999001", &base.rate));
    ck_assert_int_eq(timebase_from_ticks(&base, 1000 + a_year_s * 49999001) - base.wall_offset,
                     a_year_s * 1000000000);
    ck_assert_int_eq(timebase_from_ticks(&base, 0) - base.wall_offset, -20000);
    ck_assert_int_eq(timebase_from_ticks(&base, UINT64_MAX), TIME_LIMIT);
}
END_TEST

START_TEST(a_rate_must_be_a_positive_number)
{
    static const char *const refused[] = {"", "0", "0.0000001", "-50", "50MHz", "99999999999"};
    struct tick_rate rate;

    for (size_t i = 0; i < COUNT_OF(refused); i++)
        ck_assert_msg(!tick_rate_parse(refused[i], &rate), "%s", refused[i]);
}
END_TEST

UNIT_SUITE(task_ids, raw_words_become_ids, a_late_flip_takes_the_small_ids_before_it,
           ticks_become_exact_nanoseconds, a_rate_must_be_a_positive_number)
