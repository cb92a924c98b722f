/*
 * A new SQLite file, written in bulk. A writer opens a table, gives each row's values in column
 * order and closes it; several tables may be open at once, on one thread. A table without rows is
 * not created. Failures are kept by the stage, so writers check nothing.
 */
#pragma once

#include "client/export/table_tree.h"

#include <endian.h>
#include <stdbool.h>
#include <string.h>

struct database;

/* Texts that already have ids in STRING_IDS: 0 to count - 1. */
struct db_strings {
    const void *pool;
    size_t count;
    const char *(*get)(const void *pool, size_t id, size_t *size);
    /* The id, or -1. */
    int64_t (*find)(const void *pool, const char *text, size_t size);
};

enum db_row_place {
    DB_ROW_NEXT,
    DB_ROW_KEYED,
    DB_ROW_STRAY,
    DB_ROW_REPEATED,
};

/* The fields are for the inline functions below. */
struct db_table {
    /* The open row: its serial types, and right behind them its values. */
    uint8_t *type_at;
    uint8_t *value_at;
    uint8_t *types;
    uint8_t *row;
    size_t value_room;
    size_t columns;
    enum db_row_place place;
    int64_t key;
    struct table_tree tree;
    struct table_tree strays;
    struct database *db;
    char *name;
    char *definition;
};

/* With `strings`, which must outlive the database, closing writes STRING_IDS. */
struct database *database_open(struct staged_file *file, const struct db_strings *strings);
/* Every table must be closed. */
void database_close(struct database *db);

/* The id of a text in STRING_IDS. It costs a hash look-up. */
int64_t db_string(struct database *db, const char *text, size_t size);
int64_t db_cstring(struct database *db, const char *text);

/* Built when the database closes, if the table has rows. */
void db_index(struct database *db, const char *name, const char *table, const char *columns);

/* `columns` is SQL: "startNs INTEGER, id INTEGER PRIMARY KEY". Both strings are copied. */
struct db_table *db_table_open(struct database *db, const char *name, const char *columns);
void db_table_close(struct db_table *table);
void db_end_row(struct db_table *table);

/* For TEXT columns. Bytes that are not UTF-8 become U+FFFD. */
void db_text(struct db_table *table, const char *text, size_t size);
void db_cstr(struct db_table *table, const char *text);

/* SQLite's serial types. Integers of 1 to 4 bytes have their size as type. */
enum {
    DB_TYPE_NULL = 0,
    DB_TYPE_INT48 = 5,
    DB_TYPE_INT64 = 6,
    DB_TYPE_REAL = 7,
    DB_TYPE_ZERO = 8,
    DB_TYPE_TEXT = 13,
};

static inline void db_put(struct db_table *table, unsigned type, uint64_t top_bytes, unsigned size)
{
    uint8_t *type_at = table->type_at, *value_at = table->value_at;
    uint64_t bytes = htobe64(top_bytes);

    table->type_at = type_at + 1;
    table->value_at = value_at + size;
    *type_at = (uint8_t)type;
    memcpy(value_at, &bytes, sizeof(bytes));
}

static inline void db_null(struct db_table *table)
{
    db_put(table, DB_TYPE_NULL, 0, 0);
}

static inline void db_int(struct db_table *table, int64_t value)
{
    /* By the number of bytes that the value and its sign need. */
    static const uint8_t types[] = {
        0, 1, 2, 3, 4, DB_TYPE_INT48, DB_TYPE_INT48, DB_TYPE_INT64, DB_TYPE_INT64};
    static const uint8_t sizes[] = {0, 1, 2, 3, 4, 6, 6, 8, 8};
    unsigned needed = 8 - (unsigned)__builtin_clrsbll(value) / 8;

    if (value == 0)
        db_put(table, DB_TYPE_ZERO, 0, 0);
    else
        db_put(table, types[needed], (uint64_t)value << (64 - 8 * sizes[needed]), sizes[needed]);
}

/* As SQLite does, stores a whole number as an integer and NaN as NULL. */
static inline void db_real(struct db_table *table, double value)
{
    uint64_t bits;

    memcpy(&bits, &value, sizeof(bits));
    if (value > -0x1p62 && value < 0x1p62 && value == (double)(int64_t)value)
        db_int(table, (int64_t)value);
    else if (__builtin_isnan(value))
        db_null(table);
    else
        db_put(table, DB_TYPE_REAL, bits, sizeof(bits));
}

/*
 * The value of the INTEGER PRIMARY KEY column. Rising keys are the fast path; other rows go through
 * SQLite. Of rows with equal keys the first stays.
 */
static inline void db_key(struct db_table *table, int64_t key)
{
    if (!table->tree.batch || key > table->tree.last_key) {
        table->place = DB_ROW_KEYED;
        table->key = key;
        db_null(table);
    } else {
        table->place = key == table->tree.last_key ? DB_ROW_REPEATED : DB_ROW_STRAY;
        db_int(table, key);
    }
}
