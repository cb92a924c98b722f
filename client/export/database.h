/*
 * A new SQLite file, written in bulk. A writer opens a table, gives each row's values in column
 * order and closes it; several tables may be open at once, on one thread. A table without rows is
 * not created. Failures are kept by the stage, so writers check nothing.
 */
#pragma once

#include "client/base/pool.h"
#include "client/export/db_number.h"
#include "client/export/index_tree.h"

#include <endian.h>
#include <stdbool.h>
#include <string.h>

struct database;

enum db_row_place {
    DB_ROW_NEXT,
    DB_ROW_KEYED,
    DB_ROW_STRAY,
    DB_ROW_REPEATED,
};

struct db_int_index {
    const char *name; /* NULL if the table has none */
    const char *columns;
    size_t places[2];
    struct ARRAY_OF(struct index_entry) entries;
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
    size_t key_column; /* `columns` if it has none */
    struct db_int_index index;
};

/* With `strings`, which must outlive the database, closing writes STRING_IDS with their ids. */
struct database *database_open(struct staged_file *file, const struct pool *strings);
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

/* A whole row of a table that has up to DB_INTS_MAX columns, all integers; a key is one of them. */
#define db_ints(table, ...)                                                                        \
    db_add_ints(table, (const int64_t[]){__VA_ARGS__}, COUNT_OF(((const int64_t[]){__VA_ARGS__})))
void db_add_ints(struct db_table *table, const int64_t *values, size_t count);

/*
 * Much faster than db_index, for a table without a key whose rows all come from db_ints. Call it
 * before the first row. `columns` is two names, "a, b"; neither string is copied.
 */
void db_index_ints(struct db_table *table, const char *name, const char *columns);

/* For TEXT columns. Bytes that are not UTF-8 become U+FFFD. */
void db_text(struct db_table *table, const char *text, size_t size);
void db_cstr(struct db_table *table, const char *text);

static inline void db_put(struct db_table *table, struct db_number number)
{
    uint8_t *type_at = table->type_at, *value_at = table->value_at;

    table->type_at = type_at + 1;
    table->value_at = value_at + number.size;
    *type_at = number.type;
    store_u64(value_at, 0, htobe64(number.bits << (-8U * number.size & 63)));
}

static inline void db_null(struct db_table *table)
{
    db_put(table, (struct db_number){0, DB_TYPE_NULL, 0});
}

static inline void db_int(struct db_table *table, int64_t value)
{
    db_put(table, db_number_of_int(value));
}

static inline void db_real(struct db_table *table, double value)
{
    db_put(table, db_number_of_real(value));
}

/*
 * Adds 1 to DB_SERIES_MAX whole rows (owner, names[i], values[i]) to a table of three
 * columns that has no key. Most rows of a database are of this kind.
 */
#define DB_SERIES_MAX 64
void db_series(struct db_table *table, int64_t owner, const struct db_number *names,
               const double *values, size_t count);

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
