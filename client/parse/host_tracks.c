#include "client/parse/host_tracks.h"

#include "client/base/sort.h"
#include "client/parse/batches.h"
#include "common/ascend/device_records.h"
#include "common/text.h"

#define TRACK_STREAM "compact.task_track"
#define DEVICE_KIND_SHIFT 12 /* above it, anything but 0 is not an NPU */
#define LENGTH_WITH_KERNEL_NAME 24
#define LENGTH_WITH_SHAPE 40
#define MIX_RATIO_MASK 7
#define KERNEL (TRAIT_COMPUTES | TRAIT_CONTEXTS | TRAIT_STANDS_ALONE)

static const struct finding_kind other_processor = {
    "dpu_task", "tasks", "left out for running on a DPU, not an NPU", false};

/* Types are told by name, since their numbers have changed between runtimes. */
static const struct {
    const char *name;
    uint16_t traits;
    uint16_t launch_flags;
    uint32_t op_task_type;
} known_classes[] = {
    {"KERNEL_AICORE", KERNEL, 0, OP_TASK_AI_CORE},
    {"KERNEL_AIVEC", KERNEL, 0, OP_TASK_VECTOR_CORE},
    {"KERNEL_MIX_AIC", KERNEL | TRAIT_MIXED, 0, OP_TASK_MIX_AIC},
    {"KERNEL_MIX_AIV", KERNEL | TRAIT_MIXED, 0, OP_TASK_MIX_AIV},
    {"KERNEL_SIMT", KERNEL, LAUNCH_IN_SPAN | LAUNCH_SIMT, OP_TASK_VECTOR_CORE},
    {"KERNEL_AICPU", TRAIT_COMPUTES | TRAIT_STANDS_ALONE, LAUNCH_IN_SPAN, OP_TASK_AI_CPU},
    {"STARS_COMMON", TRAIT_COMPUTES, LAUNCH_IN_SPAN, NO_ROW},
    {"FFTS_PLUS", TRAIT_COMPUTES | TRAIT_CONTEXTS | TRAIT_FFTS_PLUS, LAUNCH_DEVICE_TYPED, NO_ROW},
    {"MEMCPY_ASYNC", 0, LAUNCH_IN_SPAN | LAUNCH_COPY, NO_ROW},
    {"PROFILING_ENABLE", 0, 0, NO_ROW},
    {"PROFILING_DISABLE", 0, 0, NO_ROW},
    {"FLIP_TASK", TRAIT_FLIP, 0, NO_ROW},
    {"MAINTENANCE", TRAIT_UNSEEN, 0, NO_ROW},
};

struct track_reader {
    struct host_parser *parser;
    struct tracks *tracks;
    struct map class_rows;
    struct flip_list flips;
    uint64_t foreign;
};

DEFINE_SORT(sort_tracks, struct track, a->time < b->time)

static struct task_class make_class(struct host_parser *parser, uint32_t type)
{
    struct capture *capture = parser->capture;
    string_id id = map_get(&capture->dictionary.types, map_key(HOST_LEVEL_RUNTIME, type));

    if (id == NO_ROW)
        id = host_enum_name(parser, ASCEND_RUNTIME_TASK_TYPE, type);
    const char *name = capture_cstr(capture, id);
    for (size_t i = 0; i < COUNT_OF(known_classes); i++)
        if (text_equal(known_classes[i].name, name))
            return (struct task_class){id, known_classes[i].traits, known_classes[i].launch_flags,
                                       known_classes[i].op_task_type};
    return (struct task_class){id, text_starts_with(name, "KERNEL") ? TRAIT_COMPUTES : 0,
                               LAUNCH_IN_SPAN, NO_ROW};
}

const char *tracks_core_name(const char *runtime_type)
{
    for (size_t i = 0; i < COUNT_OF(known_classes); i++)
        if (text_equal(known_classes[i].name, runtime_type))
            return ascend_enum_name(ASCEND_OP_TASK_TYPE, known_classes[i].op_task_type);
    return NULL;
}

static uint32_t class_of(struct track_reader *reader, uint32_t type)
{
    uint32_t row = map_get(&reader->class_rows, type);

    if (row == NO_ROW) {
        row = (uint32_t)reader->tracks->classes.count;
        *array_push(&reader->tracks->classes) = make_class(reader->parser, type);
        map_put(&reader->class_rows, type, row);
    }
    return row;
}

static string_id format_dimensions(struct host_parser *parser, const void *record, size_t offset)
{
    return pool_format(&parser->capture->strings, "%u,%u,%u", load_u16(record, offset),
                       load_u16(record, offset + 2), load_u16(record, offset + 4));
}

static uint32_t shape_of(struct host_parser *parser, const struct host_task_track *record,
                         const struct task_class *class)
{
    struct kernel_shape shape = {0};

    if (record->info.data_length != LENGTH_WITH_SHAPE || !(class->traits & TRAIT_COMPUTES))
        return NO_ROW;
    if (class->launch_flags & LAUNCH_SIMT) {
        size_t grid = offsetof(struct host_task_track, blocks);

        shape.grid = format_dimensions(parser, record, grid);
        shape.block = format_dimensions(parser, record, grid + 3 * sizeof(uint16_t));
    } else {
        shape.blocks = record->blocks;
        shape.mix_blocks = shape.blocks * (record->mix_ratio_and_mode & MIX_RATIO_MASK);
    }
    return host_add_fact(parser, shape);
}

/* Both versions of the record have the header, device, kernel name and shape in the same place. */
static void add_track(struct track_reader *reader, const struct host_task_track *record,
                      uint32_t stream, uint32_t task, uint32_t type)
{
    struct host_parser *parser = reader->parser;
    uint32_t row = class_of(reader, type);
    const struct task_class *class = &reader->tracks->classes.items[row];
    bool destroyed = task >> 16 == DEVICE_STREAM_DESTROYED;
    int64_t time = (int64_t)record->info.time;

    if (parser->capture->chip->family != CHIP_FAMILY_V6)
        task &= UINT16_MAX;
    if (record->device >> DEVICE_KIND_SHIFT)
        reader->foreign++;
    else if (class->traits & TRAIT_FLIP)
        *array_push(&reader->flips) =
            (struct flip){time, map_key(record->device, stream), destroyed ? 0 : task};
    else if (!(class->traits & TRAIT_UNSEEN))
        *array_push(&reader->tracks->list) = (struct track){
            .time = time,
            .thread = record->info.header.thread,
            .stream = stream,
            .task = task,
            .kernel = record->kernel_name && record->info.data_length >= LENGTH_WITH_KERNEL_NAME
                          ? host_name(parser, record->kernel_name)
                          : STRING_NA,
            .shape = shape_of(parser, record, class),
            .class_row = row,
            .device = record->device,
        };
}

static void assign_batches(struct tracks *tracks, struct flip_list *flips)
{
    struct batches batches = batches_begin(flips);

    for (size_t i = tracks->list.count; i-- > 0;) {
        struct track *track = &tracks->list.items[i];

        track->batch =
            batches_of(&batches, map_key(track->device, track->stream), track->task, track->time);
    }
    batches_end(&batches);
}

void tracks_read(struct tracks *tracks, struct host_parser *parser)
{
    const struct directory *host = &parser->capture->host;
    struct track_reader state = {.parser = parser, .tracks = tracks};
    struct record_reader reader = reader_open_host(host, TRACK_STREAM, HOST_COMPACT_SIZE);

    *tracks = (struct tracks){0};
    array_reserve(&tracks->list, stream_size(host, TRACK_STREAM) / HOST_COMPACT_SIZE);
    for (const struct host_task_track *record; (record = reader_next(&reader));)
        add_track(&state, record, record->stream, (uint32_t)record->flips << 16 | record->task,
                  (uint32_t)record->task_type);
    reader = reader_open_host(host, TRACK_STREAM "_v2", HOST_COMPACT_SIZE);
    for (const struct host_task_track_v2 *record; (record = reader_next(&reader));)
        add_track(&state, (const void *)record, record->stream, record->task, record->task_type);
    stream_report(host, TRACK_STREAM, &other_processor, state.foreign);

    sort_tracks(tracks->list.items, tracks->list.count);
    if (state.flips.count > 0 && capture_has_batches(parser->capture))
        assign_batches(tracks, &state.flips);
    array_free(&state.flips);
    map_free(&state.class_rows);
}

void tracks_free(struct tracks *tracks)
{
    array_free(&tracks->list);
    array_free(&tracks->classes);
}
