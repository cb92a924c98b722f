/*
 * Reads a raw stream across its slices. A host stream is named without its prefix, as in
 * "compact.task_track", and its unaging slices come first; a device stream is named as in
 * "stars_soc.data". An absent stream is an empty one. Missing, cut and unreadable slices and bad
 * records are skipped and go to the directory's findings, so a caller has no errors to handle.
 */
#pragma once

#include "client/parse/directory.h"
#include "common/ascend/channels.h"
#include "common/ascend/host_records.h"
#include "common/bytes.h"

struct record_format {
    const char *stream;
    uint32_t size;
    uint16_t magic; /* 0 if the records have none */
    uint16_t magic_offset;
};

struct slice_cursor {
    const struct directory *directory;
    const char *stream;
    struct slice *slice;
    size_t prefix;
    bool unaging;
    bool continues; /* the slice takes up where the one before it ended */
    bool cut;       /* it is shorter than its .done file says */
};

struct record_reader {
    const uint8_t *at;
    const uint8_t *end;
    struct record_format format;
    struct slice_cursor slices;
    uint8_t *buffer;
    int fd;
    bool lost; /* where the next record begins is not known */
    uint64_t bad_bytes;
    uint64_t partial_bytes;
};

/* Bytes in all its slices. */
uint64_t stream_size(const struct directory *directory, const char *stream);

/* Counts a stream that holds nothing to export as decoded. */
void stream_ignore(const struct directory *directory, const char *stream);

/*
 * Calls `take` with the whole of each slice and a NUL after it; it may change the bytes. For text
 * and records of varying size. `cursor->cut` says that the end is missing.
 */
void stream_each_slice(const struct directory *directory, const char *stream,
                       void (*take)(void *context, char *bytes, size_t size,
                                    const struct slice_cursor *cursor),
                       void *context);

/*
 *     struct record_reader reader = reader_open(directory, &format);
 *     for (const uint8_t *record; (record = reader_next(&reader));)
 *
 * A record is unaligned and lasts until the next call. Read to the end: the reader closes itself
 * when it gives NULL.
 */
struct record_reader reader_open(const struct directory *directory,
                                 const struct record_format *format);
const void *reader_recover(struct record_reader *reader);

/* For records that carry no magic number. */
static inline struct record_reader reader_open_plain(const struct directory *directory,
                                                     const char *stream, uint32_t size)
{
    return reader_open(directory, &(struct record_format){stream, size, 0, 0});
}

/* For records that begin as the host's do, as the AI CPU's also do. */
static inline struct record_reader reader_open_host(const struct directory *directory,
                                                    const char *stream, uint32_t size)
{
    return reader_open(directory, &(struct record_format){stream, size, HOST_MAGIC, 0});
}

static inline bool reader_has_magic(const struct record_reader *reader, const uint8_t *record)
{
    return !reader->format.magic ||
           load_u16(record, reader->format.magic_offset) == reader->format.magic;
}

static inline const void *reader_next(struct record_reader *reader)
{
    const uint8_t *record = reader->at;

    if (UNLIKELY((size_t)(reader->end - record) < reader->format.size ||
                 !reader_has_magic(reader, record)))
        return reader_recover(reader);
    reader->at += reader->format.size;
    return record;
}

/* Findings that any decoder may need, with the stream as their place. */
extern const struct finding_kind finding_unknown_record;
extern const struct finding_kind finding_overrun_count;
extern const struct finding_kind finding_partial_record; /* counts bytes */

void stream_report(const struct directory *directory, const char *stream,
                   const struct finding_kind *kind, uint64_t count);

static inline void reader_report(const struct record_reader *reader,
                                 const struct finding_kind *kind, uint64_t count)
{
    stream_report(reader->slices.directory, reader->format.stream, kind, count);
}
