#include "client/export/marks.h"

#include "client/export/tasks.h"
#include "common/ascend/enums.h"
#include "common/json_read.h"

#define MARK_FLOW "MsTx"
/* Stands for none. The connection ids of marks follow it, and so lie above those of calls. */
#define NO_MARK_CONNECTION UINT64_C(4000000000)
#define NO_NUMBER UINT32_MAX

static uint64_t connection_of(uint64_t mark_id)
{
    return NO_MARK_CONNECTION + 1 + mark_id;
}

/* From a mark's id to its first row among the device marks. The caller frees it. */
static struct map index_device_marks(const struct system_data *system)
{
    struct map rows = {0};

    for (uint32_t row = (uint32_t)system->device_marks.count; row--;)
        map_put(&rows, system->device_marks.items[row].id, row);
    return rows;
}

static void write_mark(struct summary *summary, const struct capture *capture,
                       const struct mark *mark, const struct device_mark *on_device)
{
    summary_device(summary, on_device ? on_device->device : HOST_DEVICE);
    summary_uint(summary, mark->process);
    summary_uint(summary, mark->thread);
    summary_uint_if(summary, mark->is_stamp, mark->category);
    summary_cstr(summary, ascend_enum_name(ASCEND_MARK_EVENT, mark->event));
    summary_uint_if(summary, mark->is_stamp, mark->payload_type);
    summary_uint_if(summary, mark->is_stamp, mark->payload);
    summary_instant(summary, mark->start);
    summary_instant(summary, mark->end);
    summary_uint_if(summary, mark->is_stamp, (uint32_t)mark->message_type);
    summary_string(summary, capture, mark->message);
    summary_string(summary, capture, mark->is_stamp ? STRING_NA : mark->domain);
    if (on_device) {
        summary_instant(summary, on_device->start);
        summary_instant(summary, on_device->end);
    } else {
        summary_missing(summary);
        summary_missing(summary);
    }
    summary_end_row(summary);
}

void write_marks(const struct export *export, struct summaries *summaries)
{
    const struct system_data *system = export->system;
    const struct device_mark *on_devices = system->device_marks.items;
    struct map first_rows = index_device_marks(system);
    struct summary *summary = summary_open(
        summaries, "msprof_tx",
        "Device_id,pid,tid,category,event_type,payload_type,payload_value,Start_time(us),"
        "End_time(us),message_type,message,domain,Device Start_time(us),Device End_time(us)");

    array_each (mark, &system->marks) {
        uint32_t row = mark->is_stamp ? NO_ROW : map_get(&first_rows, mark->id);

        if (row == NO_ROW)
            write_mark(summary, export->capture, mark, NULL);
        for (; row < system->device_marks.count && on_devices[row].id == mark->id; row++)
            write_mark(summary, export->capture, mark, &on_devices[row]);
    }
    summary_close(summary);
    map_free(&first_rows);
}

static void draw_host_mark(struct timeline *timeline, struct timeline_track track,
                           const struct capture *capture, const struct mark *mark)
{
    char category[NUMBER_TEXT_MAX];

    timeline_numbered_thread(timeline, track.pid, track.tid, "Thread");
    timeline_string_span(timeline, track, mark->start, mark->end, "", capture, mark->message);
    if (mark->is_stamp) {
        timeline_arg_text(timeline, "Category", category,
                          (size_t)(put_uint(category, mark->category) - category));
        timeline_arg_uint(timeline, "Payload_type", mark->payload_type);
        timeline_arg_uint(timeline, "Payload_value", mark->payload);
        timeline_arg_int(timeline, "Message_type", mark->message_type);
    }
    timeline_arg_cstr(timeline, "event_type", ascend_enum_name(ASCEND_MARK_EVENT, mark->event));
    if (!mark->is_stamp)
        timeline_arg_string(timeline, "domain", capture, mark->domain);
    timeline_end(timeline);
}

void draw_host_marks(const struct export *export, struct timeline *timeline)
{
    if (!export->system->marks.count)
        return;

    const char *name = json_member_text(export->capture->host.info, "pid_name");
    uint32_t pid = timeline_process(timeline, LAYER_MARKERS, HOST_DEVICE, *name ? name : "N/A");
    struct map on_devices = index_device_marks(export->system);

    array_each (mark, &export->system->marks) {
        struct timeline_track track = {pid, mark->thread};

        draw_host_mark(timeline, track, export->capture, mark);
        if (!mark->is_stamp && map_get(&on_devices, mark->id) != NO_ROW)
            timeline_flow(timeline, track, FLOW_START, mark->start, MARK_FLOW, MARK_FLOW "_",
                          connection_of(mark->id));
    }
    map_free(&on_devices);
}

void draw_device_marks(const struct export *export, struct timeline *timeline)
{
    array_each (mark, &export->system->device_marks) {
        struct timeline_track track = {
            timeline_process(timeline, LAYER_HARDWARE, mark->device, HARDWARE_LAYER_NAME),
            mark->stream};

        timeline_numbered_thread(timeline, track.pid, track.tid, "Stream");
        timeline_string_span(timeline, track, mark->start, mark->end, "", export->capture,
                             mark->message);
        timeline_arg_uint(timeline, "Physic Stream Id", mark->stream);
        timeline_arg_uint(timeline, "Task Id", mark->task);
        timeline_end(timeline);
        timeline_flow(timeline, track, FLOW_FINISH, mark->start, MARK_FLOW, MARK_FLOW "_",
                      connection_of(mark->id));
    }
}

void store_marks(const struct export *export, struct database *db)
{
    struct db_table *table = db_table_open(
        db, "MSTX_EVENTS",
        "startNs INTEGER, endNs INTEGER, eventType INTEGER, rangeId INTEGER, category INTEGER, "
        "message INTEGER, globalTid INTEGER, endGlobalTid INTEGER, domainId INTEGER, "
        "connectionId INTEGER");

    array_each (mark, &export->system->marks) {
        int64_t thread = global_tid(export->capture, mark->thread);

        db_ints(table, mark->start, mark->end, mark->event, NO_NUMBER,
                mark->is_stamp ? mark->category : NO_NUMBER, mark->message, thread, thread,
                mark->domain,
                (int64_t)(mark->is_stamp ? NO_MARK_CONNECTION : connection_of(mark->id)));
    }
    db_table_close(table);
}

void store_mark_tasks(const struct export *export, struct database *db, struct db_table *tasks,
                      int64_t first_global_id)
{
    array_each (mark, &export->system->device_marks) {
        db_ints(tasks, mark->start, mark->end, mark->device, (int64_t)connection_of(mark->id),
                first_global_id++, export->capture->pid, db_cstring(db, MARK_FLOW), NO_CONTEXT,
                mark->stream, mark->task, mark->model);
    }
}
