#include "client/base/map.h"
#include "client/base/pool.h"
#include "client/base/sort.h"
#include "tests/unit/random.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>

struct ranked {
    uint32_t key;
    uint32_t serial;
};

DEFINE_SORT(sort_ranked, struct ranked, a->key < b->key)

static uint32_t random_below(uint32_t limit)
{
    return (uint32_t)(next_random() % limit);
}

static void fill_and_check(struct row_list *rows, uint32_t count)
{
    uint32_t wrong = 0;

    for (uint32_t i = 0; i < count; i++)
        *array_push(rows) = i * 7;
    for (uint32_t i = 0; i < count; i++)
        wrong += rows->items[i] != i * 7;
    ck_assert_uint_eq(wrong, 0);
}

START_TEST(an_array_beyond_the_budget_moves_to_a_file)
{
    struct row_list rows = {0};
    size_t budget = storage_set_budget(4 * MIB);

    storage_spill_into(P_tmpdir);
    fill_and_check(&rows, 3 * MIB);
    ck_assert_int_eq(rows.storage.kind, STORAGE_FILE);
    array_free(&rows);

    /* What it held in memory on the way is free again. */
    fill_and_check(&rows, MIB / 2);
    ck_assert_int_eq(rows.storage.kind, STORAGE_ANONYMOUS);
    array_free(&rows);
    storage_set_budget(budget);
}
END_TEST

START_TEST(an_array_stays_in_memory_without_a_place_on_disk)
{
    struct row_list rows = {0};
    size_t budget = storage_set_budget(0);

    storage_spill_into("/nonexistent");
    fill_and_check(&rows, MIB);
    ck_assert_int_eq(rows.storage.kind, STORAGE_ANONYMOUS);
    array_free(&rows);
    storage_set_budget(budget);
}
END_TEST

START_TEST(sorting_is_stable_at_any_size_and_disorder)
{
    static struct ranked items[5000];
    static const uint32_t disorders[] = {1, 5, 300, 100000};
    uint32_t wrong = 0;

    for (uint32_t count = 0; count < COUNT_OF(items); count += 1 + count / 8) {
        uint64_t sum = 0;

        for (uint32_t i = 0; i < count; i++)
            items[i] = (struct ranked){i / 3 + random_below(disorders[count % 4]), i};
        sort_ranked(items, count);
        for (uint32_t i = 1; i < count; i++)
            wrong += map_key(items[i - 1].key, items[i - 1].serial) >=
                     map_key(items[i].key, items[i].serial);
        for (uint32_t i = 0; i < count; i++)
            sum += items[i].serial + 1;
        ck_assert_uint_eq(sum, (uint64_t)count * (count + 1) / 2);
    }
    ck_assert_uint_eq(wrong, 0);
}
END_TEST

START_TEST(a_map_agrees_with_a_plain_array)
{
    uint32_t plain[300], wrong = 0;
    struct map map = {0};

    memset(plain, UINT8_MAX, sizeof plain);
    for (uint32_t step = 0; step < 100000; step++) {
        uint32_t slot = random_below(COUNT_OF(plain));
        uint64_t key = map_key(slot % 7, slot);
        bool taking = random_below(2);

        wrong += map_get(&map, key) != plain[slot];
        wrong += (taking ? map_take(&map, key) : map_put(&map, key, step)) != plain[slot];
        plain[slot] = taking ? NO_ROW : step;
    }
    ck_assert_uint_eq(wrong, 0);
    map_free(&map);
}
END_TEST

START_TEST(a_pool_gives_equal_bytes_one_id)
{
    static const char zeros[600];
    struct pool pool = {0};

    for (int round = 0; round < 2; round++)
        for (uint32_t length = 0; length < sizeof zeros; length++)
            ck_assert_uint_eq(pool_add(&pool, zeros, length), length);
    ck_assert_uint_eq(pool_find(&pool, "x7", 2), NO_ROW);

    string_id id = pool_format(&pool, "x%d", 7);
    ck_assert_uint_eq(pool_find(&pool, "x7", 2), id);
    ck_assert_str_eq(pool_get(&pool, id).text, "x7");
    pool_free(&pool);
}
END_TEST

UNIT_SUITE(containers, an_array_beyond_the_budget_moves_to_a_file,
           an_array_stays_in_memory_without_a_place_on_disk,
           sorting_is_stable_at_any_size_and_disorder, a_map_agrees_with_a_plain_array,
           a_pool_gives_equal_bytes_one_id)
