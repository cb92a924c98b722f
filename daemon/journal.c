#include "daemon/journal.h"

#include "common/clock.h"
#include "common/log.h"
#include "common/text.h"
#include "daemon/config.h"
#include "daemon/loop.h"

#include <inttypes.h>
#include <sqlite3.h>
#include <stdlib.h>

#define COLUMNS                                                                                    \
    "id, uid, pid, user, outcome, devices, submitted, started, ended, status, bytes, "             \
    "dropped_records, dropped_bytes, command, output"

enum {
    SCHEMA_VERSION = 1,
    MAX_PENDING = 4096,
    BUSY_TIMEOUT_MS = 2000,
    CLOSE_PATIENCE_MS = 2000,
};

/* Entry n takes a journal from version n to n + 1. Released entries never change. */
static const char *const migrations[SCHEMA_VERSION] = {
    "CREATE TABLE jobs (id INTEGER PRIMARY KEY, uid INTEGER NOT NULL, pid INTEGER NOT NULL, "
    "user TEXT NOT NULL, outcome TEXT NOT NULL, devices INTEGER NOT NULL, "
    "submitted INTEGER NOT NULL, started INTEGER NOT NULL, ended INTEGER NOT NULL, "
    "status INTEGER, bytes INTEGER NOT NULL, dropped_records INTEGER NOT NULL, "
    "dropped_bytes INTEGER NOT NULL, command TEXT NOT NULL, output TEXT NOT NULL);"
    "PRAGMA user_version = 1;",
};

struct entry {
    struct task task;
    uint64_t keep;
    struct job_record record;
};

struct listing {
    struct task task;
    journal_callback *callback;
    void *context;
    uint32_t limit;
    struct job_record *records;
    size_t count;
    struct error error;
};

static sqlite3 *database;
static struct lane lane;
static size_t pending;
static uint64_t last_id;

static bool database_error(struct error *error, const char *what)
{
    return error_set(error, ERROR_SYSTEM, "Cannot %s the journal: %s", what,
                     sqlite3_errmsg(database));
}

static bool execute(const char *sql)
{
    return sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK;
}

static sqlite3_stmt *prepare(const char *sql, int64_t first_parameter)
{
    sqlite3_stmt *statement = NULL;

    if (sqlite3_prepare_v2(database, sql, -1, &statement, NULL) == SQLITE_OK &&
        sqlite3_bind_parameter_count(statement) > 0)
        sqlite3_bind_int64(statement, 1, first_parameter);
    return statement;
}

static bool finish(sqlite3_stmt *statement)
{
    bool done = sqlite3_step(statement) == SQLITE_DONE;

    sqlite3_finalize(statement);
    return done;
}

static bool read_number(const char *sql, int64_t *value)
{
    sqlite3_stmt *statement = prepare(sql, 0);
    bool found = sqlite3_step(statement) == SQLITE_ROW;

    *value = sqlite3_column_int64(statement, 0);
    sqlite3_finalize(statement);
    return found;
}

static int keep_relative(sqlite3_vfs *vfs UNUSED, const char *path, int size, char *out)
{
    return text_copy(out, (size_t)size, path) ? SQLITE_OK : SQLITE_CANTOPEN;
}

/* SQLite would make the path absolute, and profd's user may not be allowed through its parents. */
static const char *relative_vfs(void)
{
    static sqlite3_vfs vfs;

    if (!vfs.zName) {
        vfs = *sqlite3_vfs_find(NULL);
        vfs.zName = "relative";
        vfs.xFullPathname = keep_relative;
        sqlite3_vfs_register(&vfs, false);
    }
    return vfs.zName;
}

static bool migrate(struct error *error)
{
    int64_t version;

    if (!read_number("PRAGMA user_version", &version))
        return database_error(error, "read");
    if (version < 0 || version > SCHEMA_VERSION)
        return error_set(error, ERROR_INVALID,
                         "The journal has schema version %" PRId64 " and this profd knows %d. "
                         "Upgrade profd, or move " JOURNAL_FILE " away.",
                         version, SCHEMA_VERSION);
    for (; version < SCHEMA_VERSION; version++) {
        if (!execute("BEGIN") || !execute(migrations[version]) || !execute("COMMIT"))
            return database_error(error, "prepare");
    }
    return true;
}

bool journal_open(const char *path, struct error *error)
{
    int64_t newest;

    if (sqlite3_open_v2(path ? path : ":memory:", &database,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, relative_vfs()) != SQLITE_OK)
        return database_error(error, "open");
    sqlite3_busy_timeout(database, BUSY_TIMEOUT_MS);
    if (!migrate(error))
        return false;
    if (!execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -256;"
                 "PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 4194304") ||
        !finish(prepare("UPDATE jobs SET outcome = 'interrupted', ended = ? WHERE ended = 0",
                        time(NULL))) ||
        !read_number("SELECT max(id) FROM jobs", &newest))
        return database_error(error, "write");
    last_id = (uint64_t)newest;
    return true;
}

void journal_close(void)
{
    for (int waited = 0; waited < CLOSE_PATIENCE_MS && !lane_is_idle(&lane); waited++)
        clock_sleep_ns(NS_PER_MS);
    if (lane_is_idle(&lane))
        sqlite3_close(database);
}

uint64_t journal_next_id(void)
{
    return ++last_id;
}

static bool insert(const struct job_record *record)
{
    sqlite3_stmt *row = prepare("INSERT OR REPLACE INTO jobs (" COLUMNS
                                ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                                (int64_t)record->id);
    int column = 2;

    sqlite3_bind_int64(row, column++, record->uid);
    sqlite3_bind_int64(row, column++, record->pid);
    sqlite3_bind_text(row, column++, record->user, -1, SQLITE_STATIC);
    sqlite3_bind_text(row, column++, job_outcome_name(record->outcome), -1, SQLITE_STATIC);
    sqlite3_bind_int64(row, column++, (int64_t)record->devices);
    sqlite3_bind_int64(row, column++, record->submitted);
    sqlite3_bind_int64(row, column++, record->started);
    sqlite3_bind_int64(row, column++, record->ended);
    if (record->has_status)
        sqlite3_bind_int(row, column, record->status);
    column++;
    sqlite3_bind_int64(row, column++, (int64_t)record->bytes);
    sqlite3_bind_int64(row, column++, (int64_t)record->dropped_records);
    sqlite3_bind_int64(row, column++, (int64_t)record->dropped_bytes);
    sqlite3_bind_text(row, column++, record->command, -1, SQLITE_STATIC);
    sqlite3_bind_text(row, column, record->output, -1, SQLITE_STATIC);
    return finish(row);
}

static void write_entry(struct task *task)
{
    struct entry *entry = CONTAINER_OF(task, struct entry, task);

    if (!insert(&entry->record) ||
        !finish(
            prepare("DELETE FROM jobs WHERE ended != 0 AND id <= (SELECT max(id) FROM jobs) - ?",
                    (int64_t)entry->keep)))
        log_error("Job %" PRIu64 " is missing from the journal: %s", entry->record.id,
                  sqlite3_errmsg(database));
}

static void entry_written(struct task *task)
{
    pending--;
    free(CONTAINER_OF(task, struct entry, task));
}

static bool submit(struct task *task)
{
    bool queued = pending < MAX_PENDING && lane_submit(&lane, task);

    pending += queued;
    return queued;
}

void journal_put(const struct job_record *record)
{
    struct entry *entry = malloc(sizeof(*entry));

    if (entry)
        *entry = (struct entry){
            {.work = write_entry, .done = entry_written}, config.limits.journal_jobs, *record};
    if (!entry || !submit(&entry->task)) {
        log_error("Job %" PRIu64 " is missing from the journal, which cannot keep up.", record->id);
        free(entry);
    }
}

static const char *text_column(sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);

    return text ? text : "";
}

static void read_row(sqlite3_stmt *row, struct job_record *record)
{
    int column = 0;

    record->id = (uint64_t)sqlite3_column_int64(row, column++);
    record->uid = (uid_t)sqlite3_column_int64(row, column++);
    record->pid = sqlite3_column_int(row, column++);
    text_printable(record->user, sizeof(record->user), text_column(row, column++));
    record->outcome = job_outcome_from_name(text_column(row, column++));
    record->devices = (uint64_t)sqlite3_column_int64(row, column++);
    record->submitted = sqlite3_column_int64(row, column++);
    record->started = sqlite3_column_int64(row, column++);
    record->ended = sqlite3_column_int64(row, column++);
    record->has_status = sqlite3_column_type(row, column) != SQLITE_NULL;
    record->status = sqlite3_column_int(row, column++);
    record->bytes = (uint64_t)sqlite3_column_int64(row, column++);
    record->dropped_records = (uint64_t)sqlite3_column_int64(row, column++);
    record->dropped_bytes = (uint64_t)sqlite3_column_int64(row, column++);
    text_printable(record->command, sizeof(record->command), text_column(row, column++));
    text_printable(record->output, sizeof(record->output), text_column(row, column));
}

static void read_listing(struct task *task)
{
    struct listing *listing = CONTAINER_OF(task, struct listing, task);
    sqlite3_stmt *row =
        prepare("SELECT " COLUMNS " FROM jobs ORDER BY id DESC LIMIT ?", listing->limit);
    int result = SQLITE_NOMEM;

    listing->records = calloc(listing->limit + 1, sizeof(struct job_record));
    while (listing->records && (result = sqlite3_step(row)) == SQLITE_ROW)
        read_row(row, &listing->records[listing->count++]);
    if (result != SQLITE_DONE)
        database_error(&listing->error, "read");
    sqlite3_finalize(row);
}

static void listing_read(struct task *task)
{
    struct listing *listing = CONTAINER_OF(task, struct listing, task);

    pending--;
    listing->callback(listing->context, listing->records, listing->count,
                      listing->error.code ? &listing->error : NULL);
    free(listing->records);
    free(listing);
}

bool journal_list(uint32_t limit, journal_callback *callback, void *context, struct error *error)
{
    struct listing *listing = malloc(sizeof(*listing));

    if (listing)
        *listing = (struct listing){.task = {.work = read_listing, .done = listing_read},
                                    .callback = callback,
                                    .context = context,
                                    .limit = limit};
    /* Half of the room stays for writes, however many ask. */
    if (listing && pending < MAX_PENDING / 2 && submit(&listing->task))
        return true;
    free(listing);
    return error_set(error, ERROR_LIMIT, "The journal is busy. Try again.");
}
