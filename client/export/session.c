#include "client/export/session.h"

#include "common/ascend/enums.h"
#include "common/ascend/host_records.h"
#include "common/json_read.h"

#define NOTICE "simulated: times and counters come from the software device"

enum {
    NO_DEVICE = -1,
    NO_RANK = -1,
    LARGEST_ENUM_VALUE = UINT16_MAX,
};

struct window session_span(const struct capture *capture)
{
    const struct directory *main = capture_main_directory(capture);

    return (struct window){main->begin, main->end};
}

static struct window exported_span(const struct export *export)
{
    struct window span = session_span(export->capture);

    span.from = MAX_OF(span.from, export->window.from);
    span.to = MAX_OF(span.from, MIN_OF(span.to, export->window.to));
    return span;
}

void draw_notice(const struct export *export, struct timeline *timeline)
{
    if (!export->simulated)
        return;

    struct window span = exported_span(export);
    uint32_t pid = timeline_process(timeline, LAYER_NOTICE, HOST_DEVICE, "Simulated");

    timeline_thread(timeline, pid, 0, "Data source");
    timeline_span(timeline, (struct timeline_track){pid, 0}, span.from, span.to, "", NOTICE,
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
    db_int(ranks, NO_RANK);
    db_int(ranks, id);
    db_end_row(ranks);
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
    struct window span = exported_span(export);
    struct db_table *times =
        db_table_open(db, "SESSION_TIME_INFO", "startTimeNs INTEGER, endTimeNs INTEGER");
    struct db_table *host = db_table_open(db, "HOST_INFO", "hostUid TEXT, hostName TEXT");

    db_int(times, span.from);
    db_int(times, span.to);
    db_end_row(times);
    db_table_close(times);
    add_texts(host, *host_id ? host_id : "0", json_member_text(info, "hostname"));
    db_table_close(host);
    store_versions(export, db);
    store_devices(export->capture, db);
}

static struct db_table *open_enum(struct database *db, const char *name)
{
    return db_table_open(db, name, "id INTEGER PRIMARY KEY, name TEXT");
}

static void add_value(struct db_table *table, uint32_t value, const char *name)
{
    if (!name)
        return;
    db_key(table, value);
    db_cstr(table, name);
    db_end_row(table);
}

/* Every enum has its names among the lowest and the highest of the 16-bit values. */
static void store_ascend_enum(struct database *db, const char *name, enum ascend_enum which)
{
    struct db_table *table = open_enum(db, name);

    for (uint32_t value = 0; value <= UINT8_MAX; value++)
        add_value(table, value, ascend_enum_name(which, value));
    for (uint32_t value = HCCL_NOT_REPORTED; value <= LARGEST_ENUM_VALUE; value++)
        add_value(table, value, ascend_enum_name(which, value));
    db_table_close(table);
}

static void store_api_levels(struct database *db)
{
    static const uint32_t levels[] = {HOST_LEVEL_RUNTIME, HOST_LEVEL_HCCL, HOST_LEVEL_NODE,
                                      HOST_LEVEL_MODEL, HOST_LEVEL_ACL};
    struct db_table *table = open_enum(db, "ENUM_API_TYPE");

    for (size_t i = 0; i < COUNT_OF(levels); i++)
        add_value(table, levels[i], ascend_enum_name(ASCEND_LEVEL, levels[i]));
    db_table_close(table);
}

static void store_overlap_kinds(struct database *db)
{
    struct db_table *table = open_enum(db, "ENUM_OVERLAP_ANALYSIS_TYPE");

    add_value(table, OVERLAP_COMPUTING, "COMPUTE");
    add_value(table, OVERLAP_COMMUNICATION, "COMMUNICATION");
    add_value(table, OVERLAP_EXPOSED, "COMM_NOT_OVERLAP_COMP");
    add_value(table, OVERLAP_FREE, "FREE");
    add_value(table, LARGEST_ENUM_VALUE, "RESERVE");
    db_table_close(table);
}

void store_enums(const struct export *export UNUSED, struct database *db)
{
    store_api_levels(db);
    store_overlap_kinds(db);
    store_ascend_enum(db, "ENUM_MSTX_EVENT_TYPE", ASCEND_MARK_EVENT);
    store_ascend_enum(db, "ENUM_MODULE", ASCEND_MODULE);
    store_ascend_enum(db, "ENUM_MEMCPY_OPERATION", ASCEND_COPY_DIRECTION);
    store_ascend_enum(db, "ENUM_HCCL_DATA_TYPE", ASCEND_HCCL_DATA_TYPE);
    store_ascend_enum(db, "ENUM_HCCL_LINK_TYPE", ASCEND_HCCL_LINK);
    store_ascend_enum(db, "ENUM_HCCL_TRANSPORT_TYPE", ASCEND_HCCL_TRANSPORT);
    store_ascend_enum(db, "ENUM_HCCL_RDMA_TYPE", ASCEND_HCCL_RDMA_TYPE);
}
