#include "client/export/session.h"

#include "common/json_read.h"

#define NOTICE "simulated: times and counters come from the software device"

enum {
    NO_DEVICE = -1,
    NO_RANK = -1,
};

struct interval session_span(const struct capture *capture)
{
    const struct directory *main = capture_main_directory(capture);

    return (struct interval){main->begin, main->end};
}

static struct interval exported_span(const struct export *export)
{
    struct interval span = session_span(export->capture);

    span.start = MAX_OF(span.start, export->window.start);
    span.end = MAX_OF(span.start, MIN_OF(span.end, export->window.end));
    return span;
}

void draw_notice(const struct export *export, struct timeline *timeline)
{
    if (!export->simulated)
        return;

    struct interval span = exported_span(export);
    uint32_t pid = timeline_process(timeline, LAYER_NOTICE, HOST_DEVICE, "Simulated");

    timeline_thread(timeline, pid, 0, "Data source");
    timeline_span(timeline, (struct timeline_track){pid, 0}, span.start, span.end, "", NOTICE,
                  strlen(NOTICE), NULL);
    timeline_end(timeline);
}

static void add_texts(struct db_table *table, const char *first, const char *second)
{
    db_cstr(table, first);
    db_cstr(table, second);
    db_end_row(table);
}

static void store_versions(const struct export *export, struct database *db)
{
    struct db_table *table = db_table_open(db, "META_DATA", "name TEXT, value TEXT");

    add_texts(table, "SCHEMA_VERSION", "1.2.0");
    add_texts(table, "SCHEMA_VERSION_MAJOR", "1");
    add_texts(table, "SCHEMA_VERSION_MINOR", "2");
    add_texts(table, "SCHEMA_VERSION_MICRO", "0");
    if (export->simulated)
        add_texts(table, "DATA_SOURCE", "simulated");
    db_table_close(table);
}

static void add_device(struct db_table *cards, struct db_table *ranks, int id, const char *name)
{
    db_int(cards, id);
    db_cstr(cards, name);
    db_end_row(cards);
    db_ints(ranks, NO_RANK, id);
}

static void store_devices(const struct capture *capture, struct database *db)
{
    struct db_table *cards = db_table_open(db, "NPU_INFO", "id INTEGER, name TEXT");
    struct db_table *ranks =
        db_table_open(db, "RANK_DEVICE_MAP", "rankId INTEGER, deviceId INTEGER");

    array_each (device, &capture->devices)
        add_device(cards, ranks, device->id, capture->chip->name);
    if (!capture->devices.count)
        add_device(cards, ranks, NO_DEVICE, "UNKNOWN");
    db_table_close(ranks);
    db_table_close(cards);
}

void store_session(const struct export *export, struct database *db)
{
    const cJSON *info = capture_main_directory(export->capture)->info;
    const char *host_id = json_member_text(info, "hostUid");
    struct interval span = exported_span(export);
    struct db_table *times =
        db_table_open(db, "SESSION_TIME_INFO", "startTimeNs INTEGER, endTimeNs INTEGER");
    struct db_table *host = db_table_open(db, "HOST_INFO", "hostUid TEXT, hostName TEXT");

    db_ints(times, span.start, span.end);
    db_table_close(times);
    add_texts(host, *host_id ? host_id : "0", json_member_text(info, "hostname"));
    db_table_close(host);
    store_versions(export, db);
    store_devices(export->capture, db);
}
