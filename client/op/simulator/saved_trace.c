#include "client/op/simulator/saved_trace.h"

#include "client/base/json_scan.h"
#include "client/base/sort.h"
#include "client/op/pipes.h"
#include "client/op/result_file.h"
#include "client/op/simulator/opcodes.h"
#include "common/io.h"
#include "common/json_read.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <math.h>
#include <stdlib.h>

struct interval {
    double start;
    double end;
    string_id pipe;
};

struct measuring {
    struct pool *strings;
    struct ARRAY_OF(struct interval) work;
    double first_start;
    double last_end;
};

DEFINE_SORT(sort_intervals, struct interval,
            a->pipe != b->pipe ? a->pipe < b->pipe : a->start < b->start)

static enum pipe pipe_of_event(const cJSON *event)
{
    int64_t process = json_member_integer(event, "pid", -1);

    for (enum pipe pipe = 0; pipe < PIPE_COUNT; pipe++)
        if (pipe_rows[pipe].process == process)
            return pipe == PIPE_SCALAR_LOAD_STORE ? PIPE_SCALAR : pipe;
    return PIPE_ALL;
}

static void take_event(struct measuring *measuring, const cJSON *event)
{
    double start = cJSON_GetNumberValue(cJSON_GetObjectItem(event, "ts"));
    double duration = cJSON_GetNumberValue(cJSON_GetObjectItem(event, "dur"));
    enum pipe pipe = pipe_of_event(event);

    if (!text_equal(json_member_text(event, "ph"), "X") || !(start >= 0 && duration >= 0) ||
        pipe == PIPE_CACHE_MISS || pipe == PIPE_USER_MARK)
        return;
    measuring->first_start = fmin(measuring->first_start, start);
    measuring->last_end = fmax(measuring->last_end, start + duration);
    if (!opcode_synchronises(json_member_text(event, "name")))
        *array_push(&measuring->work) = (struct interval){
            start, start + duration, pool_add_cstr(measuring->strings, pipe_rows[pipe].name)};
}

/* A trace may be gigabytes long, so its events are parsed one by one. */
static bool read_events(struct measuring *measuring, const char *path, struct error *error)
{
    struct io_mapping file;
    struct string text;

    if (!io_map_file(path, &file, error))
        return false;

    struct json_scan scan = {file.bytes, file.bytes + file.size};
    bool valid = json_scan_enter_list(&scan, "traceEvents");

    while (valid && !json_scan_take(&scan, ']')) {
        cJSON *event =
            json_scan_value(&scan, &text) ? cJSON_ParseWithLength(text.text, text.length) : NULL;

        valid = event;
        if (valid)
            take_event(measuring, event);
        cJSON_Delete(event);
    }
    io_unmap(&file);
    return valid || error_set(error, ERROR_INVALID, "%s is cut or damaged.", path);
}

bool saved_trace_read(struct saved_core *core, struct pool *strings, const char *directory,
                      struct error *error)
{
    struct measuring measuring = {.strings = strings, .first_start = INFINITY};
    char *path = xasprintf("%s/" TRACE_FILE_NAME, directory);
    bool readable = read_events(&measuring, path, error);
    struct saved_pipe *pipe = NULL;
    double covered = 0;

    sort_intervals(measuring.work.items, measuring.work.count);
    array_each (interval, &measuring.work) {
        if (!pipe || pipe->name != interval->pipe) {
            pipe = array_push(&core->pipes);
            *pipe = (struct saved_pipe){.name = interval->pipe};
            covered = 0;
        }
        pipe->busy_us += fmax(0, interval->end - fmax(covered, interval->start));
        covered = fmax(covered, interval->end);
    }
    core->duration_us = fmax(0, measuring.last_end - measuring.first_start);
    array_free(&measuring.work);
    free(path);
    return readable;
}
