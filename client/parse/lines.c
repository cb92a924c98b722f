#include "client/parse/lines.h"

#include "client/parse/decimal.h"
#include "client/parse/stream.h"
#include "common/text.h"

#define BLANKS " \t\r"

enum {
    MICRO = 1000000
};

static const struct finding_kind unreadable = {"bad_sample_line", "lines of samples",
                                               "skipped as cut or damaged", true};

struct reader {
    bool (*take)(void *context, struct words *line);
    void *context;
    struct byte_list begun; /* the start of a line that goes on in the next slice */
    uint64_t skipped;
};

static void take_line(struct reader *reader, char *text)
{
    struct words line;
    char *rest;

    line.count = 0;
    for (char *word = strtok_r(text, BLANKS, &rest); word && line.count < LINE_MAX_WORDS;
         word = strtok_r(NULL, BLANKS, &rest))
        line.at[line.count++] = word;
    if (line.count && !reader->take(reader->context, &line))
        reader->skipped++;
}

/* A line without its end may have lost digits. */
static void drop_begun_line(struct reader *reader)
{
    reader->skipped += reader->begun.count > 0;
    reader->begun.count = 0;
}

static void take_slice(void *context, char *bytes, size_t size, const struct slice_cursor *cursor)
{
    struct reader *reader = context;
    const char *limit = bytes + size;

    if (!cursor->continues)
        drop_begun_line(reader);
    bytes += text_bom_length(bytes);
    for (char *end; (end = memchr(bytes, '\n', (size_t)(limit - bytes))); bytes = end + 1) {
        *end = '\0';
        if (reader->begun.count)
            bytes_add(&reader->begun, bytes, (size_t)(end + 1 - bytes));
        take_line(reader, reader->begun.count ? reader->begun.items : bytes);
        reader->begun.count = 0;
    }
    bytes_add(&reader->begun, bytes, (size_t)(limit - bytes));
}

void lines_read(const struct directory *directory, const char *stream,
                bool (*take)(void *context, struct words *line), void *context)
{
    struct reader reader = {.take = take, .context = context};

    stream_each_slice(directory, stream, take_slice, &reader);
    drop_begun_line(&reader);
    stream_report(directory, stream, &unreadable, reader.skipped);
    array_free(&reader.begun);
}

bool words_integer(const struct words *line, size_t place, uint64_t *value)
{
    return place < line->count && text_to_u64(line->at[place], value);
}

bool words_real(const struct words *line, size_t place, double *value)
{
    int64_t millionths;
    const char *end =
        place < line->count ? decimal_read(line->at[place], MICRO, &millionths) : NULL;

    if (!end || *end)
        return false;
    *value = (double)millionths / MICRO;
    return true;
}
