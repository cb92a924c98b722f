/* The timeline's layers of calls, tasks and overlap. */
#include "client/export/tasks.h"

#include "common/ascend/enums.h"
#include "common/ascend/host_records.h"

static const char *call_prefix(uint32_t level)
{
    switch (level) {
    case HOST_LEVEL_ACL:
        return "AscendCL@";
    case HOST_LEVEL_RUNTIME:
        return "Runtime@";
    case HOST_LEVEL_MODEL:
        return "Model@";
    case HOST_LEVEL_NODE:
        return "Node@";
    case HOST_LEVEL_HCCL:
        return "Communication@";
    default:
        return "Api@";
    }
}

static void describe_call(const struct capture *capture, struct timeline *timeline,
                          struct memo *kinds, const struct api *api)
{
    const struct api_kind *kind = api_kind(capture, api);

    if (!timeline_recall_args(timeline, kinds, map_key(api->kind, api->thread))) {
        timeline_arg_uint(timeline, "Thread Id", api->thread);
        timeline_arg_string(timeline, "Mode", capture, kind->mode);
        timeline_arg_string(timeline, "level", capture, kind->level_name);
        timeline_arg_string(timeline, "id", capture, kind->function);
        timeline_keep_args(timeline, kinds);
    }
    timeline_arg_string(timeline, "item_id", capture, api->item);
    timeline_arg_uint(timeline, "connection_id", api->connection);
    timeline_end(timeline);
}

void draw_calls(const struct export *export, struct timeline *timeline)
{
    const struct capture *capture = export->capture;
    struct memo kinds = {0};

    if (!capture->apis.count)
        return;
    uint32_t pid = timeline_process(timeline, LAYER_CANN, HOST_DEVICE, "CANN");

    array_each (api, &capture->apis) {
        struct timeline_track track = {pid, api->thread};

        timeline_numbered_thread(timeline, pid, api->thread, "Thread");
        timeline_string_span(timeline, track, api->start, api->end,
                             call_prefix(api_kind(capture, api)->level), capture,
                             api_name(capture, api));
        describe_call(capture, timeline, &kinds, api);
        if (api->starts_flow)
            draw_launch(timeline, track, FLOW_START, api->start, api->connection);
    }
    memo_free(&kinds);
}

/* Physical streams that make up one logical stream share its row. */
static struct timeline_track stream_track(const struct capture *capture, struct timeline *timeline,
                                          uint32_t pid, uint32_t stream)
{
    uint32_t logical = map_get(&capture->logical_streams, stream);
    struct timeline_track track = {pid, logical == NO_ROW ? stream : logical};

    timeline_numbered_thread(timeline, pid, track.tid, "Stream");
    return track;
}

static void describe_copy(struct timeline *timeline, const struct copy *copy, int64_t duration)
{
    timeline_arg_uint(timeline, "size(B)", copy->bytes);
    timeline_arg_real(timeline, "bandwidth(GB/s)",
                      duration ? (double)copy->bytes / (double)duration : 0);
    timeline_arg_cstr(timeline, "operation",
                      ascend_enum_name(ASCEND_COPY_DIRECTION, copy->direction));
}

static void draw_task(const struct capture *capture, struct timeline *timeline,
                      struct timeline_track track, const struct task *task)
{
    const struct launch *launch = task_launch_or_none(capture, task);
    const struct operator_info *op = task_operator(capture, task);

    timeline_string_span(timeline, track, task->start, task->end, "", capture,
                         op ? op->name : task_runtime_type(capture, task));
    timeline_arg_uint(timeline, "Model Id", launch->model);
    timeline_arg_string(timeline, "Task Type", capture,
                        launch->flags & LAUNCH_COPY ? task->device_type : task_type(capture, task));
    timeline_arg_uint(timeline, "Physic Stream Id", task->key.stream);
    timeline_arg_uint(timeline, "Task Id", task->key.id);
    timeline_arg_uint(timeline, "Batch Id", task->key.batch);
    timeline_arg_uint(timeline, "Subtask Id", task->key.context);
    timeline_arg_int(timeline, "connection_id", launch_connection_id(launch));
    if (launch->copy != NO_ROW)
        describe_copy(timeline, &capture->copies.items[launch->copy], task->end - task->start);
    if (launch->flags & LAUNCH_SIMT) {
        timeline_arg_string(timeline, "Grid Dim", capture, op ? op->grid : STRING_NA);
        timeline_arg_string(timeline, "Block Dim", capture, op ? op->block : STRING_NA);
    }
    timeline_end(timeline);
    if (launch->flags & LAUNCH_ENDS_FLOW)
        draw_launch(timeline, track, FLOW_FINISH, task->start, launch->connection);
}

void draw_hardware(const struct export *export, struct timeline *timeline)
{
    const struct capture *capture = export->capture;

    array_each (device, &capture->devices) {
        if (!device->tasks.count)
            continue;
        uint32_t pid = timeline_process(timeline, LAYER_HARDWARE, device->id, HARDWARE_LAYER_NAME);

        array_each (task, &device->tasks)
            if (!task->encloses)
                draw_task(capture, timeline, stream_track(capture, timeline, pid, task->key.stream),
                          task);
    }
}

void draw_overlap(const struct export *export, struct timeline *timeline)
{
    const struct capture *capture = export->capture;

    static const char *const names[OVERLAP_KIND_COUNT] = {"Computing", "Communication",
                                                          "Communication(Not Overlapped)", "Free"};

    array_each (device, &capture->devices) {
        if (!device->tasks.count)
            continue;
        uint32_t pid = timeline_process(timeline, LAYER_OVERLAP, device->id, "Overlap Analysis");

        for (uint32_t kind = 0; kind < OVERLAP_KIND_COUNT; kind++) {
            size_t length = strlen(names[kind]);

            timeline_thread(timeline, pid, kind, names[kind]);
            array_each (interval, &device->overlap[kind]) {
                timeline_span(timeline, (struct timeline_track){pid, kind}, interval->start,
                              interval->end, "", names[kind], length, NULL);
                timeline_end(timeline);
            }
        }
    }
}
