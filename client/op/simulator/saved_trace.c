/* A trace may be gigabytes long, so its events are parsed one by one. */
#include "client/base/json_scan.h"
#include "client/op/pipes.h"
#include "client/op/simulator/opcodes.h"
#include "client/op/simulator/saved.h"
#include "common/io.h"
#include "common/json_read.h"
#include "common/text.h"

static const char *pipe_name(const cJSON *event)
{
    int64_t process = json_member_integer(event, "pid", -1);

    for (enum pipe pipe = 0; pipe < PIPE_COUNT; pipe++)
        if (pipe_rows[pipe].process == process)
            return pipe_rows[pipe == PIPE_SCALAR_LOAD_STORE ? PIPE_SCALAR : pipe].name;
    return pipe_rows[PIPE_ALL].name;
}

static bool describe(const cJSON *json, struct saved_event *event)
{
    const cJSON *arguments = cJSON_GetObjectItem(json, "args");

    *event = (struct saved_event){
        .name = json_member_text(json, "name"),
        .pipe = pipe_name(json),
        .address = json_member_text(arguments, "pc_addr"),
        .code = json_member_text(arguments, "code"),
        .detail = json_member_text(arguments, "detail"),
        .start_us = cJSON_GetNumberValue(cJSON_GetObjectItem(json, "ts")),
        .duration_us = cJSON_GetNumberValue(cJSON_GetObjectItem(json, "dur")),
    };
    if (!text_equal(json_member_text(json, "ph"), "X") ||
        !(event->start_us >= 0 && event->duration_us >= 0))
        return false;
    event->synchronises = opcode_synchronises(event->name);
    return true;
}

bool saved_events_read(const char *trace_path,
                       bool (*take)(void *context, const struct saved_event *event), void *context,
                       struct error *error)
{
    struct io_mapping file;
    struct string text;
    bool wanted = true;

    if (!io_map_file(trace_path, &file, error))
        return false;

    struct json_scan scan = {file.bytes, file.bytes + file.size};
    bool valid = json_scan_enter_list(&scan, "traceEvents");

    while (wanted && valid && !json_scan_take(&scan, ']')) {
        cJSON *json =
            json_scan_value(&scan, &text) ? cJSON_ParseWithLength(text.text, text.length) : NULL;
        struct saved_event event;

        valid = json;
        if (valid && describe(json, &event))
            wanted = take(context, &event);
        cJSON_Delete(json);
    }
    io_unmap(&file);
    return valid || error_set(error, ERROR_INVALID, "%s is cut or damaged.", trace_path);
}
