#include "client/parse/framework_records.h"

#include "client/parse/framework_tensors.h"
#include "client/parse/stream.h"
#include "common/framework_record.h"
#include "common/text.h"

#define NAMESPACE_END "::"

static const struct finding_kind damaged = {"bad_framework_record", "bytes",
                                            "skipped as cut or damaged PyTorch records", true};
static const struct finding_kind newer = {"newer_framework_record", "PyTorch records",
                                          "skipped: their format needs a newer msprof", true};

struct reader {
    struct framework *framework;
    struct capture *capture;
    /* Most calls repeat an earlier one, so each distinct record is decoded once. */
    struct pool seen;
    struct row_list signature_of_seen; /* NO_ROW for a damaged one */
    uint64_t damaged_bytes;
    uint64_t newer_records;
};

/* The dispatcher's operators are all "namespace::name"; the ranges around them never are. */
static bool is_operator_name(const char *name)
{
    size_t prefix = strspn(name, TEXT_NAME_CHARACTERS);

    if (prefix == 0 || !text_starts_with(name + prefix, NAMESPACE_END))
        return false;
    name += prefix + strlen(NAMESPACE_END);
    return *name && !name[strspn(name, TEXT_NAME_CHARACTERS)];
}

static enum framework_role role_of(enum framework_kind kind, const char *name)
{
    static const enum framework_role roles[FRAMEWORK_KIND_COUNT] = {
        [FRAMEWORK_FUNCTION] = ROLE_OPERATOR,
        [FRAMEWORK_BACKWARD] = ROLE_BACKWARD,
        [FRAMEWORK_SCOPE] = ROLE_SCOPE,
        [FRAMEWORK_PARALLEL] = ROLE_PARALLEL,
    };

    return kind == FRAMEWORK_FUNCTION && !is_operator_name(name) ? ROLE_WRAPPER : roles[kind];
}

static uint32_t add_signature(struct reader *reader, const struct framework_record *record,
                              const uint8_t *tensors)
{
    struct capture *capture = reader->capture;
    struct cursor inputs = {tensors, record->input_bytes};
    struct cursor outputs = {tensors + record->input_bytes, record->output_bytes};
    struct framework_signature signature = {.info = NO_ROW};

    if (!framework_tensors_decode(inputs, &capture->strings, &signature.inputs) ||
        !framework_tensors_decode(outputs, &capture->strings, &signature.outputs))
        return NO_ROW;
    signature.name = dictionary_name(&capture->dictionary, record->name_id);
    signature.role = role_of(record->kind, capture_cstr(capture, signature.name));
    *array_push(&reader->framework->signatures) = signature;
    return (uint32_t)reader->framework->signatures.count - 1;
}

/* Blanks what is particular to the call in `bytes`, the whole record, to compare the rest. */
static uint32_t find_signature(struct reader *reader, struct framework_record record,
                               uint8_t *bytes)
{
    record.thread_id = 0;
    record.start_ns = record.end_ns = 0;
    record.sequence = 0;
    memcpy(bytes, &record, sizeof(record));

    string_id seen = pool_add(&reader->seen, bytes, record.size);

    if (seen >= reader->signature_of_seen.count)
        *array_push(&reader->signature_of_seen) =
            add_signature(reader, &record, bytes + sizeof(record));
    return reader->signature_of_seen.items[seen];
}

static void add_call(struct reader *reader, const struct framework_record *record, uint8_t *bytes)
{
    const struct timebase *clock = &reader->capture->host.clock;
    bool sound = record->kind < FRAMEWORK_KIND_COUNT && record->start_ns <= record->end_ns;
    uint32_t signature = sound ? find_signature(reader, *record, bytes) : NO_ROW;

    if (signature == NO_ROW) {
        reader->damaged_bytes += record->size;
        return;
    }
    *array_push(&reader->framework->calls) = (struct framework_call){
        .start = timebase_from_monotonic(clock, record->start_ns),
        .end = timebase_from_monotonic(clock, record->end_ns),
        .sequence = record->sequence,
        .thread = record->thread_id,
        .signature = signature,
    };
}

/* The size of the record that begins at `bytes`, or 0 if none does. */
static size_t take_record(struct reader *reader, uint8_t *bytes, size_t left)
{
    struct framework_record record = {0};

    if (LIKELY(left >= sizeof(record)))
        memcpy(&record, bytes, sizeof(record));
    else
        memcpy(&record, bytes, left);
    if (record.magic != FRAMEWORK_MAGIC || record.size == 0 || record.size > left ||
        record.size % FRAMEWORK_ALIGNMENT != 0)
        return 0;
    if (record.format > FRAMEWORK_FORMAT) {
        reader->newer_records++;
        return record.size;
    }
    if (record.format != FRAMEWORK_FORMAT ||
        record.size != framework_record_size(record.input_bytes + record.output_bytes))
        return 0;
    add_call(reader, &record, bytes);
    return record.size;
}

static void take_slice(void *context, char *bytes, size_t size,
                       UNUSED const struct slice_cursor *cursor)
{
    struct reader *reader = context;

    for (size_t at = 0; at < size;) {
        size_t taken = take_record(reader, (uint8_t *)bytes + at, size - at);

        reader->damaged_bytes += taken == 0;
        at += taken ? taken : 1;
    }
}

void framework_records_read(struct framework *framework, struct capture *capture)
{
    struct reader reader = {.framework = framework, .capture = capture};

    stream_each_slice(&capture->host, FRAMEWORK_FILE_STEM, take_slice, &reader);
    stream_report(&capture->host, FRAMEWORK_FILE_STEM, &damaged, reader.damaged_bytes);
    stream_report(&capture->host, FRAMEWORK_FILE_STEM, &newer, reader.newer_records);
    pool_free(&reader.seen);
    array_free(&reader.signature_of_seen);
}
