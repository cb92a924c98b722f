/*
 * The pipeline of a fused kernel: its tasks, the AI CPU's turns, the communication library's
 * transfers, and the marks that its blocks stamp. Kernels with marks of the user's have one too.
 */
#include "client/op/board/trace.h"

#include "client/op/board/load.h"
#include "common/ascend/device_layouts.h"
#include "common/ascend/enums.h"
#include "common/ascend/host_records.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const colours[] = {
    "thread_state_runnable",
    "good",
    "thread_state_iowait",
    "thread_state_unknown",
    "heap_dump_child_node_arrow",
    "thread_state_running",
    "startup",
    "background_memory_dump",
    "rail_response",
};

static const struct trace_name transfer_kinds[] = {
    {0x0448d1a5ea052639, "hccl_info"},
    {0x9eb5886f0b5ef22f, "Notify_Record"},
    {0xab44b101f36f4b07, "Notify_Wait"},
    {0x628f0043a268d0cf, "Memcpy"},
    {0xfe1a130f3676775d, "Inter_Rank_Record"},
    {0x23f07c59d5c54aaf, "Inter_Processor_Sync"},
    {0x2c384f8e83425f7a, "Reduce_Inline"},
    {0x220e79fe6508b9ce, "RDMASend"},
    {0, NULL},
};

const struct trace_name *trace_find_name(const struct trace_name *table, uint64_t id)
{
    while (table->name && table->id != id)
        table++;
    return table;
}

static double microseconds(const struct trace *trace, uint64_t ticks)
{
    return (double)ticks * 1000 / trace->kernel->soc.tick_khz;
}

static void put_thread_order(struct trace *trace, const struct trace_span *span)
{
    uint32_t process = (uint32_t)span->process[0] << 16 | (uint32_t)strlen(span->process) << 8 |
                       (uint8_t)span->thread[0];

    if (map_put(&trace->threads, map_key(process, span->order), 0) != NO_ROW)
        return;
    json_open(trace->json, NULL, '{');
    json_open(trace->json, "args", '{');
    json_put_int(trace->json, "sort_index", span->order);
    json_close(trace->json, '}');
    json_put_string(trace->json, "name", "thread_sort_index");
    json_put_string(trace->json, "ph", "M");
    json_put_string(trace->json, "pid", span->process);
    json_put_string(trace->json, "tid", span->thread);
    json_close(trace->json, '}');
}

bool trace_begin_span(struct trace *trace, const struct trace_span *span)
{
    if (!span->start || span->start < trace->origin || span->end < span->start)
        return false;
    put_thread_order(trace, span);
    json_open(trace->json, NULL, '{');
    json_open(trace->json, "args", '{');
    return true;
}

void trace_end_span(struct trace *trace, const struct trace_span *span)
{
    struct json_writer *json = trace->json;

    json_close(json, '}');
    json_put_string(json, "cname", colours[span->colour % COUNT_OF(colours)]);
    json_put_real(json, "dur", microseconds(trace, span->end - span->start));
    json_put_string(json, "name", span->name);
    json_put_string(json, "ph", "X");
    json_put_string(json, "pid", span->process);
    json_put_string(json, "tid", span->thread);
    json_put_real(json, "ts", microseconds(trace, span->start - trace->origin));
    json_close(json, '}');
}

static void number_thread(struct trace_span *span, const char *prefix, unsigned number)
{
    span->order = number;
    snprintf(span->thread, sizeof(span->thread), "%s%u", prefix, number);
}

static void put_ids(struct trace *trace, uint32_t stream, uint32_t task)
{
    board_put_count(trace->json, "stream id", stream);
    board_put_count(trace->json, "task id", task);
}

/* Time starts with the last launch of the kernel, or of the AI CPU task that serves it. */
static void read_tasks(struct trace *trace)
{
    struct board_edges edges = {0};
    uint64_t starts[] = {[SQE_AI_CORE] = UINT64_MAX, [SQE_AI_CPU] = UINT64_MAX};

    board_read_edges(trace->kernel, &edges);
    array_each (edge, &edges) {
        struct trace_task *task =
            map_item(&trace->task_rows, map_key(edge->ids.stream, edge->ids.task), &trace->tasks,
                     .stream = edge->ids.stream, .id = edge->ids.task, .type = edge->type);

        *(edge->is_end ? &task->end : &task->start) = edge->ticks;
        if (!edge->is_end && edge->type <= (trace->kernel->is_mc2 ? SQE_AI_CPU : SQE_AI_CORE))
            starts[edge->type] = edge->ticks;
    }
    array_free(&edges);
    trace->origin = MIN_OF(starts[SQE_AI_CORE], starts[SQE_AI_CPU]);
    array_each (core, &trace->kernel->cores) {
        if (core->start_ticks)
            trace->origin = MIN_OF(trace->origin, core->start_ticks);
    }
}

static void put_tasks(struct trace *trace)
{
    array_each (task, &trace->tasks) {
        struct trace_span span = {"HCCL", ascend_enum_name(ASCEND_SQE_STARS, task->type),
                                  task->type, task->start, .end = task->end};

        if (task->type <= SQE_AI_CPU) {
            span.process = task->type == SQE_AI_CORE ? "AI CORE" : "AI CPU";
            snprintf(span.thread, sizeof(span.thread), "%s", span.name);
        } else {
            number_thread(&span, "STREAM", task->stream);
        }
        if (span.name && (trace->kernel->is_mc2 || task->type == SQE_AI_CORE) &&
            trace_begin_span(trace, &span)) {
            if (trace->kernel->collection.simulated)
                json_put_string(trace->json, BOARD_SOURCE_COLUMN, BOARD_SOURCE_SIMULATED);
            put_ids(trace, task->stream, task->id);
            trace_end_span(trace, &span);
        }
    }
}

static void put_turn(struct trace *trace, const struct op_turn_record *turn)
{
    static const char *const steps[OP_TURN_STEPS] = {"StartServer",       "TaskWaitRequest",
                                                     "TaskOrchestration", "TaskLaunch",
                                                     "TaskExecute",       "Finalize"};

    for (size_t step = 0; step < OP_TURN_STEPS; step++) {
        struct trace_span span = {"AI CPU", steps[step], step + 2, turn->ticks[step],
                                  .end = turn->ticks[step + 1]};

        number_thread(&span, "TURN", turn->turn);
        if (span.end > span.start && trace_begin_span(trace, &span)) {
            put_ids(trace, turn->stream, turn->task);
            trace_end_span(trace, &span);
        }
    }
}

static void put_enum(struct trace *trace, const char *key, enum ascend_enum which, uint32_t value)
{
    json_put_string(trace->json, key, ascend_enum_name(which, value) ?: "INVALID_TYPE");
}

static void put_transfer(struct trace *trace, const struct op_hccl_task_record *record)
{
    struct device_ids ids = device_ids_decode(record->stream, (uint16_t)record->task, false);
    uint32_t row = map_get(&trace->task_rows, map_key(ids.stream, ids.task));
    const struct trace_name *kind = trace_find_name(transfer_kinds, record->kind);
    struct json_writer *json = trace->json;

    if (!record->group || row == NO_ROW)
        return;

    struct trace_span span = {"HCCL TASK", kind->name ?: "INVALID_TYPE",
                              (size_t)(kind - transfer_kinds), trace->tasks.items[row].start,
                              .end = trace->tasks.items[row].end};
    double seconds = microseconds(trace, span.end - span.start) / 1e6;

    number_thread(&span, "PLANE", record->plane);
    if (!trace_begin_span(trace, &span))
        return;
    board_put_real(json, "bandwidth(GB/s)",
                   board_quotient((double)record->bytes / 0x1p30, seconds));
    put_enum(trace, "data type", ASCEND_HCCL_DATA_TYPE, record->data_type);
    board_put_count(json, "dst rank", record->remote_rank);
    board_put_real(json, "duration estimated(us)", (float)record->estimated_us);
    put_enum(trace, "link type", ASCEND_HCCL_LINK, record->link);

    char notify[BOARD_NUMBER_SIZE];

    snprintf(notify, sizeof(notify), "%" PRIu64, record->notify);
    json_put_string(json, "notify id", notify);
    board_put_count(json, "plane id", record->plane);
    board_put_count(json, "size(Byte)", (double)record->bytes);
    board_put_count(json, "src rank", record->local_rank);
    put_ids(trace, ids.stream, ids.task);
    json_put_string(json, "task type", span.name);
    put_enum(trace, "transport type", ASCEND_HCCL_TRANSPORT, record->transport);
    trace_end_span(trace, &span);
}

static void put_ai_cpu(struct trace *trace)
{
    struct error error;
    size_t size = 0;
    char *data = board_read_file(trace->kernel, OP_DUMP_AI_CPU, &size, &error);

    for (size_t at = 0; data && at + HOST_ADDITIONAL_SIZE <= size; at += HOST_ADDITIONAL_SIZE) {
        const struct host_info *info = (const void *)(data + at);
        const struct op_hccl_task_record *transfers = (const void *)(info + 1);

        if (info->header.level != HOST_LEVEL_AI_CPU)
            continue;
        if (info->header.type == OP_AI_CPU_TURN)
            put_turn(trace, (const void *)(info + 1));
        if (info->header.type == OP_AI_CPU_TASKS) {
            put_transfer(trace, &transfers[0]);
            put_transfer(trace, &transfers[1]);
        }
    }
    free(data);
}

bool board_has_trace(const struct board_kernel *kernel)
{
    return kernel->soc.family == OP_FAMILY_A2 && (kernel->is_mc2 || kernel->has_stamps);
}

static void put_simulated_notice(struct json_writer *json)
{
    json_open(json, "otherData", '{');
    json_put_string(json, BOARD_SOURCE_COLUMN, BOARD_SOURCE_SIMULATED);
    json_close(json, '}');
}

void board_view_trace(const struct board_kernel *kernel, struct json_writer *json)
{
    struct trace trace = {.kernel = kernel, .json = json};

    read_tasks(&trace);
    json_open(json, NULL, '{');
    json_put_string(json, "displayTimeUnit", "ns");
    if (kernel->collection.simulated)
        put_simulated_notice(json);
    json_put_string(json, "profilingType", "op");
    json_put_int(json, "schemaVersion", 1);
    json_open(json, "traceEvents", '[');
    put_tasks(&trace);
    if (kernel->is_mc2)
        put_ai_cpu(&trace);
    trace_put_blocks(&trace);
    json_close(json, ']');
    json_close(json, '}');
    array_free(&trace.tasks);
    map_free(&trace.task_rows);
    map_free(&trace.threads);
}
