#include "client/base/array.h"
#include "common/csv_writer.h"
#include "common/json_writer.h"
#include "common/number_text.h"
#include "tests/unit/random.h"
#include "tests/unit/unit.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define REPLACED "\xEF\xBF\xBD"

START_TEST(integers_print_as_printf_does)
{
    char got[NUMBER_TEXT_MAX + 1], want[NUMBER_TEXT_MAX];

    for (int i = 0; i < 200000; i++) {
        int64_t value = i ? random_integer() : INT64_MIN;

        *put_int(got, value) = '\0';
        snprintf(want, sizeof(want), "%" PRId64, value);
        if (strcmp(got, want) != 0)
            ck_abort_msg("%s for %s", got, want);
    }
    *put_uint(got, UINT64_MAX) = '\0';
    ck_assert_str_eq(got, "18446744073709551615");
    *put_thousandths(got, -1040) = '\0';
    ck_assert_str_eq(got, "-1.040");
}
END_TEST

START_TEST(reals_round_and_trim)
{
    static const struct {
        double value;
        unsigned decimals;
        const char *text;
    } cases[] = {
        {0.34, 3, "0.34"},
        {99.9996, 3, "100.0"},
        {-0.0004, 3, "0.0"},
        {-2.5, 6, "-2.5"},
        {0.123456789, 9, "0.123456789"},
        {1e-9, 9, "0.000000001"},
        {1e18, 3, "1000000000000000000.0"},
    };
    char got[NUMBER_TEXT_MAX + 1];

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        *trim_zeros(put_fixed(got, cases[i].value, cases[i].decimals)) = '\0';
        ck_assert_str_eq(got, cases[i].text);
    }
    for (int power = 19; power < 308; power++) {
        *trim_zeros(put_fixed(got, pow(10, power), 3)) = '\0';
        ck_assert_double_eq_tol(strtod(got, NULL) / pow(10, power), 1, 1e-9);
    }
}
END_TEST

static void check_written(void (*write)(struct out_buffer *, const char *, size_t),
                          const char *text, const char *want)
{
    struct out_buffer out;
    struct byte_list got = {0};

    out_init(&out, bytes_drain, &got);
    write(&out, text, strlen(text));
    ck_assert_int_eq(out_finish(&out), 0);
    *array_push(&got) = '\0';
    ck_assert_str_eq(got.items, want);
    array_free(&got);
}

START_TEST(any_text_gives_valid_csv_and_json)
{
    static const char *const cases[][3] = {
        {"plain text, long enough", "\"plain text, long enough\"", "\"plain text, long enough\""},
        {"a\"b\\", "\"a\"\"b\\\"", "\"a\\\"b\\\\\""},
        {"two\nlines", "\"two\nlines\"", "\"two\\u000alines\""},
        {"\xE5\xB1\xA4", "\xE5\xB1\xA4", "\"\xE5\xB1\xA4\""},
        {"cut at the end \xE5\xB1", "cut at the end " REPLACED REPLACED,
         "\"cut at the end " REPLACED REPLACED "\""},
        {"@x", "'@x", "\"@x\""},
        {"-1,2", "\"'-1,2\"", "\"-1,2\""},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        check_written(csv_write_text, cases[i][0], cases[i][1]);
        check_written(json_write_string, cases[i][0], cases[i][2]);
    }
    check_written(csv_write_in_quotes, "8,2;3", "\"\"\"8,2;3\"\"\"");
}
END_TEST

static void check_text(char *start, char *end, const char *want)
{
    *end = '\0';
    ck_assert_str_eq(start, want);
}

START_TEST(every_way_to_print_thousandths_agrees)
{
    struct leading_digits leading = {0};
    char got[NUMBER_TEXT_MAX + 1], want[NUMBER_TEXT_MAX + 1];

    for (int i = 0; i < 4000; i++) {
        int64_t value = i % 2 ? random_integer() : 1750000000099990000 + i * 10;
        uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
        int length = snprintf(want, sizeof(want), "%s%" PRIu64 ".%03" PRIu64, value < 0 ? "-" : "",
                              magnitude / 1000, magnitude % 1000);

        check_text(got, put_near_thousandths(got, value, &leading), want);
        *trim_zeros(want + length) = '\0';
        check_text(got, put_short_thousandths(got, value), want);
        if (magnitude < UINT64_C(1) << 40)
            check_text(got, put_short_real(got, (double)value / 1000), want);
    }
}
END_TEST

UNIT_SUITE(formats, integers_print_as_printf_does, reals_round_and_trim,
           any_text_gives_valid_csv_and_json, every_way_to_print_thousandths_agrees)
