#include "client/parse/operator_rows.h"

static bool next_on_host(struct operator_rows *rows, struct operator_row *row)
{
    const struct capture *capture = rows->capture;

    if (rows->next == capture->host_operators.count)
        return false;
    const struct host_operator *op = &capture->host_operators.items[rows->next++];
    *row = (struct operator_row){
        op->start, op->end, 0, NO_MODEL, &capture->operators.items[op->info], NULL, op};
    return true;
}

static const struct task *peek_task(struct operator_rows *rows)
{
    for (; rows->next < rows->device->tasks.count; rows->next++) {
        const struct task *task = &rows->device->tasks.items[rows->next];
        const struct operator_info *op = task_operator(rows->capture, task);

        if (op && op->listed)
            return task;
    }
    return NULL;
}

static bool next_on_device(struct operator_rows *rows, struct operator_row *row)
{
    const struct capture *capture = rows->capture;
    const struct task *task = peek_task(rows);
    const struct collective *collective =
        rows->next_collective < rows->device->collectives.count
            ? &rows->device->collectives.items[rows->next_collective]
            : NULL;

    if (collective && (!task || collective->start < task->start)) {
        const struct collective_info *info = &capture->collective_infos.items[collective->info];

        rows->next_collective++;
        rows->collective = operator_unknown;
        rows->collective.name = collective->name;
        rows->collective.type = info->type;
        rows->collective.task_type = STRING_COMMUNICATION;
        *row = (struct operator_row){
            collective->start, collective->end, 0, info->model, &rows->collective, NULL, NULL};
    } else if (task) {
        rows->next++;
        *row = (struct operator_row){task->start,
                                     task->end,
                                     0,
                                     task_launch(capture, task)->model,
                                     task_operator(capture, task),
                                     task,
                                     NULL};
    }
    return task || collective;
}

const struct operator_row *operator_rows_next(struct operator_rows *rows)
{
    struct operator_row *row = &rows->row;
    int64_t idle_since = row->op ? row->end : INT64_MAX;

    if (!(rows->device ? next_on_device(rows, row) : next_on_host(rows, row)))
        return NULL;
    row->wait = MAX_OF(0, row->start - idle_since);
    return row;
}
