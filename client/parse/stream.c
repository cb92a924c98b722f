#include "client/parse/stream.h"

#include "common/io.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Small enough to stay in the processor's cache between the read and the decoding. */
#define BUFFER_SIZE (128 * KIB)
#define DONE_TEXT_SIZE 64
#define DONE_SIZE_KEY "filesize:"

const struct finding_kind finding_unknown_record = {"unknown_record", "records",
                                                    "skipped for an unknown type", true};
const struct finding_kind finding_overrun_count = {
    "overrun_count", "records", "skipped for a count larger than the record", true};

static const struct finding_kind missing_slice = {"missing_slice", "slices", "missing", true};
static const struct finding_kind unreadable_slice = {"unreadable_slice", "slices",
                                                     "that could not be read", true};
static const struct finding_kind cut_slice = {"cut_slice", "bytes",
                                              "missing from the end of a slice", true};
const struct finding_kind finding_partial_record = {"partial_record", "bytes",
                                                    "skipped as part of a record", true};
static const struct finding_kind bad_magic = {"bad_magic", "bytes",
                                              "skipped for a bad magic number", true};

static const char *const prefixes[] = {"unaging.", "aging.", ""};

void stream_report(const struct directory *directory, const char *stream,
                   const struct finding_kind *kind, uint64_t count)
{
    findings_add(directory->findings, kind, count, "%s/data/%s", directory->name, stream);
}

static bool step(struct slice_cursor *cursor)
{
    const struct directory *directory = cursor->directory;
    size_t next = cursor->slice ? (size_t)(cursor->slice - directory->slices.items) + 1 : 0;

    for (; cursor->prefix < COUNT_OF(prefixes); cursor->prefix++, next = 0) {
        const char *prefix = prefixes[cursor->prefix];

        for (; next < directory->slices.count; next++) {
            cursor->slice = &directory->slices.items[next];
            cursor->unaging = cursor->prefix == 0;
            if (text_starts_with(cursor->slice->stream, prefix) &&
                text_equal(cursor->slice->stream + strlen(prefix), cursor->stream))
                return true;
        }
    }
    return false;
}

uint64_t stream_size(const struct directory *directory, const char *stream)
{
    struct slice_cursor cursor = {.directory = directory, .stream = stream};
    uint64_t size = 0;

    while (step(&cursor))
        size += cursor.slice->size;
    return size;
}

void stream_ignore(const struct directory *directory, const char *stream)
{
    struct slice_cursor cursor = {.directory = directory, .stream = stream};

    while (step(&cursor))
        cursor.slice->read = true;
}

/* Not blocking, in case someone has put a FIFO in a slice's place. */
static int open_file(const struct directory *directory, const char *file)
{
    return openat(directory->data_fd, file, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

static uint64_t bytes_cut_from(const struct directory *directory, const struct slice *slice)
{
    char path[NAME_MAX + sizeof DONE_SUFFIX];
    char text[DONE_TEXT_SIZE] = "";

    snprintf(path, sizeof path, "%s" DONE_SUFFIX, slice->file);
    int fd = open_file(directory, path);
    bool readable = fd >= 0 && read(fd, text, sizeof text - 1) > 0;
    io_close(&fd);
    const char *key = readable ? strstr(text, DONE_SIZE_KEY) : NULL;
    uint64_t written = key ? strtoull(key + strlen(DONE_SIZE_KEY), NULL, 10) : 0;
    return written > slice->size ? written - slice->size : 0;
}

/* Moves on, and reports what is missing between the slices unless another reader has. */
static bool next_slice(struct slice_cursor *cursor)
{
    const struct slice *before = cursor->slice;

    if (!step(cursor))
        return false;
    struct slice *slice = cursor->slice;
    bool same_stream = before && text_equal(before->stream, slice->stream);
    uint64_t expected = same_stream ? before->number + 1 : 0;
    uint64_t missing = (slice->number > expected ? slice->number - expected : 0) + slice->absent;
    uint64_t cut = slice->absent ? 0 : bytes_cut_from(cursor->directory, slice);

    cursor->continues = same_stream && !missing && !cursor->cut;
    cursor->cut = cut > 0 || slice->absent;
    if (!atomic_exchange(&slice->read, true)) {
        stream_report(cursor->directory, slice->stream, &missing_slice, missing);
        stream_report(cursor->directory, slice->file, &cut_slice, cut);
    }
    return true;
}

static void give_up_slice(struct slice_cursor *cursor, const char *reason)
{
    findings_add(cursor->directory->findings, &unreadable_slice, 1, "%s/data/%s: %s",
                 cursor->directory->name, cursor->slice->file, reason);
    cursor->cut = true;
}

/* Fills `bytes` unless the slice ends first, in which case it is closed. */
static size_t read_slice(struct slice_cursor *cursor, int *fd, uint8_t *bytes, size_t size)
{
    size_t filled = 0;

    while (*fd >= 0 && filled < size) {
        ssize_t got = read(*fd, bytes + filled, size - filled);

        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            give_up_slice(cursor, strerror(errno));
        if (got <= 0)
            io_close(fd);
        else
            filled += (size_t)got;
    }
    return filled;
}

static int open_slice(struct slice_cursor *cursor)
{
    if (cursor->slice->absent)
        return -1;
    int fd = open_file(cursor->directory, cursor->slice->file);

    if (fd < 0) {
        give_up_slice(cursor, strerror(errno));
    } else if (cursor->slice->size == 0) {
        uint8_t byte;

        /* It was listed as empty, so anything that it gives is not a plain file's. */
        if (read_slice(cursor, &fd, &byte, 1))
            give_up_slice(cursor, "not a finished regular file");
        io_close(&fd);
    }
    return fd;
}

void stream_each_slice(const struct directory *directory, const char *stream,
                       void (*take)(void *context, char *bytes, size_t size,
                                    const struct slice_cursor *cursor),
                       void *context)
{
    struct slice_cursor cursor = {.directory = directory, .stream = stream};
    struct byte_list bytes = {0};

    while (next_slice(&cursor)) {
        int fd = open_slice(&cursor);
        char *text = array_reserve(&bytes, cursor.slice->size + 1);
        size_t size = read_slice(&cursor, &fd, (uint8_t *)text, cursor.slice->size);

        io_close(&fd);
        text[size] = '\0';
        take(context, text, size, &cursor);
    }
    array_free(&bytes);
}

struct record_reader reader_open(const struct directory *directory,
                                 const struct record_format *format)
{
    return (struct record_reader){
        .format = *format,
        .slices = {.directory = directory, .stream = format->stream},
        .fd = -1,
    };
}

static void reader_close(struct record_reader *reader)
{
    reader_report(reader, &bad_magic, reader->bad_bytes);
    reader_report(reader, &finding_partial_record, reader->partial_bytes);
    io_close(&reader->fd);
    free(reader->buffer);
    reader->at = reader->end = reader->buffer = NULL;
    reader->bad_bytes = reader->partial_bytes = 0;
    reader->slices.prefix = COUNT_OF(prefixes);
}

static size_t held(const struct record_reader *reader)
{
    return (size_t)(reader->end - reader->at);
}

static void drop_partial(struct record_reader *reader, size_t size)
{
    reader->partial_bytes += size;
    reader->at += size;
}

static void fill(struct record_reader *reader)
{
    size_t kept = held(reader);

    if (!reader->buffer)
        reader->buffer = xmalloc(BUFFER_SIZE);
    else
        memmove(reader->buffer, reader->at, kept);
    kept += read_slice(&reader->slices, &reader->fd, reader->buffer + kept, BUFFER_SIZE - kept);
    reader->at = reader->buffer;
    reader->end = reader->buffer + kept;
}

/* Whether a record begins at `offset`, as far as the one after it can tell. */
static bool next_agrees(const struct record_reader *reader, size_t offset)
{
    size_t next = offset + reader->format.size;

    return next + reader->format.magic_offset + sizeof reader->format.magic > held(reader) ||
           reader_has_magic(reader, reader->at + next);
}

/* Device records may straddle two slices, host records never do. */
static bool enter_next_slice(struct record_reader *reader)
{
    bool more = next_slice(&reader->slices);
    bool straddles = reader->slices.directory->device != HOST_DEVICE;

    if (held(reader) && !(more && straddles && reader->slices.continues))
        drop_partial(reader, held(reader));
    if (!more)
        return false;
    size_t carried = held(reader);
    reader->fd = open_slice(&reader->slices);
    fill(reader);
    if (!straddles)
        reader->lost = false;
    else if (!reader->slices.continues)
        reader->lost = reader->slices.slice->number > 0;
    if (carried && !next_agrees(reader, 0)) {
        drop_partial(reader, carried);
        reader->lost = true;
    }
    return true;
}

const void *reader_recover(struct record_reader *reader)
{
    const size_t size = reader->format.size;

    for (;;) {
        if (held(reader) < 3 * size && reader->fd >= 0)
            fill(reader);
        if (held(reader) < size) {
            if (enter_next_slice(reader))
                continue;
            reader_close(reader);
            return NULL;
        }
        const uint8_t *record = reader->at;
        bool marked = reader_has_magic(reader, record);
        if (marked && (!reader->lost || next_agrees(reader, 0))) {
            reader->lost = false;
            reader->at += size;
            return record;
        }
        /* One spoiled record is stepped over; otherwise the next one is sought byte by byte. */
        reader->lost = reader->lost || !next_agrees(reader, 0);
        size_t skipped = reader->lost ? 1 : size;
        reader->bad_bytes += skipped;
        reader->at += skipped;
    }
}
