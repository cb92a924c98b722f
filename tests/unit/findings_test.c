#include "client/parse/findings.h"
#include "tests/unit/unit.h"

START_TEST(each_place_is_named_once_even_if_it_is_part_of_another)
{
    static const struct finding_kind kind = {"kind", "directories", "damaged", true};
    static const char *const places[] = {"device_10", "device_1", "host", "device_1", "host"};
    struct findings findings = {0};

    for (size_t i = 0; i < COUNT_OF(places); i++)
        findings_add(&findings, &kind, 1, "%s", places[i]);
    ck_assert_uint_eq(findings.list.items[0].count, COUNT_OF(places));
    ck_assert_str_eq(findings.list.items[0].places, "device_10; device_1; host");
    findings_free(&findings);
}
END_TEST

UNIT_SUITE(findings, each_place_is_named_once_even_if_it_is_part_of_another)
