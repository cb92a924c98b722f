/* What the host says about graphs: their names, their streams, and operators captured into them. */
#include "client/parse/host.h"

#include "client/base/sort.h"

#define CAPTURE_BEGUN 0

DEFINE_SORT(sort_stream_captures, struct stream_capture, a->time < b->time)

static void read_model_names(struct host_parser *parser)
{
    struct record_reader reader =
        reader_open_host(&parser->capture->host, "additional.graph_id_map", HOST_ADDITIONAL_SIZE);

    for (const struct host_graph_id_map *map; (map = reader_next(&reader));)
        if (map->name)
            map_put(&parser->capture->model_names, map->model, host_name(parser, map->name));
}

static void read_logical_streams(struct host_parser *parser)
{
    struct record_reader reader = reader_open_host(
        &parser->capture->host, "additional.logic_stream_info", HOST_ADDITIONAL_SIZE);

    for (const struct host_logic_stream_info *info; (info = reader_next(&reader));) {
        if (info->count > COUNT_OF(info->physical))
            reader_report(&reader, &finding_overrun_count, 1);
        else if (info->logical != NO_ROW)
            for (uint32_t i = 0; i < info->count; i++)
                map_put(&parser->capture->logical_streams, info->physical[i], info->logical);
    }
}

static void read_stream_captures(struct host_parser *parser)
{
    struct record_reader reader =
        reader_open_host(&parser->capture->host, "compact.capture_stream_info", HOST_COMPACT_SIZE);

    for (const struct host_capture_stream_info *info; (info = reader_next(&reader));)
        *array_push(&parser->stream_captures) = (struct stream_capture){
            .time = (int64_t)info->info.time,
            .stream = map_key(info->device, info->model_stream),
            .model = info->status == CAPTURE_BEGUN ? info->model : NO_MODEL,
        };
    sort_stream_captures(parser->stream_captures.items, parser->stream_captures.count);
}

static void add_captured_operator(struct host_parser *parser, const struct host_capture_op_info *op,
                                  size_t size, const char *stream)
{
    if (size < sizeof *op || op->count > (size - sizeof *op) / sizeof *op->tensors) {
        stream_report(&parser->capture->host, stream, &finding_overrun_count, 1);
        return;
    }
    struct operator_basics basics = {host_name(parser, op->op_type), op->task_type, op->block_dim,
                                     op->flags ? STRING_YES : STRING_NO, STRING_STATIC};
    struct recipe recipe = {
        .name = host_name(parser, op->name),
        .basics = host_add_fact(parser, basics),
        .shape = NO_ROW,
        .attributes = op->attributes ? host_name(parser, op->attributes) : STRING_EMPTY,
        .task_type = NO_ROW,
    };
    struct note tensors = {
        .kind = NOTE_TENSORS,
        .value = pool_add(&parser->facts, op->tensors, op->count * sizeof *op->tensors),
    };

    map_put(&parser->captured_operators, host_task_key(op->device, op->stream, op->task),
            host_operator(parser, &recipe, (struct note_range){&tensors, &tensors + 1}));
}

static void read_variable_slice(void *parser, char *bytes, size_t size,
                                const struct slice_cursor *cursor)
{
    while (size >= sizeof(struct host_info)) {
        const struct host_info *info = (const void *)bytes;
        size_t length = sizeof *info + info->data_length;

        if (info->header.magic != HOST_MAGIC || length > size)
            break;
        add_captured_operator(parser, (const void *)bytes, length, cursor->stream);
        bytes += length;
        size -= length;
    }
    stream_report(cursor->directory, cursor->stream, &finding_partial_record, size);
}

static void read_captured_operators(struct host_parser *parser)
{
    struct record_reader reader = reader_open_host(
        &parser->capture->host, "additional.capture_op_info", HOST_ADDITIONAL_SIZE);

    for (const struct host_capture_op_info *op; (op = reader_next(&reader));)
        add_captured_operator(parser, op, HOST_ADDITIONAL_SIZE, reader.format.stream);
    stream_each_slice(&parser->capture->host, "variable.capture_op_info", read_variable_slice,
                      parser);
}

void host_read_graphs(struct host_parser *parser)
{
    read_model_names(parser);
    read_logical_streams(parser);
    read_stream_captures(parser);
    read_captured_operators(parser);
    /* It lists a collective's worker threads, whose own calls say all that is needed. */
    stream_ignore(&parser->capture->host, "additional.Multi_Thread");
}
