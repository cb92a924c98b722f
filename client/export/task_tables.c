/* The database's tables of calls, tasks and operators. */
#include "client/export/tasks.h"

#include "client/export/marks.h"

/* The ids of shape lists inside their quotes, by the string without them. */
struct quoted_shapes {
    const struct capture *capture;
    struct database *db;
    struct map ids;
    struct byte_list text;
};

static void write_calls(const struct capture *capture, struct database *db)
{
    struct db_table *table =
        db_table_open(db, "CANN_API",
                      "startNs INTEGER, endNs INTEGER, type INTEGER, globalTid INTEGER, "
                      "connectionId INTEGER PRIMARY KEY, name INTEGER");

    array_each (api, &capture->apis) {
        db_ints(table, api->start, api->end, api_kind(capture, api)->level,
                global_tid(capture, api->thread), api->connection, api_name(capture, api));
    }
    db_table_close(table);
}

static void write_tasks(const struct export *export, struct database *db)
{
    const struct capture *capture = export->capture;
    struct db_table *table = db_table_open(
        db, "TASK",
        "startNs INTEGER, endNs INTEGER, deviceId INTEGER, connectionId INTEGER, "
        "globalTaskId INTEGER, globalPid INTEGER, taskType INTEGER, contextId INTEGER, "
        "streamId INTEGER, taskId INTEGER, modelId INTEGER");
    int64_t unlaunched = (int64_t)capture->launches.count;

    db_index_ints(table, "TaskIndex", "startNs, globalTaskId");
    array_each (device, &capture->devices) {
        array_each (task, &device->tasks) {
            const struct launch *launch = task_launch_or_none(capture, task);

            db_ints(table, task->start, task->end, device->id, launch_connection_id(launch),
                    global_task_id(task, &unlaunched), capture->pid,
                    task_runtime_type(capture, task), task->key.context, task->key.stream,
                    task->key.id, launch->model);
        }
    }
    store_mark_tasks(export, db, table, unlaunched);
    db_table_close(table);
}

static uint32_t quote_shapes(struct quoted_shapes *quoted, string_id shapes)
{
    uint32_t id = shapes == STRING_NA ? STRING_NA : map_get(&quoted->ids, shapes);

    if (id == NO_ROW) {
        quoted->text.count = 0;
        bytes_append(&quoted->text, "\"");
        bytes_append(&quoted->text, capture_cstr(quoted->capture, shapes));
        bytes_append(&quoted->text, "\"");
        id = (uint32_t)db_string(quoted->db, quoted->text.items, quoted->text.count);
        map_put(&quoted->ids, shapes, id);
    }
    return id;
}

static void add_operator(struct db_table *table, struct quoted_shapes *quoted, int64_t id,
                         const struct operator_info *op)
{
    db_ints(table, op->name, id, op->blocks, op->mix_blocks, op->task_type, op->type,
            op->inputs.formats, op->inputs.types, quote_shapes(quoted, op->inputs.shapes),
            op->outputs.formats, op->outputs.types, quote_shapes(quoted, op->outputs.shapes),
            op->attributes, op->state, op->hf32, op->grid, op->block);
}

static void add_scheduler(struct db_table *table, int64_t id, const struct operator_info *op)
{
    db_ints(table, op->name, id, op->task_type, op->type);
}

static void write_operators(const struct capture *capture, struct database *db)
{
    struct quoted_shapes quoted = {.capture = capture, .db = db};
    struct db_table *operators = db_table_open(
        db, "COMPUTE_TASK_INFO",
        "name INTEGER, globalTaskId INTEGER PRIMARY KEY, blockNum INTEGER, mixBlockNum INTEGER, "
        "taskType INTEGER, opType INTEGER, inputFormats INTEGER, inputDataTypes INTEGER, "
        "inputShapes INTEGER, outputFormats INTEGER, outputDataTypes INTEGER, "
        "outputShapes INTEGER, attrInfo INTEGER, opState INTEGER, hf32Eligible INTEGER, "
        "gridDim INTEGER, blockDim INTEGER");
    struct db_table *schedulers = db_table_open(
        db, "COMMUNICATION_SCHEDULE_TASK_INFO",
        "name INTEGER, globalTaskId INTEGER PRIMARY KEY, taskType INTEGER, opType INTEGER");

    array_each (launch, &capture->launches) {
        if (launch->op == NO_ROW || launch->flags & LAUNCH_LEFT_OUT)
            continue;
        const struct operator_info *op = &capture->operators.items[launch->op];

        if (op->schedules)
            add_scheduler(schedulers, launch - capture->launches.items, op);
        else
            add_operator(operators, &quoted, launch - capture->launches.items, op);
    }
    db_table_close(operators);
    db_table_close(schedulers);
    map_free(&quoted.ids);
    array_free(&quoted.text);
}

static void write_copies(const struct capture *capture, struct database *db)
{
    if (!capture->copies.count)
        return;
    struct db_table *table = db_table_open(
        db, "MEMCPY_INFO", "globalTaskId NUMERIC, size NUMERIC, memcpyOperation NUMERIC");

    array_each (launch, &capture->launches) {
        if (launch->copy == NO_ROW || launch->flags & LAUNCH_LEFT_OUT)
            continue;
        const struct copy *copy = &capture->copies.items[launch->copy];

        if (copy->bytes) {
            db_ints(table, launch - capture->launches.items, (int64_t)copy->bytes, copy->direction);
        }
    }
    db_table_close(table);
}

static void write_overlap(const struct capture *capture, struct database *db)
{
    struct db_table *table = db_table_open(
        db, "OVERLAP_ANALYSIS",
        "id INTEGER PRIMARY KEY, deviceId INTEGER, startNs NUMERIC, endNs NUMERIC, type INTEGER");
    int64_t id = 0;

    array_each (device, &capture->devices) {
        for (int kind = 0; kind < OVERLAP_KIND_COUNT; kind++) {
            array_each (interval, &device->overlap[kind]) {
                db_ints(table, id++, device->id, interval->start, interval->end, kind);
            }
        }
    }
    db_table_close(table);
}

void store_tasks(const struct export *export, struct database *db)
{
    const struct capture *capture = export->capture;

    write_calls(capture, db);
    write_tasks(export, db);
    write_operators(capture, db);
    write_copies(capture, db);
    write_overlap(capture, db);
}
