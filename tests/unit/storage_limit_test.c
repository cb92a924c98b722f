#include "client/collect/storage_limit.h"
#include "tests/unit/unit.h"

#include <string.h>

START_TEST(the_oldest_aging_slices_go_first)
{
    struct storage_limit limit = {0};
    struct error error;

    ck_assert(storage_limit_parse("200MB", &limit, &error));
    storage_limit_add(&limit, "/absent/a", "host/data/unaging.additional.hash_dic", 0, 50 * MIB);
    storage_limit_add(&limit, "/absent/a", "device_0/data/ts_track.data.0", 0, 50 * MIB);
    storage_limit_add(&limit, "/absent/a", "host/data/aging.api_event.data", 0, 50 * MIB);
    ck_assert(!storage_limit_explain(&limit, "/absent/a", &error));

    storage_limit_add(&limit, "/absent/b", "host/data/aging.api_event.data", 0, 50 * MIB);
    ck_assert(!storage_limit_explain(&limit, "/absent/b", &error));
    ck_assert(storage_limit_explain(&limit, "/absent/a", &error));
    ck_assert_ptr_nonnull(strstr(error.text, "52428800 bytes"));
    ck_assert_uint_eq(limit.held, 150 * MIB);
    storage_limit_free(&limit);
}
END_TEST

UNIT_SUITE(storage_limit, the_oldest_aging_slices_go_first)
