/* The database's ENUM_* tables, which name the codes in the others. */
#include "client/export/session.h"

#include "common/ascend/enums.h"
#include "common/ascend/host_records.h"

#define LARGEST_ENUM_VALUE UINT16_MAX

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
