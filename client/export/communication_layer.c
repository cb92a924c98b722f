/* Collectives on a row for each group, and below it their tasks on a row for each plane. */
#include "client/export/tasks.h"

#include "common/ascend/enums.h"
#include "common/xalloc.h"

#include <stdlib.h>

/* A larger plane number is none: collectives that the cores run themselves give all ones. */
#define LAST_PLANE UINT16_MAX

struct group_rows {
    uint32_t planes;
    uint32_t tid;
};

struct communication_painter {
    const struct capture *capture;
    const struct device *device;
    struct timeline *timeline;
    uint32_t pid;
    struct map places;
    struct ARRAY_OF(struct group_rows) groups;
};

static struct group_rows *rows_of(struct communication_painter *painter, string_id group)
{
    return map_item(&painter->places, group, &painter->groups, 0);
}

static bool is_drawn(const struct transfer_info *info)
{
    return info->described && info->plane <= LAST_PLANE;
}

static void share_out_rows(struct communication_painter *painter)
{
    uint32_t tid = 0;

    array_each (collective, &painter->device->collectives)
        rows_of(painter, collective->group);
    array_each (transfer, &painter->device->transfers) {
        const struct transfer_info *info = &painter->capture->transfer_infos.items[transfer->info];
        struct group_rows *rows = rows_of(painter, info->group);

        if (is_drawn(info))
            rows->planes = MAX_OF(rows->planes, info->plane + 1);
    }
    array_each (rows, &painter->groups) {
        rows->tid = tid;
        tid += 1 + rows->planes;
    }
}

static struct timeline_track group_track(struct communication_painter *painter, string_id group)
{
    struct timeline_track track = {painter->pid, rows_of(painter, group)->tid};
    char *name = group == STRING_NA
                     ? xstrdup("Communication")
                     : xasprintf("Group %s Communication", capture_cstr(painter->capture, group));

    timeline_thread(painter->timeline, track.pid, track.tid, name);
    free(name);
    return track;
}

static struct timeline_track plane_track(struct communication_painter *painter,
                                         const struct transfer_info *info)
{
    struct timeline_track track = {painter->pid,
                                   rows_of(painter, info->group)->tid + 1 + info->plane};
    char name[sizeof "Plane " + NUMBER_TEXT_MAX];

    *put_uint(put_literal(name, "Plane "), info->plane) = '\0';
    timeline_thread(painter->timeline, track.pid, track.tid, name);
    return track;
}

static void add_enum(struct timeline *timeline, const char *key, enum ascend_enum which,
                     uint32_t value)
{
    const char *name = ascend_enum_name(which, value);

    if (name)
        timeline_arg_cstr(timeline, key, name);
    else
        timeline_arg_uint(timeline, key, value);
}

static void draw_collective(struct communication_painter *painter,
                            const struct collective *collective)
{
    const struct capture *capture = painter->capture;
    const struct collective_info *info = &capture->collective_infos.items[collective->info];
    struct timeline *timeline = painter->timeline;
    struct timeline_track track = group_track(painter, collective->group);

    timeline_string_span(timeline, track, collective->start, collective->end, "", capture,
                         collective->name);
    timeline_arg_uint(timeline, "rank_size", info->rank_size);
    timeline_arg_uint(timeline, "connection_id", info->connection);
    timeline_arg_uint(timeline, "model id", info->model);
    add_enum(timeline, "data_type", ASCEND_HCCL_DATA_TYPE, info->data_type);
    timeline_arg_string(timeline, "alg_type", capture, info->algorithm);
    timeline_arg_uint(timeline, "count", info->count);
    timeline_arg_cstr(timeline, "relay", info->relay ? "yes" : "no");
    timeline_arg_cstr(timeline, "retry", info->retry ? "yes" : "no");
    timeline_end(timeline);
    draw_launch(timeline, track, FLOW_FINISH, collective->start, info->connection);
}

static void draw_transfer(struct communication_painter *painter, const struct transfer *transfer,
                          const struct transfer_info *info)
{
    const struct capture *capture = painter->capture;
    const struct launch *launch = &capture->launches.items[transfer->launch];
    struct timeline *timeline = painter->timeline;
    char notify[NUMBER_TEXT_MAX];

    timeline_string_span(timeline, plane_track(painter, info), transfer->start, transfer->end, "",
                         capture, info->name);
    timeline_arg_text(timeline, "notify_id", notify,
                      (size_t)(put_uint(notify, info->notify) - notify));
    timeline_arg_real(timeline, "duration estimated(us)", info->estimated_us);
    timeline_arg_uint(timeline, "stream id", launch->key.stream);
    timeline_arg_uint(timeline, "task id", launch->key.id);
    timeline_arg_uint(timeline, "context id", launch->key.context);
    timeline_arg_string(timeline, "task type", capture, info->name);
    timeline_arg_uint(timeline, "src rank", info->local_rank);
    timeline_arg_uint(timeline, "dst rank", info->remote_rank);
    add_enum(timeline, "transport type", ASCEND_HCCL_TRANSPORT, info->transport);
    timeline_arg_uint(timeline, "size(Byte)", info->bytes);
    add_enum(timeline, "data type", ASCEND_HCCL_DATA_TYPE, info->data_type);
    add_enum(timeline, "link type", ASCEND_HCCL_LINK, info->link);
    timeline_arg_real(timeline, "bandwidth(GB/s)", transfer->bytes_per_ns);
    timeline_arg_uint(timeline, "model id", launch->model);
    timeline_end(timeline);
}

void draw_communication(const struct export *export, struct timeline *timeline)
{
    const struct capture *capture = export->capture;

    array_each (device, &capture->devices) {
        struct communication_painter painter = {
            .capture = capture, .device = device, .timeline = timeline};

        if (!device->collectives.count)
            continue;
        painter.pid = timeline_process(timeline, LAYER_COMMUNICATION, device->id, "Communication");
        share_out_rows(&painter);
        array_each (collective, &device->collectives)
            draw_collective(&painter, collective);
        array_each (transfer, &device->transfers) {
            const struct transfer_info *info = &capture->transfer_infos.items[transfer->info];

            if (is_drawn(info))
                draw_transfer(&painter, transfer, info);
        }
        map_free(&painter.places);
        array_free(&painter.groups);
    }
}
