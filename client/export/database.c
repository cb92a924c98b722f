#include "client/export/database.h"

#include "client/base/stage.h"
#include "common/text.h"
#include "common/text_scan.h"
#include "common/xalloc.h"

#include <assert.h>
#include <errno.h>
#include <sqlite3.h>
#include <stdlib.h>

#define KEY_CLAUSE " PRIMARY KEY"
#define NO_JOURNAL "PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA locking_mode=EXCLUSIVE;"

struct db_index {
    char *table;
    char *sql;
};

/* Tables are written as pages; SQLite then enters them in the schema and does the rest. */
struct database {
    struct page_file pages;
    const struct pool *strings;
    struct pool added; /* their ids follow those of `strings` */
    sqlite3_str *schema_sql;
    sqlite3_str *late_sql;
    struct ARRAY_OF(struct db_index) indexes;
};

struct database *database_open(struct staged_file *file, const struct pool *strings)
{
    struct database *db = xcalloc(1, sizeof(*db));

    db->pages.file = file;
    db->strings = strings;
    db->schema_sql = sqlite3_str_new(NULL);
    db->late_sql = sqlite3_str_new(NULL);
    sqlite3_str_appendall(db->schema_sql, NO_JOURNAL "PRAGMA writable_schema=ON; BEGIN;");
    sqlite3_str_appendall(db->late_sql, "COMMIT; PRAGMA writable_schema=RESET;");
    return db;
}

int64_t db_string(struct database *db, const char *text, size_t size)
{
    string_id id = pool_find(db->strings, text, size);

    return id != NO_ROW ? id : (int64_t)pool_count(db->strings) + pool_add(&db->added, text, size);
}

int64_t db_cstring(struct database *db, const char *text)
{
    return db_string(db, text, strlen(text));
}

void db_index(struct database *db, const char *name, const char *table, const char *columns)
{
    *array_push(&db->indexes) = (struct db_index){
        xstrdup(table), xasprintf("CREATE INDEX %s ON %s (%s)", name, table, columns)};
}

/* Room for a row's header: its own size and a serial type for each column. */
static size_t header_room(const struct db_table *table)
{
    return (table->columns + 1) * VARINT_MAX;
}

/* Makes room for `size` more bytes of values, and for a number in every column. */
static void reserve_values(struct db_table *table, size_t size)
{
    uint8_t *values = table->row + header_room(table);
    ptrdiff_t types = table->types - values, type_at = table->type_at - values;
    size_t used = (size_t)(table->value_at - values);
    size_t needed = used + size + (table->columns + 1) * sizeof(uint64_t);

    if (needed <= table->value_room)
        return;
    table->value_room = needed * 2;
    table->row = xreallocarray(table->row, header_room(table) + table->value_room, 1);
    values = table->row + header_room(table);
    table->types = values + types;
    table->type_at = values + type_at;
    table->value_at = values + used;
}

static void begin_row(struct db_table *table)
{
    table->value_at = table->row + header_room(table);
    table->types = table->type_at = table->value_at - table->columns;
    table->place = DB_ROW_NEXT;
}

/* The place of the column whose definition `at` lies in; for NULL, the number of columns. */
static size_t column_at(const struct db_table *table, const char *at)
{
    size_t place = 0;

    for (const char *before = table->definition; at && before < at; before++)
        place += *before == ',';
    return at ? place : table->columns;
}

static size_t column_named(const struct db_table *table, const char *name, size_t length)
{
    const char *at = table->definition;

    while (at && (strncmp(at, name, length) != 0 || at[length] != ' '))
        at = strstr(at, ", ") ? strstr(at, ", ") + strlen(", ") : NULL;
    return column_at(table, at);
}

struct db_table *db_table_open(struct database *db, const char *name, const char *columns)
{
    struct db_table *table = xcalloc(1, sizeof(*table));

    table->db = db;
    table->name = xstrdup(name);
    table->definition = xstrdup(columns);
    table->tree.pages = table->strays.pages = &db->pages;
    table->columns = 1;
    for (const char *at = columns; *at; at++)
        table->columns += *at == ',';
    table->key_column = column_at(table, strstr(table->definition, KEY_CLAUSE));
    table->row = xmalloc(header_room(table));
    begin_row(table);
    reserve_values(table, 0);
    return table;
}

static uint8_t *put_valid_text(uint8_t *at, const char *text, size_t size)
{
    if (copy_if_plain((char *)at, text, size, '"'))
        return at + size;
    for (size_t i = 0; i < size;) {
        size_t length = text[i] ? text_utf8_length(text + i, size - i) : 0;

        if (length)
            at = mempcpy(at, text + i, length);
        else
            at = mempcpy(at, UTF8_REPLACEMENT, strlen(UTF8_REPLACEMENT));
        i += length ? length : 1;
    }
    return at;
}

void db_text(struct db_table *table, const char *text, size_t size)
{
    reserve_values(table, size * strlen(UTF8_REPLACEMENT));

    uint8_t type[VARINT_MAX];
    uint8_t *end = put_valid_text(table->value_at, text, size);
    size_t extra = put_varint(type, DB_TYPE_TEXT + 2 * (uint64_t)(end - table->value_at)) - 1;

    /* The header has one byte for each column. It must still end where the values begin. */
    memmove(table->types - extra, table->types, (size_t)(table->type_at - table->types));
    table->types -= extra;
    table->type_at = mempcpy(table->type_at - extra, type, extra + 1);
    table->value_at = end;
}

void db_cstr(struct db_table *table, const char *text)
{
    db_text(table, text, strlen(text));
}

void db_end_row(struct db_table *table)
{
    size_t types = (size_t)(table->type_at - table->types);
    /* The header's size counts its own one or two bytes. */
    size_t own = types + 1 < 0x80 ? 1 : 2;
    uint8_t *record = table->types - own;
    struct table_tree *tree = table->place == DB_ROW_STRAY ? &table->strays : &table->tree;

    assert(table->type_at == table->row + header_room(table) && !table->index.name);
    if (own == 1)
        *record = (uint8_t)(types + own);
    else
        put_varint(record, types + own);
    if (table->place != DB_ROW_REPEATED)
        table_tree_add(tree, table->place == DB_ROW_KEYED ? table->key : tree->last_key + 1, record,
                       (size_t)(table->value_at - record));
    begin_row(table);
}

void db_index_ints(struct db_table *table, const char *name, const char *columns)
{
    const char *second = strchr(columns, ' ') + 1;

    table->index = (struct db_int_index){
        .name = name,
        .columns = columns,
        .places = {column_named(table, columns, strcspn(columns, ",")),
                   column_named(table, second, strlen(second))},
    };
    assert(table->index.places[0] < table->columns && table->index.places[1] < table->columns &&
           table->key_column == table->columns);
}

static void add_ints_one_by_one(struct db_table *table, const int64_t *values)
{
    for (size_t i = 0; i < table->columns; i++) {
        if (i == table->key_column)
            db_key(table, values[i]);
        else
            db_int(table, values[i]);
    }
    db_end_row(table);
}

void db_add_ints(struct db_table *table, const int64_t *values, size_t count)
{
    struct table_tree *tree = &table->tree;
    struct db_int_index *index = &table->index;
    int64_t key = table->key_column < count ? values[table->key_column] : tree->last_key + 1;

    assert(count == table->columns && count <= DB_INTS_MAX);
    if (key <= tree->last_key || (uint64_t)key >= SHORT_VARINT_LIMIT) {
        add_ints_one_by_one(table, values);
        return;
    }
    if (index->name)
        *array_push(&index->entries) =
            (struct index_entry){{values[index->places[0]], values[index->places[1]]}, key};

    uint8_t *end = table_tree_reserve(tree, 1, (count + 3) * VARINT_MAX);
    uint8_t *record = put_int_record_before(end, values, count, table->key_column);
    uint8_t *cell =
        put_varint_before(put_varint_before(record, (uint64_t)key), (uint64_t)(end - record));

    tree_note_cell(tree->leaf, TREE_LEAF_HEADER_SIZE, tree->cells, cell);
    table_tree_commit(tree, 1, cell, key);
}

void db_series(struct db_table *table, int64_t owner, const struct db_number *names,
               const double *values, size_t count)
{
    enum {
        HEADER_SIZE = 4,
        CELL_MAX = 1 + HEADER_SIZE + 4 * sizeof(uint64_t)
    };
    const struct db_number first = db_number_of_int(owner);
    struct table_tree *tree = &table->tree;
    uint8_t *at = table_tree_reserve(tree, count, count * CELL_MAX + sizeof(uint64_t));
    uint8_t *leaf = tree->leaf;
    size_t cell = tree->cells;
    uint64_t key = (uint64_t)tree->last_key;

    assert(table->columns == 3 && count <= DB_SERIES_MAX);
    for (size_t i = 0; i < count; i++) {
        struct db_number name = names[i], value = db_number_of_real(values[i]);
        uint32_t header = HEADER_SIZE << 24 | first.type << 16 | name.type << 8 | value.type;

        at = put_bytes_before(at, value.bits, value.size);
        at = put_bytes_before(at, name.bits, name.size);
        at = put_bytes_before(at, first.bits, first.size);
        at = put_varint_before(put_bytes_before(at, header, HEADER_SIZE), ++key);
        *--at = (uint8_t)(HEADER_SIZE + first.size + name.size + value.size);
        tree_note_cell(leaf, TREE_LEAF_HEADER_SIZE, cell++, at);
    }
    table_tree_commit(tree, count, at, (int64_t)key);
}

static void declare_table(struct database *db, const char *name, const char *definition,
                          uint32_t root)
{
    sqlite3_str_appendf(
        db->schema_sql,
        "INSERT INTO sqlite_master VALUES ('table', %Q, %Q, %u, 'CREATE TABLE %q (%q)');", name,
        name, root, name, definition);
}

/* Rows that came out of key order wait in a table without the key, for SQLite to move. */
static void declare_strays(const struct db_table *table, uint32_t root)
{
    const char *clause = strstr(table->definition, KEY_CLAUSE);

    assert(clause);

    char *name = xasprintf("%s_strays", table->name);
    char *definition = xasprintf("%.*s%s", (int)(clause - table->definition), table->definition,
                                 clause + strlen(KEY_CLAUSE));

    declare_table(table->db, name, definition, root);
    sqlite3_str_appendf(table->db->late_sql,
                        "INSERT OR IGNORE INTO %s SELECT * FROM %s; DROP TABLE %s;", table->name,
                        name, name);
    free(definition);
    free(name);
}

static void write_index(struct db_table *table)
{
    struct db_int_index *index = &table->index;
    uint32_t root = index_tree_write(&table->db->pages, index->entries.items, index->entries.count);

    sqlite3_str_appendf(
        table->db->schema_sql,
        "INSERT INTO sqlite_master VALUES ('index', %Q, %Q, %u, 'CREATE INDEX %q ON %q (%q)');",
        index->name, table->name, root, index->name, table->name, index->columns);
    array_free(&index->entries);
}

void db_table_close(struct db_table *table)
{
    uint32_t root = table_tree_finish(&table->tree);
    uint32_t stray_root = table_tree_finish(&table->strays);

    if (root)
        declare_table(table->db, table->name, table->definition, root);
    if (stray_root)
        declare_strays(table, stray_root);
    if (table->index.entries.count)
        write_index(table);
    free(table->row);
    free(table->definition);
    free(table->name);
    free(table);
}

static void write_strings(struct database *db)
{
    const struct pool *pools[] = {db->strings, &db->added};
    struct db_table *table = db_table_open(db, "STRING_IDS", "id INTEGER PRIMARY KEY, value TEXT");
    int64_t key = 0;

    for (size_t i = 0; i < COUNT_OF(pools); i++) {
        for (string_id id = 0; id < pool_count(pools[i]); id++) {
            struct string string = pool_get(pools[i], id);

            db_key(table, key++);
            db_text(table, string.text, string.length);
            db_end_row(table);
        }
    }
    db_table_close(table);
}

static int run_script(sqlite3 *connection, sqlite3_str *script)
{
    int status = sqlite3_str_errcode(script);

    return status ? status : sqlite3_exec(connection, sqlite3_str_value(script), NULL, NULL, NULL);
}

static int create_indexes(sqlite3 *connection, const struct database *db)
{
    int status = SQLITE_OK;

    array_each (index, &db->indexes)
        if (!status && !sqlite3_table_column_metadata(connection, NULL, index->table, NULL, NULL,
                                                      NULL, NULL, NULL, NULL))
            status = sqlite3_exec(connection, index->sql, NULL, NULL, NULL);
    return status;
}

static int errno_of(sqlite3 *connection, int status)
{
    int system = sqlite3_system_errno(connection);

    if (status == SQLITE_FULL)
        return ENOSPC;
    if (status == SQLITE_NOMEM)
        return ENOMEM;
    return system ? system : EIO;
}

static void finish_in_sqlite(struct database *db)
{
    sqlite3 *connection = NULL;
    /* Nobody else knows the file, so it needs no locks, which some cluster file systems refuse. */
    int status = sqlite3_open_v2(db->pages.file->hidden_path, &connection,
                                 SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, "unix-none");

    if (!status)
        status = run_script(connection, db->schema_sql);
    if (!status)
        status = run_script(connection, db->late_sql);
    if (!status)
        status = create_indexes(connection, db);
    if (status)
        staged_file_fail(db->pages.file, errno_of(connection, status));
    sqlite3_close(connection);
}

void database_close(struct database *db)
{
    if (db->strings)
        write_strings(db);
    page_file_finish(&db->pages);
    if (!staged_file_link(db->pages.file))
        finish_in_sqlite(db);
    array_each (index, &db->indexes) {
        free(index->table);
        free(index->sql);
    }
    array_free(&db->indexes);
    sqlite3_free(sqlite3_str_finish(db->schema_sql));
    sqlite3_free(sqlite3_str_finish(db->late_sql));
    pool_free(&db->added);
    free(db);
}
