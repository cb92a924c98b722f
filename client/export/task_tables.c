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
        db_int(table, api->start);
        db_int(table, api->end);
        db_int(table, api_kind(capture, api)->level);
        db_int(table, (int64_t)map_key(capture->pid, api->thread));
        db_key(table, api->connection);
        db_int(table, api_name(capture, api));
        db_end_row(table);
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

    array_each (device, &capture->devices) {
        array_each (task, &device->tasks) {
            const struct launch *launch = task_launch_or_none(capture, task);

            db_int(table, task->start);
            db_int(table, task->end);
            db_int(table, device->id);
            db_int(table, launch_connection_id(launch));
            db_int(table, global_task_id(task, &unlaunched));
            db_int(table, capture->pid);
            db_int(table, task_runtime_type(capture, task));
            db_int(table, task->key.context);
            db_int(table, task->key.stream);
            db_int(table, task->key.id);
            db_int(table, launch->model);
            db_end_row(table);
        }
    }
    store_mark_tasks(export, db, table, unlaunched);
    db_table_close(table);
    db_index(db, "TaskIndex", "TASK", "startNs, globalTaskId");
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

static void add_tensors(struct db_table *table, struct quoted_shapes *quoted,
                        const struct tensor_list *tensors)
{
    db_int(table, tensors->formats);
    db_int(table, tensors->types);
    db_int(table, quote_shapes(quoted, tensors->shapes));
}

static void add_operator(struct db_table *table, struct quoted_shapes *quoted, int64_t id,
                         const struct operator_info *op)
{
    db_int(table, op->name);
    db_key(table, id);
    db_int(table, op->blocks);
    db_int(table, op->mix_blocks);
    db_int(table, op->task_type);
    db_int(table, op->type);
    add_tensors(table, quoted, &op->inputs);
    add_tensors(table, quoted, &op->outputs);
    db_int(table, op->attributes);
    db_int(table, op->state);
    db_int(table, op->hf32);
    db_int(table, op->grid);
    db_int(table, op->block);
    db_end_row(table);
}

static void add_scheduler(struct db_table *table, int64_t id, const struct operator_info *op)
{
    db_int(table, op->name);
    db_key(table, id);
    db_int(table, op->task_type);
    db_int(table, op->type);
    db_end_row(table);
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
            db_int(table, launch - capture->launches.items);
            db_int(table, (int64_t)copy->bytes);
            db_int(table, copy->direction);
            db_end_row(table);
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
                db_key(table, id++);
                db_int(table, device->id);
                db_int(table, interval->start);
                db_int(table, interval->end);
                db_int(table, kind);
                db_end_row(table);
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
