/* The info records that describe a call: read, and attached to the call that they lie in. */
#include "client/parse/host.h"

#include "client/base/sort.h"
#include "client/parse/api_walk.h"

/* Older runtimes have no per-task limit in memcpy_info, and the direction in its place. */
#define LAST_COPY_DIRECTION 7

/* Fills the note's subject, value and kind. False if a count overruns the record. */
typedef bool note_decoder(struct host_parser *parser, const void *record, bool unaging,
                          struct note *note);

DEFINE_SORT(sort_by_time, struct note, a->time < b->time)
DEFINE_SORT(sort_by_owner, struct note,
            map_key(a->owner, a->subject) < map_key(b->owner, b->subject))
DEFINE_SORT(sort_copy_requests, struct copy_request, a->time < b->time)

static bool describe(struct note *note, enum note_kind kind, uint32_t subject, uint32_t value)
{
    note->kind = kind;
    note->subject = subject;
    note->value = value;
    return true;
}

static bool decode_basics(struct host_parser *parser, const void *record, bool unaging,
                          struct note *note)
{
    const struct host_node_basic_info *info = record;
    struct operator_basics basics = {
        .type = host_name(parser, info->op_type),
        .task_type = info->task_type,
        .block_dim = info->block_dim,
        .hf32 = info->flags ? STRING_YES : STRING_NO,
        .state = unaging ? STRING_STATIC : STRING_DYNAMIC,
    };

    return describe(note, NOTE_BASICS, host_name(parser, info->name),
                    host_add_fact(parser, basics));
}

static bool decode_attributes(struct host_parser *parser, const void *record, UNUSED bool unaging,
                              struct note *note)
{
    const struct host_node_attr_info *info = record;

    return describe(note, NOTE_ATTRIBUTES, host_name(parser, info->name),
                    host_name(parser, info->attributes));
}

static bool decode_tensors(struct host_parser *parser, const void *record, UNUSED bool unaging,
                           struct note *note)
{
    const struct host_tensor_info *info = record;

    return info->count <= HOST_TENSORS_PER_RECORD &&
           describe(note, NOTE_TENSORS, host_name(parser, info->name),
                    pool_add(&parser->facts, info->tensors, info->count * sizeof *info->tensors));
}

static bool decode_contexts(struct host_parser *parser, const void *record, UNUSED bool unaging,
                            struct note *note)
{
    const struct host_context_id_info *info = record;
    const char *ids = (const char *)record + offsetof(struct host_context_id_info, ids);

    if (info->count > HOST_CONTEXTS_PER_RECORD)
        return false;
    uint32_t fact = pool_add(&parser->facts, ids, info->count * sizeof(uint32_t));
    if (info->info.header.level != HOST_LEVEL_HCCL)
        return describe(note, NOTE_CONTEXTS, host_name(parser, info->name), fact);
    /* The device logs a context in 16 bits. */
    return info->count == 2 && info->ids[1] <= UINT16_MAX &&
           describe(note, NOTE_CONTEXT_RANGE, NO_ROW, fact);
}

static uint32_t hccl_value(uint32_t value)
{
    return MIN_OF(value, (uint32_t)HCCL_INVALID);
}

static bool decode_collective(struct host_parser *parser, const void *record, UNUSED bool unaging,
                              struct note *note)
{
    const struct host_hccl_op_info *info = record;
    struct collective_info collective;

    memset(&collective, 0, sizeof collective);
    collective.group = host_name(parser, info->group);
    collective.group_hash = info->group;
    collective.algorithm = host_name(parser, info->algorithm);
    collective.count = info->count;
    collective.data_type = info->data_type;
    collective.relay = info->relay;
    collective.retry = info->retry;
    return describe(note, NOTE_COLLECTIVE, NO_ROW, host_add_fact(parser, collective));
}

static bool decode_transfer(struct host_parser *parser, const void *record, UNUSED bool unaging,
                            struct note *note)
{
    const struct host_hccl_info *info = record;
    uint32_t row = (uint32_t)parser->capture->transfer_infos.count;

    *array_push(&parser->capture->transfer_infos) = (struct transfer_info){
        .collective = NO_ROW,
        .name = host_name(parser, info->name),
        .group = host_name(parser, info->group),
        .group_hash = info->group,
        .plane = info->plane,
        .local_rank = info->local_rank,
        .remote_rank = info->remote_rank,
        .rank_size = info->rank_size,
        .data_type = hccl_value(info->data_type),
        .link = hccl_value(info->link),
        .transport = hccl_value(info->transport),
        .rdma_type = hccl_value(info->rdma_type),
        .notify = info->notify,
        .bytes = info->bytes,
        .estimated_us = info->estimated_us,
        .described = true,
    };
    return describe(note, NOTE_TRANSFER, info->context, row);
}

static bool decode_fusion(struct host_parser *parser, const void *record, UNUSED bool unaging,
                          struct note *note)
{
    const struct host_fusion_op_info *info = record;
    struct capture *capture = parser->capture;
    struct byte_list names = {0};

    if (info->count > HOST_FUSED_PER_RECORD)
        return false;
    for (uint32_t i = 0; i < info->count; i++) {
        struct string name = capture_string(capture, host_name(parser, info->originals[i]));

        if (i > 0)
            *array_push(&names) = ';';
        bytes_add(&names, name.text, name.length);
    }
    struct fusion fusion = {.name = host_name(parser, info->name)};
    fusion.originals = pool_add(&capture->strings, names.items, names.count);
    array_free(&names);
    for (size_t i = 0; i < FUSION_MEMORY_KINDS; i++)
        fusion.bytes[i] = info->bytes[i];
    *array_push(&capture->fusions) = fusion;
    return describe(note, NOTE_FUSION, NO_ROW, (uint32_t)capture->fusions.count - 1);
}

static const struct {
    const char *stream;
    uint32_t size;
    note_decoder *decode;
} note_streams[] = {
    {"compact.node_attr_info", HOST_COMPACT_SIZE, decode_attributes},
    {"compact.hccl_op_info", HOST_COMPACT_SIZE, decode_collective},
    {"additional.fusion_op_info", HOST_ADDITIONAL_SIZE, decode_fusion},
    {"additional.context_id_info", HOST_ADDITIONAL_SIZE, decode_contexts},
    {"additional.hccl_info", HOST_ADDITIONAL_SIZE, decode_transfer},
    {"compact.node_basic_info", HOST_COMPACT_SIZE, decode_basics},
    {"additional.tensor_info", HOST_ADDITIONAL_SIZE, decode_tensors},
};

static void read_stream(struct host_parser *parser, const char *stream, uint32_t size,
                        note_decoder *decode)
{
    const struct directory *host = &parser->capture->host;
    struct record_reader reader = reader_open_host(host, stream, size);
    uint64_t overruns = 0;

    for (const struct host_info *info; (info = reader_next(&reader));) {
        struct note note = {.time = (int64_t)info->time, .owner = info->header.thread};

        if (decode(parser, info, reader.slices.unaging, &note))
            *array_push(&parser->notes) = note;
        else
            overruns++;
    }
    reader_report(&reader, &finding_overrun_count, overruns);
}

static uint32_t find_owner(struct capture *capture, const struct note *note,
                           const struct api_place *place)
{
    switch (note->kind) {
    case NOTE_FUSION:
        capture->fusions.items[note->value].model = place->model;
        return NO_ROW;
    case NOTE_TRANSFER:
    case NOTE_CONTEXT_RANGE:
        return place->communication;
    case NOTE_COLLECTIVE:
        return place->outer_node;
    default:
        return place->node;
    }
}

static void read_copy_requests(struct host_parser *parser)
{
    struct record_reader reader =
        reader_open_host(&parser->capture->host, "compact.memcpy_info", HOST_COMPACT_SIZE);

    for (const struct host_memcpy_info *info; (info = reader_next(&reader));) {
        bool old_layout = info->bytes_per_task <= LAST_COPY_DIRECTION;
        uint32_t direction = old_layout ? (uint32_t)info->bytes_per_task : info->direction;

        *array_push(&parser->copy_requests) = (struct copy_request){
            .time = (int64_t)info->info.time,
            .thread = info->info.header.thread,
            .direction = direction <= LAST_COPY_DIRECTION ? direction : COPY_DIRECTION_OTHER,
            .bytes_left = info->bytes,
            .bytes_per_task = old_layout ? UINT64_MAX : info->bytes_per_task,
        };
    }
    sort_copy_requests(parser->copy_requests.items, parser->copy_requests.count);
}

void host_read_notes(struct host_parser *parser)
{
    struct capture *capture = parser->capture;
    struct api_walk walk = {.capture = capture};
    size_t total = 0;

    for (size_t i = 0; i < COUNT_OF(note_streams); i++)
        total += stream_size(&capture->host, note_streams[i].stream) / note_streams[i].size;
    array_reserve(&parser->notes, total);
    for (size_t i = 0; i < COUNT_OF(note_streams); i++)
        read_stream(parser, note_streams[i].stream, note_streams[i].size, note_streams[i].decode);
    read_copy_requests(parser);

    sort_by_time(parser->notes.items, parser->notes.count);
    array_each (note, &parser->notes)
        note->owner = find_owner(capture, note, api_walk_to(&walk, note->owner, note->time));
    api_walk_end(&walk);
    array_keep(note, &parser->notes, note->owner != NO_ROW);
    sort_by_owner(parser->notes.items, parser->notes.count);
}

struct note_range host_notes_of(const struct host_parser *parser, uint32_t api, size_t *hint)
{
    const struct note *notes = parser->notes.items;
    size_t count = parser->notes.count, low = *hint, high = *hint;

    /* Widens from the hint in growing steps, then narrows by halves. */
    for (size_t step = 1; low > 0 && notes[low - 1].owner >= api; step *= 2)
        low -= MIN_OF(step, low);
    for (size_t step = 1; high < count && notes[high].owner < api; step *= 2)
        high += MIN_OF(step, count - high);
    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (notes[middle].owner < api)
            low = middle + 1;
        else
            high = middle;
    }
    while (high < count && notes[high].owner == api)
        high++;
    *hint = high;
    return (struct note_range){notes + low, notes + high};
}
