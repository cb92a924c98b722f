#include "client/base/stage.h"
#include "client/export/database.h"
#include "client/export/summary.h"
#include "common/csv_writer.h"
#include "common/io.h"
#include "common/json_writer.h"
#include "common/number_text.h"
#include "common/xalloc.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define REPLACED "\xEF\xBF\xBD"

static uint64_t next_random(void)
{
    static uint64_t state = 1;

    state = state * 6364136223846793005U + 1442695040888963407U;
    return state ^ state >> 32;
}

/* Of any magnitude and either sign. */
static int64_t random_integer(void)
{
    int64_t bits = (int64_t)next_random();

    return bits >> next_random() % 64;
}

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

static int keep_text(void *target, const void *data, size_t size)
{
    *(char **)target = xstrndup(data, size);
    return 0;
}

static void check_written(void (*write)(struct out_buffer *, const char *, size_t),
                          const char *text, const char *want)
{
    struct out_buffer out;
    char *got = NULL;

    out_init(&out, keep_text, &got);
    write(&out, text, strlen(text));
    ck_assert_int_eq(out_finish(&out), 0);
    ck_assert_str_eq(got, want);
    free(got);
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

static void open_stage(struct stage *stage)
{
    char directory[] = "/tmp/msprof-sinks-XXXXXX";

    ck_assert_ptr_nonnull(mkdtemp(directory));
    stage_init(stage, directory);
}

static void close_stage(struct stage *stage)
{
    char *directory = xstrdup(stage->directory);

    ck_assert_int_eq(stage->error, 0);
    stage_free(stage);
    ck_assert_msg(rmdir(directory) == 0, "a file was left behind");
    free(directory);
}

static void check_file(struct staged_file *file, const char *stem, const char *want)
{
    struct error error;
    char *name = xasprintf("%s_%s%s", stem, file->stage->stamp, file->suffix);

    ck_assert_str_eq(file->name, name);
    ck_assert_int_eq(staged_file_link(file), 0);

    char *text = io_read_file(AT_FDCWD, file->hidden_path, KIB, NULL, &error);

    ck_assert_str_eq(text, want);
    free(text);
    free(name);
}

static void write_rows(struct summaries *summaries, int rows)
{
    struct summary *summary = summary_open(summaries, "ops", "Device_id,Time,Time");

    for (int i = 0; i < rows; i++) {
        summary_device(summary, i - 1);
        summary_instant(summary, 1500);
        summary_micros_short(summary, 2000 + 100 * i);
        summary_end_row(summary);
    }
    summary_close(summary);
}

START_TEST(summaries_are_sliced_only_past_the_limit)
{
    struct stage stage;
    struct summaries summaries = {.stage = &stage, .slice_rows = 2};

    open_stage(&stage);
    write_rows(&summaries, 0);
    ck_assert_ptr_null(stage.files);
    write_rows(&summaries, 2);
    check_file(stage.files, "ops", "Device_id,Time,Time\nhost,1.500\t,2\n0,1.500\t,2.1\n");
    write_rows(&summaries, 3);
    check_file(stage.files->next, "ops_slice_0",
               "Device_id,Time,Time\nhost,1.500\t,2\n0,1.500\t,2.1\n");
    check_file(stage.files, "ops_slice_1", "Device_id,Time,Time\n1,1.500\t,2.2\n");
    summaries.json = summaries.simulated = true;
    write_rows(&summaries, 3);
    check_file(
        stage.files, "ops_slice_1",
        "[{\"Device_id\":1,\"Time\":\"1.500\",\"Time 2\":2.2,\"Data Source\":\"simulated\"}]\n");
    close_stage(&stage);
}
END_TEST

static void check_query(const struct staged_file *file, const char *sql, const char *want)
{
    sqlite3 *connection;
    sqlite3_stmt *statement;

    ck_assert_int_eq(sqlite3_open(file->hidden_path, &connection), SQLITE_OK);
    ck_assert_int_eq(sqlite3_prepare_v2(connection, sql, -1, &statement, NULL), SQLITE_OK);
    ck_assert_int_eq(sqlite3_step(statement), SQLITE_ROW);
    ck_assert_str_eq((const char *)sqlite3_column_text(statement, 0), want);
    sqlite3_finalize(statement);
    sqlite3_close(connection);
}

/* Lengths around every limit of a page, and enough leaves for a tree of three levels. */
static void write_texts(struct database *db)
{
    struct db_table *table = db_table_open(db, "T", "size INTEGER, text TEXT, tail TEXT");
    size_t longest = (size_t)5 * TREE_PAGE_SIZE;
    char *text = memset(xmalloc(longest), 'x', longest);

    for (size_t size = 0; size < longest;
         size += labs((long)size - TREE_PAGE_SIZE) < 600 ? 1 : 331) {
        db_int(table, (int64_t)size);
        db_text(table, text, size);
        db_cstr(table, "\xFF!");
        db_end_row(table);
    }
    db_table_close(table);
    free(text);
}

/* Each row holds an integer as a value, as text and as its key, which comes in any order. */
static void write_numbers(struct database *db)
{
    struct db_table *table =
        db_table_open(db, "N", "value INTEGER, id INTEGER PRIMARY KEY, text TEXT, half NUMERIC");
    char text[NUMBER_TEXT_MAX];

    for (int64_t i = 0; i < 30000; i++) {
        int64_t value = i < 20000 ? i * 2 - 1000 : random_integer();

        db_int(table, value);
        db_key(table, value);
        db_text(table, text, (size_t)snprintf(text, sizeof(text), "%" PRId64, value));
        db_real(table, (double)value / 2);
        db_end_row(table);
    }
    db_table_close(table);
}

START_TEST(sqlite_reads_the_pages_we_build)
{
    struct stage stage;

    open_stage(&stage);

    struct staged_file *file = stage_create(&stage, OUTPUT_DATABASE, "test", ".db");
    struct database *db = database_open(file, NULL);

    write_texts(db);
    write_numbers(db);
    db_table_close(db_table_open(db, "EMPTY", "a INTEGER"));
    db_index(db, "ByHalf", "N", "half");
    db_index(db, "OfNothing", "EMPTY", "a");
    database_close(db);

    check_query(file, "PRAGMA integrity_check", "ok");
    check_query(file, "SELECT group_concat(name) FROM sqlite_master", "T,N,ByHalf");
    check_query(file,
                "SELECT count(*) > 1200 AND min(length(text) = size AND tail = '" REPLACED
                "!') FROM T",
                "1");
    check_query(file,
                "SELECT count(*) > 27000 AND min(value = id AND text = value || '' AND half = "
                "value / 2.0) FROM N",
                "1");
    close_stage(&stage);
}
END_TEST

static void write_indexed(struct database *db, const char *name, int64_t rows)
{
    struct db_table *table = db_table_open(db, name, "serial INTEGER, b INTEGER, a INTEGER");
    char *index = xasprintf("%sIndex", name);

    db_index_ints(table, index, "a, b");
    for (int64_t serial = 1; serial <= rows; serial++)
        db_ints(table, serial, random_integer() % 3, serial % 2 ? random_integer() : serial / 9);
    db_table_close(table);
    free(index);
}

static void write_whole_rows(struct database *db)
{
    struct db_table *keyed = db_table_open(db, "K", "value INTEGER, id INTEGER PRIMARY KEY");
    struct db_table *series = db_table_open(db, "S", "owner INTEGER, name INTEGER, value NUMERIC");
    const struct db_number names[] = {db_number_of_int(0), db_number_of_int(70000)};

    for (int64_t i = 0; i < 20000; i++) {
        int64_t value = i < 15000 ? i * i * i : random_integer();

        db_ints(keyed, value, value);
        db_series(series, i, names, (const double[]){(double)-i, (double)i + 0.5}, 2);
    }
    db_table_close(keyed);
    db_table_close(series);
}

START_TEST(sqlite_reads_whole_rows_and_our_indexes)
{
    /* Around one full page, and enough for three levels. */
    static const int64_t sizes[] = {0, 1, 466, 467, 468, 469, 936, 250000};
    struct stage stage;
    char name[16];

    open_stage(&stage);

    struct staged_file *file = stage_create(&stage, OUTPUT_DATABASE, "test", ".db");
    struct database *db = database_open(file, NULL);

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        snprintf(name, sizeof(name), "T%zu", i);
        write_indexed(db, name, sizes[i]);
    }
    write_whole_rows(db);
    database_close(db);

    check_query(file, "PRAGMA integrity_check", "ok");
    check_query(file, "SELECT count(*) FROM sqlite_master WHERE type = 'index'", "7");
    check_query(file, "SELECT count(*) FROM T7 INDEXED BY T7Index WHERE a <= 0 OR a > 0", "250000");
    check_query(file, "SELECT count(*) > 18000 AND min(value = id) FROM K", "1");
    check_query(file, "SELECT sum(value = iif(name = 70000, owner + 0.5, -owner)) FROM S", "40000");
    close_stage(&stage);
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

/* The file is sparse: the table starts just below 1 GiB. */
START_TEST(tables_step_over_the_lock_page)
{
    struct stage stage;

    open_stage(&stage);

    struct page_file pages = {stage_create(&stage, OUTPUT_DATABASE, "test", ".db"), 0};
    uint8_t record[TREE_PAGE_SIZE / 2], lock_page[TREE_PAGE_SIZE], zeros[TREE_PAGE_SIZE] = {0};

    memset(record, 1, sizeof(record));
    for (uint32_t gap = 0; gap < 20; gap++) {
        struct table_tree tree = {.pages = &pages};

        pages.last_page = (1 << 30) / TREE_PAGE_SIZE - gap;
        for (int64_t key = 0; key < 30; key++)
            table_tree_add(&tree, key, record, sizeof(record));
        ck_assert_uint_eq(table_tree_finish(&tree), (1 << 30) / TREE_PAGE_SIZE - gap + 32);
    }
    ck_assert_int_eq(pread(pages.file->fd, lock_page, sizeof(lock_page), 1 << 30),
                     sizeof(lock_page));
    ck_assert_mem_eq(lock_page, zeros, sizeof(zeros));
    close_stage(&stage);
}
END_TEST

UNIT_SUITE(sinks, integers_print_as_printf_does, reals_round_and_trim,
           any_text_gives_valid_csv_and_json, summaries_are_sliced_only_past_the_limit,
           sqlite_reads_the_pages_we_build, sqlite_reads_whole_rows_and_our_indexes,
           every_way_to_print_thousandths_agrees, tables_step_over_the_lock_page)
