/*
 * System calls in the columns of perf trace, and the thread library's calls in those of ltrace.
 * Both tools print other things between the calls, so a line that does not begin like one is no
 * damage.
 */
#include "client/base/sort.h"
#include "client/parse/decimal.h"
#include "client/parse/usage_decoders.h"
#include "common/clock.h"
#include "common/json_read.h"
#include "common/text.h"

#include <stdlib.h>

enum {
    LTRACE_THREAD_WORD = 1,
    LTRACE_TIME_WORD = 2,
    LTRACE_NAME_WORD = 3,
};

struct reader {
    struct usage *usage;
    struct capture *capture;
    bool anchored;
    int64_t offset; /* from the lines' clock to the epoch */
};

DEFINE_SORT(sort_calls, struct os_call, a->start < b->start)

static bool add_call(struct reader *reader, int64_t start, int64_t duration, uint32_t thread,
                     const char *name)
{
    size_t length = strspn(name, TEXT_NAME_CHARACTERS);

    if (length)
        *array_push(&reader->usage->calls) = (struct os_call){
            .start = time_clamp(start),
            .end = time_clamp((__int128)start + duration),
            .thread = thread,
            .name = pool_add(&reader->capture->strings, name, length),
        };
    return length > 0;
}

/* "name(", after "command/thread" unless the process has one thread. */
static bool add_system_call(struct reader *reader, const struct words *line, size_t place,
                            int64_t start, int64_t duration)
{
    uint32_t thread = reader->capture->pid;

    for (; place < line->count && !strchr(line->at[place], '('); place++) {
        const char *slash = strrchr(line->at[place], '/');

        if (slash)
            thread = (uint32_t)strtoul(slash + 1, NULL, 10);
    }
    return place < line->count && add_call(reader, start, duration, thread, line->at[place]);
}

/* "<ms> (<ms> ms): command/thread name(...". A call that has not returned has no duration. */
static bool take_system_call(void *context, struct words *line)
{
    struct reader *reader = context;
    int64_t start, duration;

    if (!decimal_read(line->at[0], NS_PER_MS, &start))
        return true;
    if (line->count < 3 || line->at[1][0] != '(')
        return false;

    size_t place = line->at[1][1] ? 1 : 2;
    const char *digits = line->at[place] + (place == 1);

    if (!decimal_read(digits, NS_PER_MS, &duration))
        return *digits == ')';
    /* perf's clock is not in the capture, so the vendor's first call stands for the start. */
    if (!reader->anchored)
        reader->offset = reader->capture->host.begin - start;
    reader->anchored = true;
    return add_system_call(reader, line, place + 2, time_clamp((__int128)start + reader->offset),
                           duration);
}

/* "[pid <thread>] <epoch s> caller->name(...) = 0 <<s>>", or "<... name resumed>" at its return. */
static bool take_library_call(void *context, struct words *line)
{
    const char *last = line->at[line->count - 1];
    int64_t time, duration;

    if (line->count <= LTRACE_NAME_WORD + 1 || !text_equal(line->at[0], "[pid") || *last != '<' ||
        !decimal_read(last + 1, NS_PER_S, &duration))
        return true;
    if (!decimal_read(line->at[LTRACE_TIME_WORD], NS_PER_S, &time))
        return false;

    const char *arrow = strstr(line->at[LTRACE_NAME_WORD], "->");

    return add_call(context, arrow ? time : time_clamp(time - duration), duration,
                    (uint32_t)strtoul(line->at[LTRACE_THREAD_WORD], NULL, 10),
                    arrow ? arrow + strlen("->") : line->at[LTRACE_NAME_WORD + 1]);
}

void usage_parse_calls(struct usage *usage, struct capture *capture)
{
    struct reader reader = {
        .usage = usage,
        .capture = capture,
        .anchored =
            text_equal(json_member_text(capture->host.sample, HOST_KEY_CALL_CLOCK), HOST_RAW_CLOCK),
        .offset = capture->host.clock.wall_offset,
    };

    lines_read(&capture->host, HOST_STREAM_SYSCALLS, take_system_call, &reader);
    lines_read(&capture->host, HOST_STREAM_PTHREAD_CALLS, take_library_call, &reader);
    sort_calls(usage->calls.items, usage->calls.count);
}
