#include "client/base/stage.h"
#include "client/export/database.h"
#include "client/export/summary.h"
#include "common/io.h"
#include "common/number_text.h"
#include "common/text_scan.h"
#include "common/xalloc.h"
#include "tests/unit/random.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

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
                "SELECT count(*) > 1200 AND min(length(text) = size AND tail = '" UTF8_REPLACEMENT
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

UNIT_SUITE(sinks, summaries_are_sliced_only_past_the_limit, sqlite_reads_the_pages_we_build,
           sqlite_reads_whole_rows_and_our_indexes, tables_step_over_the_lock_page)
