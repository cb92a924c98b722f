#include "client/report/contents.h"

#include "common/log.h"
#include "common/path.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <stdlib.h>

void contents_open(struct contents *contents, struct staged_file *file, const char *root,
                   size_t expected)
{
    *contents = (struct contents){.page = page_open(file),
                                  .root = root,
                                  .stage = file->stage,
                                  .expected = expected,
                                  .sharers = expected};
}

void contents_start_progress(const struct contents *contents, struct progress *progress)
{
    progress_start(progress, "Reporting", contents->expected, &contents->stage->written);
    progress->done = contents->parts.count + contents->failures.count;
}

void contents_add(struct contents *contents, const char *path, struct part part)
{
    size_t length = strlen(contents->root);
    bool below = text_starts_with(path, contents->root) && path[length] == '/';

    part.name = xstrdup(below ? path + length + 1 : path_last_name(path));
    part.path = xstrdup(path);
    *array_push(&contents->parts) = part;
}

void contents_add_failure(struct contents *contents, const struct error *error)
{
    if (contents->expected > 1)
        log_error("%s", error->text);
    *array_push(&contents->failures) = xstrdup(error->text);
}

static void write_contents(const struct contents *contents)
{
    struct json_writer *json = page_begin_block(contents->page, "contents");

    json_open(json, NULL, '{');
    json_put_string(json, "version", MSPROF_VERSION);
    json_put_string(json, "root", contents->root);
    json_open(json, "parts", '[');
    array_each (part, &contents->parts) {
        json_open(json, NULL, '{');
        json_put_string(json, "kind", part->kind);
        json_put_string(json, "name", part->name);
        json_put_string(json, "path", part->path);
        json_put_string(json, "kernel", part->kernel ? part->kernel : "");
        json_put_real(json, "duration_ns", part->duration_ns);
        json_put_bool(json, "simulated", part->simulated);
        json_put_bool(json, "incomplete", part->incomplete);
        json_put_bool(json, "only_listed", part->only_listed);
        json_close(json, '}');
    }
    json_close(json, ']');
    text_list_put_json(json, "failures", &contents->failures);
    json_close(json, '}');
    page_end_block(contents->page);
}

bool contents_close(struct contents *contents, struct report_outcome *outcome, struct error *error)
{
    bool shown = contents->parts.count > 0;
    size_t only_listed = 0;

    write_contents(contents);
    page_close(contents->page);
    *outcome = (struct report_outcome){.failed = contents->failures.count};
    if (!shown && contents->failures.count == 1)
        error_format(error, ERROR_INVALID, "%s", contents->failures.items[0]);
    else if (!shown)
        error_format(error, ERROR_INVALID, "Nothing in %s could be read; the lines above say why.",
                     contents->root);
    if (contents->merged)
        log_info("The report merges detail to stay small, and says where. --time-range gives a "
                 "part in full.");
    array_each (part, &contents->parts) {
        outcome->incomplete |= part->incomplete;
        only_listed += part->only_listed;
        free(part->name);
        free(part->path);
        free(part->kernel);
    }
    if (only_listed)
        log_info("To stay small, the report has only the duration of %zu of the launches. "
                 "msprof report on a launch's own directory gives its views.",
                 only_listed);
    array_free(&contents->parts);
    text_list_free(&contents->failures);
    return shown;
}

void contents_put_window(struct json_writer *json, const struct export_request *request)
{
    if (!request->by_time)
        return;
    json_open(json, "window", '[');
    json_put_int(json, NULL, request->range.start);
    json_put_int(json, NULL, request->range.end);
    json_close(json, ']');
}
