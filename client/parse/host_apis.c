/* api_event.data: the calls of every host thread. */
#include "client/parse/host.h"

#include "client/base/sort.h"
#include "common/text.h"

#include <inttypes.h>

#define API_STREAM "api_event.data"
#define EVENT_MARK UINT64_MAX
#define UNFINISHED (-1)

static const struct finding_kind lone_event = {"unpaired_event", "calls",
                                               "skipped for having only one end", true};
static const struct finding_kind backward_call = {"backward_call", "calls",
                                                  "skipped for ending before they begin", true};

struct api_reader {
    struct host_parser *parser;
    struct map kinds;
    struct map numbers; /* to their decimal text */
    struct pool event_keys;
    struct map open_events;
};

/* Until the calls are numbered, `connection` holds the level, and an outer level comes first. */
DEFINE_SORT(sort_apis, struct api,
            a->start < b->start || (a->start == b->start && a->connection > b->connection))

static struct api_kind make_kind(struct host_parser *parser, uint32_t level, uint32_t type)
{
    struct capture *capture = parser->capture;
    string_id name = dictionary_type(&capture->dictionary, level, type);
    bool acl = level == HOST_LEVEL_ACL;
    struct api_kind kind = {
        .level = level,
        .level_name = host_enum_name(parser, ASCEND_LEVEL, level),
        .mode = acl ? host_enum_name(parser, ASCEND_ACL_MODULE, type >> 16) : name,
        .function = acl ? name : STRING_ZERO,
        .name = level == HOST_LEVEL_HCCL ? NO_ROW : name,
    };
    const char *text = capture_cstr(capture, name);

    kind.step_mark = level == HOST_LEVEL_NODE && text_equal(text, "step_info");
    kind.numbered_item = kind.step_mark || level == HOST_LEVEL_MODEL;
    kind.event = text_equal(text, "aclrtRecordEvent") || text_equal(text, "aclrtStreamWaitEvent");
    kind.model_load = text_equal(text, "ModelLoad");
    kind.master =
        text_equal(text, "master") ||
        (level == HOST_LEVEL_HCCL && type == HOST_HCCL_MASTER && !text_equal(text, "slave"));
    return kind;
}

static uint32_t kind_of(struct api_reader *reader, const struct host_header *header)
{
    struct capture *capture = reader->parser->capture;
    uint64_t key = map_key(header->level, header->type);
    uint32_t row = map_get(&reader->kinds, key);

    if (row == NO_ROW) {
        struct api_kind kind = make_kind(reader->parser, header->level, header->type);

        row = (uint32_t)capture->api_kinds.count;
        *array_push(&capture->api_kinds) = kind;
        map_put(&reader->kinds, key, row);
    }
    return row;
}

static string_id item_of(struct api_reader *reader, const struct api_kind *kind, uint64_t item)
{
    if (item == 0)
        return STRING_ZERO;
    if (!kind->numbered_item)
        return host_name(reader->parser, item);
    string_id text = map_get(&reader->numbers, item);
    if (text == NO_ROW) {
        text = pool_format(&reader->parser->capture->strings, "%" PRIu64, item);
        map_put(&reader->numbers, item, text);
    }
    return text;
}

/* Two events that agree in all but their time are one call. True if this one ended a call. */
static bool end_event(struct api_reader *reader, const struct host_api *record)
{
    struct capture *capture = reader->parser->capture;
    struct host_api timeless = *record;

    timeless.begin = 0;
    uint32_t key = pool_add(&reader->event_keys, &timeless, sizeof timeless);
    uint32_t row = map_take(&reader->open_events, key);
    if (row == NO_ROW)
        map_put(&reader->open_events, key, (uint32_t)capture->apis.count);
    else
        capture->apis.items[row].end = (int64_t)record->begin;
    return row != NO_ROW;
}

static void add_api(struct api_reader *reader, const struct host_api *record)
{
    struct capture *capture = reader->parser->capture;
    uint32_t row = kind_of(reader, &record->header);
    const struct api_kind *kind = &capture->api_kinds.items[row];

    *array_push(&capture->apis) = (struct api){
        .start = (int64_t)record->begin,
        .end = record->end == EVENT_MARK ? UNFINISHED : (int64_t)record->end,
        .thread = record->header.thread,
        .item = item_of(reader, kind, record->item),
        .connection = kind->level,
        .kind = row,
        .starts_flow = kind->level == HOST_LEVEL_NODE || kind->event,
    };
}

static bool is_sound(const struct api *api)
{
    return api->start > 0 && api->end >= api->start;
}

void host_read_apis(struct host_parser *parser)
{
    struct capture *capture = parser->capture;
    struct api_reader apis = {.parser = parser};
    struct record_reader reader = reader_open_host(&capture->host, API_STREAM, HOST_API_SIZE);
    bool all_sound = true;

    array_reserve(&capture->apis, stream_size(&capture->host, API_STREAM) / HOST_API_SIZE);
    for (const struct host_api *record; (record = reader_next(&reader));) {
        if (record->begin == 0 || (record->end == EVENT_MARK && end_event(&apis, record)))
            continue;
        add_api(&apis, record);
        all_sound &= is_sound(&capture->apis.items[capture->apis.count - 1]);
    }
    size_t whole = capture->apis.count - apis.open_events.used;
    if (!all_sound)
        array_keep(api, &capture->apis, is_sound(api));
    reader_report(&reader, &lone_event, apis.open_events.used);
    reader_report(&reader, &backward_call, whole - capture->apis.count);
    sort_apis(capture->apis.items, capture->apis.count);

    map_free(&apis.kinds);
    map_free(&apis.numbers);
    map_free(&apis.open_events);
    pool_free(&apis.event_keys);
}

/* A model is often loaded before the collection begins, and its tasks still name those calls. */
static bool is_within_collection(const struct capture *capture, const struct api *api,
                                 struct map *loads, struct interval_list *load_times)
{
    if (api->start >= capture->host.begin)
        return true;
    struct interval *load = map_item(loads, api->thread, load_times, 0);
    if (api_kind(capture, api)->model_load && api->end > load->end)
        *load = (struct interval){api->start, api->end};
    return api->end >= capture->host.begin || api->end <= load->end;
}

void host_finish_apis(struct host_parser *parser)
{
    struct capture *capture = parser->capture;
    const struct timebase clock = capture->host.clock;
    struct interval_list load_times = {0};
    struct map loads = {0};
    uint32_t connection = NO_CONNECTION;
    size_t kept = 0;

    array_each (call, &capture->apis) {
        struct api api = *call;

        api.start = timebase_from_ticks(&clock, (uint64_t)api.start);
        api.end = timebase_from_ticks(&clock, (uint64_t)api.end);
        api.connection = ++connection;
        if (is_within_collection(capture, &api, &loads, &load_times))
            capture->apis.items[kept++] = api;
    }
    capture->apis.count = kept;
    map_free(&loads);
    array_free(&load_times);
}
