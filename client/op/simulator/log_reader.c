#include "client/op/simulator/log_reader.h"

#include "common/io.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* It stays in the processor's cache, and a mapping of the whole file would count as our memory. */
#define CHUNK_SIZE (256 * KIB)

struct reader {
    line_taker *take;
    void *context;
    struct log_damage *damage;
    const char *path;
    uint64_t line_number;
    bool overlong; /* the start of the current line has been thrown away */
    bool enough;
};

static void add_fault(struct log_fault *total, struct log_fault more)
{
    if (!total->count)
        *total = more;
    else
        total->count += more.count;
}

/* A file that was emptied under its writer begins with NULs. */
static char *skip_filler(char *at, const char *end)
{
    while (at < end && (*at == ' ' || *at == '\t' || !*at))
        at++;
    return at;
}

static void take_line(struct reader *reader, char *at, char *end, bool unfinished)
{
    enum line_verdict verdict = LINE_TAKEN;

    while (end > at && end[-1] == '\r')
        end--;
    *end = '\n';
    if (UNLIKELY(*at != '[')) {
        if (end - at >= 3 && memcmp(at, BYTE_ORDER_MARK, 3) == 0)
            at += 3;
        at = skip_filler(at, end);
    }
    reader->line_number++;
    if (reader->overlong || end - at > LOG_LINE_MAX)
        verdict = LINE_BAD;
    else if (at < end)
        verdict = reader->take(reader->context, &(struct log_line){at, end, unfinished});
    reader->overlong = false;
    reader->enough = verdict == LINE_ENOUGH;
    if (UNLIKELY(verdict == LINE_BAD))
        add_fault(unfinished ? &reader->damage->cut_files : &reader->damage->bad_lines,
                  (struct log_fault){1, reader->path, reader->line_number});
}

/* Takes the whole lines, moves the rest to the front and gives its size. */
static size_t take_lines(struct reader *reader, char *buffer, size_t size)
{
    char *at = buffer, *limit = buffer + size;

    for (char *end; !reader->enough && (end = memchr(at, '\n', (size_t)(limit - at))); at = end + 1)
        take_line(reader, at, end, false);
    at = skip_filler(at, limit);
    if (limit - at > LOG_LINE_MAX) {
        reader->overlong = true;
        return 0;
    }
    memmove(buffer, at, (size_t)(limit - at));
    return (size_t)(limit - at);
}

static bool read_part(struct reader *reader, char *buffer, struct error *error)
{
    int fd = open(reader->path, O_RDONLY | O_CLOEXEC);
    size_t held = 0;
    ssize_t count = fd < 0 ? -1 : 1;

    while (count > 0 && !reader->enough) {
        count = TEMP_FAILURE_RETRY(read(fd, buffer + held, CHUNK_SIZE - held));
        if (count > 0)
            held = take_lines(reader, buffer, held + (size_t)count);
    }
    io_close(&fd);
    if (count < 0)
        return error_errno(error, "Cannot read %s", reader->path);
    if (!reader->enough && (held || reader->overlong))
        take_line(reader, buffer, buffer + held, true);
    return true;
}

bool log_read(const struct log *log, line_taker *take, void *context, struct log_damage *damage,
              struct error *error)
{
    struct reader reader = {.take = take, .context = context, .damage = damage};
    char *buffer = xmalloc(CHUNK_SIZE);
    bool readable = true;

    for (size_t i = 0; i < log->count && readable && !reader.enough; i++) {
        reader.path = log->items[i].path;
        reader.line_number = 0;
        readable = read_part(&reader, buffer, error);
    }
    free(buffer);
    return readable;
}

void log_damage_add(struct log_damage *total, const struct log_damage *more)
{
    add_fault(&total->bad_lines, more->bad_lines);
    add_fault(&total->cut_files, more->cut_files);
    total->unpaired += more->unpaired;
    total->dropped_marks += more->dropped_marks;
}

void log_damage_report(const struct log_damage *damage, struct pool *collected)
{
    if (damage->bad_lines.count)
        simulator_warn(collected,
                       "Log lines that could not be parsed and were skipped: %" PRIu64
                       ". The first is line %" PRIu64 " of %s.",
                       damage->bad_lines.count, damage->bad_lines.line, damage->bad_lines.path);
    if (damage->cut_files.count)
        simulator_warn(collected,
                       "Logs that are cut in the middle of a line, which was skipped: %" PRIu64
                       ". The first is %s.",
                       damage->cut_files.count, damage->cut_files.path);
    if (damage->unpaired)
        simulator_warn(
            collected,
            "Instructions left out because the logs lack their start or their end: %" PRIu64 ".",
            damage->unpaired);
    if (damage->dropped_marks)
        simulator_warn(collected,
                       "User marks left out because they are nested or lack their start or their "
                       "stop: %" PRIu64 ".",
                       damage->dropped_marks);
}
