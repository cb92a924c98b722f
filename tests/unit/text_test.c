#include "common/json_read.h"
#include "common/text.h"
#include "tests/unit/unit.h"

START_TEST(printable_escapes_what_a_terminal_would_obey)
{
    char out[64];

    text_printable(out, sizeof(out), "a\nb\x1b[2J\xff 算子 \xc2\x9b");
    ck_assert_str_eq(out, "a\\x0ab\\x1b[2J\\xff 算子 \\xc2\\x9b");
}
END_TEST

START_TEST(printable_never_cuts_a_character)
{
    char out[6];

    ck_assert_uint_eq(text_printable(out, sizeof(out), "算子"), 3);
    ck_assert_str_eq(out, "算");
}
END_TEST

START_TEST(numbers_are_digits_alone)
{
    uint64_t value;

    ck_assert(text_to_u64("18446744073709551615", &value) && value == UINT64_MAX);
    ck_assert(!text_to_u64("18446744073709551616", &value));
    ck_assert(!text_to_u64("", &value));
    ck_assert(!text_to_u64("-1", &value));
    ck_assert(!text_to_u64("1 ", &value));
}
END_TEST

static bool is_whole_json(const char *text, uint64_t maximum)
{
    cJSON *node = cJSON_Parse(text);
    uint64_t value;
    bool whole = json_whole_number(node, 1, maximum, &value);

    cJSON_Delete(node);
    return whole;
}

START_TEST(whole_json_numbers_keep_their_bounds)
{
    static const char *const refused[] = {"0", "-1", "1.5", "11", "\"5\"", "1e999", "["};

    ck_assert(is_whole_json("1", 10) && is_whole_json("1e1", 10));
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        ck_assert_msg(!is_whole_json(refused[i], 10), "%s", refused[i]);
    ck_assert(!is_whole_json("18446744073709551616", UINT64_MAX));
}
END_TEST

START_TEST(utf8_refuses_overlong_forms_and_surrogates)
{
    ck_assert_uint_eq(text_utf8_length("\xf0\x9f\x98\x80", 4), 4);
    ck_assert_uint_eq(text_utf8_length("\xf0\x9f\x98\x80", 3), 0);
    ck_assert_uint_eq(text_utf8_length("\xe0\x80\x80", 3), 0);
    ck_assert_uint_eq(text_utf8_length("\xed\xa0\x80", 3), 0);
}
END_TEST

UNIT_SUITE(text, printable_escapes_what_a_terminal_would_obey, printable_never_cuts_a_character,
           numbers_are_digits_alone, whole_json_numbers_keep_their_bounds,
           utf8_refuses_overlong_forms_and_surrogates)
