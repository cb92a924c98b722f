/* A trace may be gigabytes long, so its events are found by their braces and parsed one by one. */
#include "client/op/pipes.h"
#include "client/op/simulator/opcodes.h"
#include "client/op/simulator/saved.h"
#include "client/parse/directory.h"
#include "common/text.h"

#include <errno.h>
#include <stdio.h>

enum {
    EVENT_DEPTH = 3, /* in the document, in its list of events */
    MAX_EVENT_BYTES = 16 << 20,
};

struct splitter {
    FILE *file;
    unsigned depth;
    bool closed;
    struct byte_list event;
};

static void keep(struct splitter *splitter, int character)
{
    if (splitter->depth >= EVENT_DEPTH && splitter->event.count < MAX_EVENT_BYTES)
        *array_push(&splitter->event) = (char)character;
}

static void take_string(struct splitter *splitter)
{
    bool escaped = false;

    for (int character; (character = getc_unlocked(splitter->file)) != EOF;) {
        keep(splitter, character);
        if (character == '"' && !escaped)
            return;
        escaped = character == '\\' && !escaped;
    }
}

static bool next_event(struct splitter *splitter)
{
    splitter->event.count = 0;
    for (int character; !splitter->closed && (character = getc_unlocked(splitter->file)) != EOF;) {
        splitter->depth += character == '{' || character == '[';
        keep(splitter, character);
        if (character == '"')
            take_string(splitter);
        if ((character != '}' && character != ']') || !splitter->depth)
            continue;
        splitter->closed = --splitter->depth == 0;
        if (splitter->depth == EVENT_DEPTH - 1)
            return true;
    }
    return false;
}

static const char *pipe_name(const cJSON *event)
{
    int64_t process = metadata_integer(event, "pid", -1);

    for (enum pipe pipe = 0; pipe < PIPE_COUNT; pipe++)
        if (pipe_rows[pipe].process == process)
            return pipe_rows[pipe == PIPE_SCALAR_LOAD_STORE ? PIPE_SCALAR : pipe].name;
    return pipe_rows[PIPE_ALL].name;
}

static bool describe(const cJSON *json, struct saved_event *event)
{
    const cJSON *arguments = cJSON_GetObjectItem(json, "args");

    *event = (struct saved_event){
        .name = metadata_text(json, "name"),
        .pipe = pipe_name(json),
        .address = metadata_text(arguments, "pc_addr"),
        .code = metadata_text(arguments, "code"),
        .detail = metadata_text(arguments, "detail"),
        .start_us = cJSON_GetNumberValue(cJSON_GetObjectItem(json, "ts")),
        .duration_us = cJSON_GetNumberValue(cJSON_GetObjectItem(json, "dur")),
    };
    if (!text_equal(metadata_text(json, "ph"), "X") ||
        !(event->start_us >= 0 && event->duration_us >= 0))
        return false;
    event->synchronises = opcode_synchronises(event->name);
    return true;
}

bool saved_events_read(const char *trace_path,
                       bool (*take)(void *context, const struct saved_event *event), void *context,
                       struct error *error)
{
    struct splitter splitter = {.file = fopen(trace_path, "re")};
    bool wanted = true, valid = true;

    if (!splitter.file)
        return error_set(error, errno == ENOENT ? ERROR_NOT_FOUND : ERROR_SYSTEM,
                         "Cannot open %s: %s.", trace_path, strerror(errno));
    while (wanted && valid && next_event(&splitter)) {
        cJSON *json = cJSON_ParseWithLength(splitter.event.items, splitter.event.count);
        struct saved_event event;

        valid = json;
        if (valid && describe(json, &event))
            wanted = take(context, &event);
        cJSON_Delete(json);
    }
    array_free(&splitter.event);
    fclose(splitter.file);
    return !wanted || (valid && splitter.closed) ||
           error_set(error, ERROR_INVALID, "%s is cut or damaged.", trace_path);
}
