/* The device's task log and ts_track: when each task ran, and in which batch. */
#include "client/parse/stages.h"

#include "client/base/sort.h"
#include "client/parse/stream.h"

#define UNFINISHED (-1)

static const struct finding_kind lone_start = {"start_without_end", "tasks",
                                               "skipped for a start with no end", true};
static const struct finding_kind lone_end = {"end_without_start", "tasks",
                                             "skipped for an end with no start", true};
static const struct finding_kind undecoded_log = {
    "undecoded_log_record", "records", "left out that time no task, such as block and fusion logs",
    false};

DEFINE_SORT(sort_edges, struct task_edge,
            a->time < b->time || (a->time == b->time && a->kind < b->kind))
DEFINE_SORT(sort_points, struct trace_point, a->time < b->time)
DEFINE_SORT(sort_block_counts, struct block_count, a->time < b->time)

static void add_edge(struct device_parser *parser, const struct device_edge *edge)
{
    bool sub_task = edge->context != DEVICE_NO_CONTEXT;

    *array_push(&parser->edges) = (struct task_edge){
        .time = timebase_from_ticks(&parser->device->directory.clock, edge->ticks),
        .task = edge->ids.task,
        .stream = (uint16_t)edge->ids.stream,
        .context = (uint16_t)edge->context,
        .thread = edge->thread,
        .device_type = (sub_task ? parser->names->sub_tasks : parser->names->tasks)[edge->type],
        .kind = sub_task ? (edge->is_end ? EDGE_SUB_TASK_END : EDGE_SUB_TASK_START)
                         : (edge->is_end ? EDGE_TASK_END : EDGE_TASK_START),
        .on_cores = device_type_is_kernel(parser->dialect.chip, edge),
    };
}

static void add_task_state(struct device_parser *parser, const struct device_track *track)
{
    struct device_edge edge;

    if (parser->names && device_track_edge(parser->dialect.chip, track, &edge))
        add_edge(parser, &edge);
}

static void add_track(struct device_parser *parser, const struct device_track *track)
{
    struct device *device = parser->device;
    int64_t time = timebase_from_ticks(&device->directory.clock, track->ticks);
    struct device_ids ids = track->ids;

    if (track->tag == DEVICE_TRACK_STEP)
        *array_push(&device->trace_points) = (struct trace_point){
            time, track->index, track->model, ids.stream, ids.task, track->value};
    else if (track->tag == DEVICE_TRACK_FLIP)
        *array_push(&parser->flips) =
            (struct flip){time, ids.stream, track->value == DEVICE_STREAM_DESTROYED ? 0 : ids.task};
    else if (track->tag == DEVICE_TRACK_BLOCK_DIM)
        *array_push(&parser->block_counts) =
            (struct block_count){time, {ids.stream, ids.task, NO_CONTEXT, 0}, track->value};
    else
        add_task_state(parser, track);
}

void device_read_track(struct device_parser *parser)
{
    struct device *device = parser->device;
    /* Every record states its own size, which serves as a magic number. */
    struct record_format format = {channel_stream(CHANNEL_TS_TRACK), DEVICE_TRACK_SIZE,
                                   DEVICE_TRACK_SIZE, DEVICE_MAGIC_OFFSET};
    struct record_reader reader = reader_open(&device->directory, &format);
    uint64_t unknown = 0;

    for (const void *record; (record = reader_next(&reader));) {
        struct device_track track;
        enum device_decoded decoded = device_decode_track(parser->dialect, record, &track);

        if (decoded == DEVICE_DECODED)
            add_track(parser, &track);
        unknown += decoded == DEVICE_UNKNOWN;
    }
    reader_report(&reader, &finding_unknown_record, unknown);
    sort_points(device->trace_points.items, device->trace_points.count);
    sort_block_counts(parser->block_counts.items, parser->block_counts.count);
}

static void read_log(struct device_parser *parser, const struct record_format *format)
{
    struct device *device = parser->device;
    struct record_reader reader = reader_open(&device->directory, format);
    uint64_t unknown = 0;
    uint64_t others = 0;
    int expected = -1;

    array_reserve(&parser->edges,
                  parser->edges.count +
                      stream_size(&device->directory, format->stream) / format->size);
    for (const void *record; (record = reader_next(&reader));) {
        struct device_edge edge;
        enum device_decoded decoded = device_decode_edge(parser->dialect, record, &edge);

        if (decoded == DEVICE_DECODED)
            add_edge(parser, &edge);
        unknown += decoded == DEVICE_UNKNOWN;
        others += decoded == DEVICE_OTHER;
        device->counter_gaps += expected >= 0 && edge.counter != expected;
        expected = (edge.counter + 1) % DEVICE_COUNTER_MODULUS;
    }
    reader_report(&reader, &finding_unknown_record, unknown);
    reader_report(&reader, &undecoded_log, others);
}

static uint64_t enclosing_key(const struct task_edge *edge)
{
    return map_key((uint32_t)edge->stream << 16 | UINT16_MAX, edge->task);
}

/* Only chips with 16-bit task ids have sub-tasks, which leaves room for the thread. */
static uint64_t edge_key(const struct task_edge *edge)
{
    return map_key((uint32_t)edge->stream << 16 | edge->context,
                   (uint32_t)edge->thread << 16 ^ edge->task);
}

static void begin_task(struct device *device, struct map *open, const struct task_edge *edge)
{
    bool sub_task = edge->kind == EDGE_SUB_TASK_START;
    uint32_t enclosing = sub_task ? map_get(open, enclosing_key(edge)) : NO_ROW;

    if (enclosing != NO_ROW)
        device->tasks.items[enclosing].encloses = true;
    map_put(open, edge_key(edge), (uint32_t)device->tasks.count);
    *array_push(&device->tasks) = (struct task){
        .start = edge->time,
        .end = UNFINISHED,
        .key = {edge->stream, edge->task, sub_task ? edge->context : NO_CONTEXT, 0},
        .launch = NO_ROW,
        .pmu = {NO_ROW, NO_ROW},
        .device_type = edge->device_type,
        .on_cores = edge->on_cores,
    };
}

static void find_stream_spans(struct device_parser *parser)
{
    array_each (task, &parser->device->tasks) {
        if (task->end == UNFINISHED || task->key.context != NO_CONTEXT)
            continue;
        struct interval *span = map_item(&parser->stream_rows, task->key.stream,
                                         &parser->stream_spans, task->start, task->end);
        span->end = MAX_OF(span->end, task->end);
    }
}

bool device_at_window_edge(const struct device_parser *parser, uint32_t stream, int64_t time)
{
    uint32_t row = map_get(&parser->stream_rows, stream);

    return parser->windowed && (row == NO_ROW || time <= parser->stream_spans.items[row].start ||
                                time >= parser->stream_spans.items[row].end);
}

/* By now only the ends that found no start are left among the edges. */
static void drop_lone_edges(struct device_parser *parser, const char *stream)
{
    struct device *device = parser->device;
    uint64_t starts = 0, ends = 0, lone = parser->edges.count + device->tasks.count;

    array_each (edge, &parser->edges)
        ends += !device_at_window_edge(parser, edge->stream, edge->time);
    array_each (task, &device->tasks)
        starts += task->end == UNFINISHED &&
                  !device_at_window_edge(parser, task->key.stream, task->start);
    array_keep(task, &device->tasks, task->end != UNFINISHED);
    lone -= device->tasks.count;
    stream_report(&device->directory, stream, &lone_end, ends);
    stream_report(&device->directory, stream, &lone_start, starts);
    stream_report(&device->directory, stream, &finding_cut_by_window, lone - starts - ends);
}

/* An end belongs to the latest start with its key. */
static void pair_edges(struct device_parser *parser, const char *stream)
{
    struct device *device = parser->device;
    struct map open = {0};
    size_t edges = parser->edges.count, lone_ends = 0;

    array_reserve(&device->tasks, edges / 2);
    array_each (edge, &parser->edges) {
        if (edge->kind <= EDGE_SUB_TASK_START) {
            begin_task(device, &open, edge);
            continue;
        }
        uint32_t row = map_take(&open, edge_key(edge));
        if (row != NO_ROW)
            device->tasks.items[row].end = edge->time;
        else
            parser->edges.items[lone_ends++] = *edge;
    }
    map_free(&open);
    parser->edges.count = lone_ends;
    if (parser->windowed)
        find_stream_spans(parser);
    if (lone_ends || edges != 2 * device->tasks.count)
        drop_lone_edges(parser, stream);
}

void device_read_tasks(struct device_parser *parser)
{
    const struct chip *chip = parser->dialect.chip;
    /* The vendor does not check the magic number of HWTS records, so it may not always be there. */
    struct record_format format = {channel_stream(CHANNEL_HWTS_LOG), chip->task_log_size, 0, 0};

    if (chip->family != CHIP_FAMILY_HWTS)
        format = (struct record_format){channel_stream(CHANNEL_STARS_LOG), chip->task_log_size,
                                        DEVICE_MAGIC, DEVICE_MAGIC_OFFSET};
    read_log(parser, &format);
    sort_edges(parser->edges.items, parser->edges.count);
    pair_edges(parser, format.stream);
    array_free(&parser->edges);
}

void device_assign_batches(struct device_parser *parser)
{
    struct device *device = parser->device;

    if (!parser->has_batches || parser->flips.count == 0)
        return;
    struct batches batches = batches_begin(&parser->flips);
    for (size_t i = device->tasks.count; i-- > 0;) {
        struct task *task = &device->tasks.items[i];

        task->key.batch = batches_of(&batches, task->key.stream, task->key.id, task->start);
    }
    batches_end(&batches);

    batches = batches_begin(&parser->flips);
    for (size_t i = parser->block_counts.count; i-- > 0;) {
        struct block_count *count = &parser->block_counts.items[i];

        count->key.batch = batches_of(&batches, count->key.stream, count->key.id, count->time);
    }
    batches_end(&batches);
}
