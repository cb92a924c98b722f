#include "client/collect/records.h"

#include "common/ascend/capture_files.h"
#include "common/ascend/host_records.h"
#include "common/framework_record.h"
#include "common/log.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_POSTPONED (16 * MIB)

enum {
    MAX_STREAMS = 256,
    MAX_FILE_NAME = 128,
    KEY_TEXT_SIZE = sizeof("18446744073709551615_:"),
};

/* The collector names these; the runtime's are here so that its records never wait for theirs. */
static const struct {
    uint32_t level;
    uint32_t type;
    const char *name;
} known_types[] = {
    {HOST_LEVEL_NODE, HOST_NODE_BASIC_INFO, "node_basic_info"},
    {HOST_LEVEL_NODE, HOST_NODE_TENSOR_INFO, "tensor_info"},
    {HOST_LEVEL_NODE, HOST_NODE_FUSION_OP_INFO, "fusion_op_info"},
    {HOST_LEVEL_NODE, HOST_NODE_CONTEXT_ID_INFO, "context_id_info"},
    {HOST_LEVEL_NODE, HOST_NODE_LAUNCH, "launch"},
    {HOST_LEVEL_NODE, HOST_NODE_TASK_MEMORY_INFO, "task_memory_info"},
    {HOST_LEVEL_NODE, HOST_NODE_ATTR_INFO, "node_attr_info"},
    {HOST_LEVEL_NODE, HOST_NODE_STATIC_OP_MEM, "static_op_mem"},
    {HOST_LEVEL_MODEL, HOST_MODEL_GRAPH_ID_MAP, "graph_id_map"},
    {HOST_LEVEL_MODEL, HOST_MODEL_LOGIC_STREAM_INFO, "logic_stream_info"},
    {HOST_LEVEL_MODEL, HOST_MODEL_EXEOM, "model_exeom"},
    {HOST_LEVEL_HCCL, HOST_HCCL_MASTER, "master"},
    {HOST_LEVEL_HCCL, HOST_HCCL_SLAVE, "slave"},
    {HOST_LEVEL_TX, 0, "msproftx"},
    {HOST_LEVEL_RUNTIME, HOST_RUNTIME_TASK_TRACK, "task_track"},
};

/* How records are framed in a stream. */
enum form {
    FORM_API,
    FORM_COMPACT,
    FORM_ADDITIONAL,
    FORM_VARIABLE,
    FORM_FRAMEWORK,
};

static const struct {
    const char *name;
    size_t size; /* 0 where it is the record's own */
} forms[] = {
    [FORM_API] = {"api_event", HOST_API_SIZE},
    [FORM_COMPACT] = {"compact", HOST_COMPACT_SIZE},
    [FORM_ADDITIONAL] = {"additional", HOST_ADDITIONAL_SIZE},
    [FORM_VARIABLE] = {"variable", 0},
    [FORM_FRAMEWORK] = {"framework", 0},
};

/* A record in a batch; `payload` need not be aligned. */
struct record {
    struct record_header header;
    const uint8_t *payload;
};

static void postpone(struct recording *recording, struct record record)
{
    bytes_add(&recording->postponed, record.payload - sizeof(record.header),
              record_span(record.header.size));
}

/* A line that began with a digit could pass for an entry of its own. */
static void write_entry(struct recording *recording, const char *dictionary, const char *key,
                        const uint8_t *text, size_t length)
{
    uint32_t row = recording_stream(recording, dictionary);
    uint8_t *line = slices_extend(recording->streams.items[row], strlen(key) + length + 1);

    line = mempcpy(line, key, strlen(key));
    for (size_t i = 0; i < length; i++) {
        bool forges = text[i] == '\n' && i + 1 < length && isdigit(text[i + 1]);

        line[i] = forges || text[i] == '\0' ? ' ' : text[i];
    }
    line[length] = '\n';
}

static void name_type(struct recording *recording, uint64_t key, const uint8_t *name, size_t length)
{
    char key_text[KEY_TEXT_SIZE + sizeof("4294967295")];
    char *file = xstrndup((const char *)name, MIN_OF(length, MAX_FILE_NAME));

    snprintf(key_text, sizeof(key_text), "%u_%u:", (uint32_t)key, (uint32_t)(key >> 32));
    write_entry(recording, "host/data/unaging." TYPE_DICTIONARY, key_text, name, length);
    for (char *at = file; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '_';
    map_put(&recording->type_rows, key, (uint32_t)recording->type_names.count);
    *array_push(&recording->type_names) = file;
}

static void name_known_types(struct recording *recording)
{
    for (size_t i = 0; i < COUNT_OF(known_types); i++)
        name_type(recording, record_type_key(known_types[i].level, known_types[i].type),
                  (const uint8_t *)known_types[i].name, strlen(known_types[i].name));
}

static bool take_named(struct recording *recording, struct record record)
{
    char key_text[KEY_TEXT_SIZE];
    uint64_t key;

    if (record.header.size < sizeof(key))
        return false;
    memcpy(&key, record.payload, sizeof(key));
    const uint8_t *text = record.payload + sizeof(key);
    size_t length = record.header.size - sizeof(key);

    if (record.header.kind == RECORD_TYPE_NAME) {
        name_type(recording, key, text, length);
    } else if (record.header.kind == RECORD_STRING) {
        snprintf(key_text, sizeof(key_text), "%" PRIu64 ":", key);
        write_entry(recording, "host/data/unaging." HASH_DICTIONARY, key_text, text, length);
    } else {
        remarks_add_note(&recording->remarks, "%.*s", (int)MIN_OF(length, ERROR_TEXT_SIZE), text);
    }
    return true;
}

/* NO_ROW while the type has no name. */
static uint32_t find_stream(struct recording *recording, enum form form, bool aging,
                            struct host_header of, bool insist)
{
    uint32_t named = map_get(&recording->type_rows, record_type_key(of.level, of.type));
    char name[MAX_FILE_NAME + 1];
    char stem[PATH_MAX];

    if (form == FORM_FRAMEWORK)
        return recording_stream(recording, "host/data/" FRAMEWORK_FILE_STEM);
    if (form == FORM_API)
        text_copy(name, sizeof(name), "data");
    else if (recording->streams.count >= MAX_STREAMS)
        text_copy(name, sizeof(name), "other");
    else if (named != NO_ROW)
        text_copy(name, sizeof(name), recording->type_names.items[named]);
    else if (insist)
        snprintf(name, sizeof(name), "type_%u_%u", of.level, of.type);
    else
        return NO_ROW;
    snprintf(stem, sizeof(stem), "host/data/%s.%s.%s", aging ? "aging" : "unaging",
             forms[form].name, name);
    return recording_stream(recording, stem);
}

/* Inlined, so that each form copies a size that is known. */
static inline __attribute__((always_inline)) bool
take_host(struct recording *recording, enum form form, struct record record, bool insist)
{
    bool aging = record.header.flags & RECORD_AGING;
    size_t given = record.header.size;
    size_t size = forms[form].size ? forms[form].size : given;
    struct host_header of = {0};

    if (given > size || given < sizeof(of))
        return false;
    if (form != FORM_FRAMEWORK) {
        memcpy(&of, record.payload, sizeof(of));
        recording->heard[silence_source_of(of)] = true;
    }
    if (form == FORM_API)
        of = (struct host_header){0};

    uint64_t route = map_key(of.type, (uint32_t)of.level << 16 | form << 1 | aging);
    uint32_t row = map_get(&recording->routes, route);
    if (UNLIKELY(row == NO_ROW)) {
        row = find_stream(recording, form, aging, of, insist);
        if (row == NO_ROW) {
            postpone(recording, record);
            return true;
        }
        map_put(&recording->routes, route, row);
    }
    uint8_t *room = slices_extend(recording->streams.items[row], size);
    if (LIKELY(given == size))
        memcpy(room, record.payload, size);
    else
        memset(mempcpy(room, record.payload, given), 0, size - given);
    recording->tallies[record.header.kind].received++;
    return true;
}

static bool take_channel(struct recording *recording, struct record record)
{
    struct recorded_channel *channel =
        recording_channel(recording, record.header.device, record.header.channel);

    if (!channel)
        return false;
    memcpy(slices_extend(channel->slices, record.header.size), record.payload, record.header.size);
    channel->tally.received += record.header.size;
    return true;
}

static bool take_problem(struct recording *recording, struct record record)
{
    char *text =
        xstrndup((const char *)record.payload, MIN_OF(record.header.size, ERROR_TEXT_SIZE));

    if (remarks_add_problem(&recording->remarks, text))
        log_warning("%s", text);
    free(text);
    return true;
}

static bool is_naming(enum record_kind kind)
{
    return kind == RECORD_STRING || kind == RECORD_TYPE_NAME || kind == RECORD_NOTE;
}

/* False for a record that makes no sense. */
static inline bool take(struct recording *recording, struct record record, bool insist)
{
    switch (record.header.kind) {
    case RECORD_API:
        return take_host(recording, FORM_API, record, insist);
    case RECORD_COMPACT:
        return take_host(recording, FORM_COMPACT, record, insist);
    case RECORD_ADDITIONAL:
        return take_host(
            recording, record.header.size > HOST_ADDITIONAL_SIZE ? FORM_VARIABLE : FORM_ADDITIONAL,
            record, insist);
    case RECORD_FRAMEWORK:
        return take_host(recording, FORM_FRAMEWORK, record, insist);
    case RECORD_CHANNEL:
        return take_channel(recording, record);
    case RECORD_MARKER:
        return markers_take(recording, record.payload, record.header.size);
    case RECORD_PROBLEM:
        return take_problem(recording, record);
    default:
        if (!is_naming(record.header.kind) || !take_named(recording, record))
            return false;
        recording->tallies[record.header.kind].received++;
        return true;
    }
}

static inline bool next_record(const uint8_t **at, const uint8_t *end, struct record *record)
{
    if ((size_t)(end - *at) < sizeof(record->header))
        return false;
    memcpy(&record->header, *at, sizeof(record->header));
    if (record->header.size > RECORD_MAX_PAYLOAD ||
        record_span(record->header.size) > (size_t)(end - *at))
        return false;
    record->payload = *at + sizeof(record->header);
    *at += record_span(record->header.size);
    return true;
}

static void take_all(struct recording *recording, const uint8_t *at, size_t size, bool insist)
{
    const uint8_t *end = at + size;

    for (struct record record; next_record(&at, end, &record);) {
        if (UNLIKELY(!take(recording, record, insist)))
            recording->tallies[RECORD_UNKNOWN].lost++;
    }
    if (at != end)
        remarks_add_problem(
            &recording->remarks,
            "Part of a ring was not records and was skipped. The application may have "
            "overwritten it.");
}

static void retry_postponed(struct recording *recording, bool insist)
{
    struct byte_list waiting = recording->postponed;

    recording->postponed = (struct byte_list){0};
    if (recording->type_names.count == 0)
        name_known_types(recording);
    if (waiting.count > 0)
        take_all(recording, (const uint8_t *)waiting.items, waiting.count, insist);
    array_free(&waiting);
}

static bool only_names(const uint8_t *at, const uint8_t *end)
{
    struct record record;

    while (next_record(&at, end, &record)) {
        if (!is_naming(record.header.kind))
            return false;
    }
    return at == end;
}

/* A name and the records that use it may come in either order, since threads have a ring each. */
void records_take(struct recording *recording, const uint8_t *batch, size_t size)
{
    if (!recording->path && recording->postponed.count < MAX_POSTPONED &&
        only_names(batch, batch + size)) {
        bytes_add(&recording->postponed, batch, size);
        return;
    }
    if (!recording_begin(recording))
        return;
    if (recording->type_names.count == 0)
        retry_postponed(recording, false);

    size_t names = recording->type_names.count;
    take_all(recording, batch, size, false);
    if (recording->type_names.count > names || recording->postponed.count > MAX_POSTPONED)
        retry_postponed(recording, recording->postponed.count > MAX_POSTPONED);
    recording_flush(recording);
}

void records_settle(struct recording *recording)
{
    if (recording->path && !recording->failure.code)
        retry_postponed(recording, true);
}
