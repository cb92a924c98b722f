/* The database's tables of collectives and of their tasks. */
#include "client/export/tasks.h"

static void add_collective(struct db_table *table, const struct capture *capture, int device,
                           const struct collective *collective, int64_t id)
{
    const struct collective_info *info = &capture->collective_infos.items[collective->info];

    db_ints(table, collective->name, collective->start, collective->end, info->connection,
            collective->group, id, info->relay, info->retry, info->data_type, info->algorithm,
            (int64_t)info->count, info->type, device, info->rank_size);
}

static void add_transfer(struct db_table *table, const struct capture *capture,
                         const struct transfer *transfer, string_id collective_name,
                         int64_t collective_id)
{
    const struct transfer_info *info = &capture->transfer_infos.items[transfer->info];

    db_int(table, collective_name);
    db_int(table, transfer->launch);
    db_int(table, info->name);
    db_int(table, (int32_t)info->plane);
    db_int(table, info->group);
    db_int(table, (int64_t)info->notify);
    db_int(table, info->rdma_type);
    db_int(table, info->local_rank);
    db_int(table, info->remote_rank);
    db_int(table, info->transport);
    db_int(table, (int64_t)info->bytes);
    db_int(table, info->data_type);
    db_int(table, info->link);
    db_int(table, collective_id);
    db_int(table, info->master);
    db_real(table, transfer->bytes_per_ns * NS_PER_S);
    db_end_row(table);
}

void store_communication(const struct export *export, struct database *db)
{
    const struct capture *capture = export->capture;
    struct db_table *collectives = db_table_open(
        db, "COMMUNICATION_OP",
        "opName INTEGER, startNs INTEGER, endNs INTEGER, connectionId INTEGER, groupName INTEGER, "
        "opId INTEGER PRIMARY KEY, relay INTEGER, retry INTEGER, dataType INTEGER, "
        "algType INTEGER, count NUMERIC, opType INTEGER, deviceId INTEGER, rankSize INTEGER");
    struct db_table *transfers = db_table_open(
        db, "COMMUNICATION_TASK_INFO",
        "name INTEGER, globalTaskId INTEGER, taskType INTEGER, planeId INTEGER, groupName INTEGER, "
        "notifyId INTEGER, rdmaType INTEGER, srcRank INTEGER, dstRank INTEGER, "
        "transportType INTEGER, size INTEGER, dataType INTEGER, linkType INTEGER, opId INTEGER, "
        "isMaster INTEGER, bandwidth NUMERIC");
    int64_t id = 0;

    array_each (device, &capture->devices) {
        array_each (collective, &device->collectives) {
            add_collective(collectives, capture, device->id, collective, id);
            for (uint32_t i = 0; i < collective->transfer_count; i++)
                add_transfer(transfers, capture,
                             &device->transfers.items[collective->first_transfer + i],
                             collective->name, id);
            id++;
        }
    }
    db_table_close(collectives);
    db_table_close(transfers);
    db_index(db, "CommunicationTaskIndex", "COMMUNICATION_TASK_INFO", "globalTaskId");
}
