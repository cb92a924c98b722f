#include "client/mspti/reports.h"

#include "client/mspti/backlog.h"
#include "client/mspti/buffers.h"
#include "client/mspti/correlation.h"
#include "client/mspti/epoch.h"
#include "client/mspti/host.h"
#include "client/mspti/points.h"
#include "client/mspti/tasks.h"
#include "common/ascend/channels.h"
#include "common/ascend/enums.h"
#include "common/ascend/graph_records.h"
#include "common/bytes.h"
#include "common/text.h"

#define TASK_KINDS (KIND_BIT(KERNEL) | KIND_BIT(COMMUNICATION))

enum {
    EDGES_AT_ONCE = 256
};

/*
 * A collective is reported from the inside out: each task, then HCCL's call around that task, and
 * at last the operator's launch around them all. Times here are the components' own.
 */
static PER_THREAD struct {
    uint32_t kernel_type; /* of the latest kernel, which saves looking its name up again */
    const char *kernel_type_name;
    struct task_name latest_task;
    uint64_t latest_time;
    struct task_name first_of_collective;
    struct task_name last_of_collective;
    uint64_t collective_time; /* of its last task; 0 while it has none */
    struct host_hccl_op_info facts;
} self;

PER_THREAD bool reports_calls_are_ignored;
static const struct chip *_Atomic armed_chips[HAL_MAX_DEVICES];
static atomic_bool expanded_ids;

static const char *text_of(uint64_t id)
{
    const char *text = host_get()->find_text(RECORD_STRING, id);

    return text ? text : "";
}

static const char *type_name(uint32_t level, uint32_t type)
{
    const char *name = host_get()->find_text(RECORD_TYPE_NAME, record_type_key(level, type));

    if (!name && level == HOST_LEVEL_RUNTIME)
        name = ascend_enum_name(ASCEND_RUNTIME_TASK_TYPE, type);
    return name ? name : "";
}

static bool encloses(const struct host_api *call, uint64_t time)
{
    return time != 0 && call->begin <= time && time <= call->end;
}

static void note_collective_task(const struct host_api *call)
{
    if (!encloses(call, self.latest_time))
        return;
    if (!self.collective_time)
        self.first_of_collective = self.latest_task;
    self.last_of_collective = self.latest_task;
    self.collective_time = self.latest_time;
}

static void end_collective(const struct host_api *launch)
{
    bool is_collective = encloses(launch, self.collective_time);
    bool is_described = encloses(launch, self.facts.info.time);

    self.collective_time = 0;
    if (!is_collective || !activity_wants(KIND_BIT(COMMUNICATION)))
        return;
    /* Taking an id may run the client's code, and so change `self`. */
    struct task_name first = self.first_of_collective;
    struct task_name last = self.last_of_collective;
    msptiActivityCommunication record = {
        .kind = MSPTI_ACTIVITY_KIND_COMMUNICATION,
        .dataType = is_described ? (msptiCommunicationDataType)self.facts.data_type
                                 : MSPTI_ACTIVITY_COMMUNICATION_INVALID_TYPE,
        .count = is_described ? self.facts.count : 0,
        .algType = is_described ? text_of(self.facts.algorithm) : "",
        .name = text_of(launch->item),
        .commName = is_described ? text_of(self.facts.group) : "",
    };

    record.correlationId = correlation_for_launch();
    tasks_add_collective(&record, first, last);
}

static void report_call(msptiActivityKind kind, const struct host_api *call)
{
    if (!activity_wants(1U << kind))
        return;
    int64_t start = epoch_raw_from_component(call->begin);
    int64_t end = epoch_raw_from_component(call->end);
    msptiActivityApi record = {
        .kind = kind,
        .start = epoch_from_raw(start),
        .pt = {host_process_id(), call->header.thread},
        .correlationId = correlation_current.latest,
        .name = call->header.level == HOST_LEVEL_NODE
                    ? text_of(call->item)
                    : type_name(call->header.level, call->header.type),
    };

    record.end = record.start + (uint64_t)MAX_OF(end - start, 0);
    if (!*record.name)
        record.name = type_name(call->header.level, call->header.type);
    buffers_put(&record, sizeof(record));
}

int32_t reports_take_call(uint32_t aging UNUSED, const void *record)
{
    const struct host_api *call = record;

    if (reports_calls_are_ignored)
        return 0;
    if (call->header.level == HOST_LEVEL_RUNTIME) {
        report_call(MSPTI_ACTIVITY_KIND_RUNTIME_API, call);
    } else if (call->header.level == HOST_LEVEL_ACL) {
        report_call(MSPTI_ACTIVITY_KIND_ACL_API, call);
    } else if (call->header.level == HOST_LEVEL_HCCL) {
        note_collective_task(call);
    } else if (call->header.level == HOST_LEVEL_NODE) {
        if (call->header.type == HOST_NODE_LAUNCH)
            end_collective(call);
        report_call(MSPTI_ACTIVITY_KIND_NODE_API, call);
        report_call(MSPTI_ACTIVITY_KIND_API, call);
    }
    return 0;
}

/* Tasks other than kernels are followed too, or their records would be taken for a kernel's. */
static void take_task(const struct host_task_track *track, struct device_ids ids, uint32_t type,
                      bool repeats)
{
    bool is_as_before = self.kernel_type_name && type == self.kernel_type;
    const char *name = is_as_before ? self.kernel_type_name : type_name(HOST_LEVEL_RUNTIME, type);
    bool is_kernel = is_as_before || text_starts_with(name, "KERNEL");

    if (is_kernel) {
        self.kernel_type = type;
        self.kernel_type_name = name;
    }
    if (track->device >= HAL_MAX_DEVICES ||
        (!is_kernel && (text_equal(name, "FLIP_TASK") || text_equal(name, "MAINTENANCE"))))
        return;
    uint64_t correlation = is_kernel ? correlation_for_launch() : MSPTI_INVALID_CORRELATION_ID;
    const struct chip *chip = armed_chips[track->device];
    bool is_wide = chip && chip->family == CHIP_FAMILY_V6;

    if (!activity_wants(TASK_KINDS))
        return;
    self.latest_time = track->info.time;
    self.latest_task =
        (struct task_name){is_wide ? launch_key(track->device, 0, ids.task)
                                   : launch_key(track->device, ids.stream, (uint16_t)ids.task),
                           epoch_raw_from_component(track->info.time)};
    if (chip && !repeats)
        backlog_note_launch(track->device);
    if (chip)
        tasks_add_launch(&(struct launch){self.latest_task, correlation, is_kernel ? name : NULL,
                                          is_kernel ? text_of(track->kernel_name) : NULL,
                                          ids.stream, repeats});
    else
        activity_drop(DROP_UNREPORTED, is_kernel && activity_wants(KIND_BIT(KERNEL)));
}

/* Both versions of a task's record have the header, device and kernel name in the same place. */
int32_t reports_take_compact(uint32_t aging, const void *record, uint32_t length)
{
    const struct host_task_track *track = record;
    const struct host_task_track_v2 *newer = record;

    if (length < HOST_COMPACT_SIZE)
        return 0;
    uint32_t level = track->info.header.level;
    uint32_t type = track->info.header.type;

    if (level == HOST_LEVEL_RUNTIME && type == HOST_RUNTIME_TASK_TRACK)
        take_task(track,
                  (struct device_ids){track->stream, (uint32_t)track->flips << 16 | track->task},
                  (uint32_t)track->task_type, !aging);
    else if (level == HOST_LEVEL_RUNTIME && type == HOST_RUNTIME_TASK_TRACK_V2)
        take_task(track, (struct device_ids){newer->stream, newer->task}, newer->task_type, !aging);
    else if (level == HOST_LEVEL_RUNTIME && type == HOST_RUNTIME_EXPAND_STREAM_SPEC)
        expanded_ids = load_u8(record, sizeof(struct host_info)) == 1;
    else if (level == HOST_LEVEL_NODE && type == HOST_NODE_HCCL_OP_INFO)
        self.facts = *(const struct host_hccl_op_info *)record;
    return 0;
}

void reports_device_armed(const struct hal_device *device)
{
    armed_chips[device->index] = chip_find(device->chip);
}

void reports_device_stopped(uint32_t index)
{
    armed_chips[index] = NULL;
    backlog_note_read(index, 0, false);
    tasks_end_device(index);
}

/* The scheduler's track has the marks on streams and, on one chip, the times of AI CPU tasks. */
static bool decode_track(const struct tap_device *device, struct device_dialect dialect,
                         const void *record, struct device_edge *edge)
{
    struct device_track track;

    if (device_decode_track(dialect, record, &track) != DEVICE_DECODED)
        return false;
    if (track.tag == DEVICE_TRACK_STEP)
        points_take(device, &track);
    return device_track_edge(dialect.chip, &track, edge);
}

void reports_take_channel(const struct tap_device *device, uint32_t channel, const void *data,
                          size_t size)
{
    struct device_dialect dialect = {chip_find(device->facts.chip), expanded_ids};
    bool is_track = channel == CHANNEL_TS_TRACK;
    size_t record_size = is_track ? DEVICE_TRACK_SIZE : dialect.chip->task_log_size;
    struct device_edge edges[EDGES_AT_ONCE];
    size_t count = 0;

    epoch_adjust();
    if (!is_track)
        backlog_note_read(device->facts.index, (int)(size / record_size / 2),
                          size == HAL_MAX_DELIVERY);
    if (!is_track && !activity_wants(TASK_KINDS))
        return;
    for (size_t at = 0; at + record_size <= size; at += record_size) {
        const char *record = (const char *)data + at;

        count += is_track ? decode_track(device, dialect, record, &edges[count])
                          : device_decode_edge(dialect, record, &edges[count]) == DEVICE_DECODED;
        if (count == EDGES_AT_ONCE) {
            tasks_add_edges(device, edges, count);
            count = 0;
        }
    }
    if (count > 0)
        tasks_add_edges(device, edges, count);
}

void reports_forget(void)
{
    for (size_t i = 0; i < COUNT_OF(armed_chips); i++)
        armed_chips[i] = NULL;
}
