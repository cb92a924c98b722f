#include "client/export/export.h"

#include "client/export/outputs.h"
#include "client/export/publish.h"
#include "client/export/verdict.h"
#include "client/parse/parsed.h"
#include "common/log.h"

#include <stdlib.h>

/* From the earliest start to the latest end of the chosen iteration on any device. */
static struct window iteration_window(const struct capture *capture)
{
    struct window window = {INT64_MAX, 0};

    array_each (device, &capture->devices) {
        array_each (iteration, &device->iterations) {
            if (iteration->model == capture->iteration.model &&
                iteration->number == capture->iteration.number)
                window = (struct window){MIN_OF(window.from, iteration->start),
                                         MAX_OF(window.to, iteration->end)};
        }
    }
    return window;
}

static bool choose_part(struct parsed *parsed, const struct export_request *request,
                        struct window *window, struct error *error)
{
    if (request->by_time) {
        bool kept = parsed_restrict(parsed, request->range.from, request->range.to, error);

        *window = (struct window){parsed->kept.start, parsed->kept.end};
        return kept;
    }
    if (!request->by_iteration)
        return true;
    if (!capture_select_iteration(parsed->capture, request->model_id, request->iteration_id, error))
        return false;
    *window = iteration_window(parsed->capture);
    system_restrict(&parsed->system, window->from, window->to);
    usage_restrict(&parsed->usage, window->from, window->to);
    return true;
}

bool export_choose(struct export *export, struct parsed *parsed,
                   const struct export_request *request, const struct verdict *verdict,
                   struct error *error)
{
    *export = (struct export){
        .request = request,
        .capture = parsed->capture,
        .system = &parsed->system,
        .framework = &parsed->framework,
        .window = WINDOW_ALL,
        .simulated = verdict->simulated,
        .usage = &parsed->usage,
        .parsed = parsed,
        .verdict = verdict,
    };
    return choose_part(parsed, request, &export->window, error);
}

static void warn_if_empty(const struct stage *stage, const struct export_request *request)
{
    for (const struct staged_file *file = stage->files; file; file = file->next) {
        if (file->kind < OUTPUT_KINDS && file->kind != OUTPUT_DATABASE)
            return;
    }
    if (request->kinds != 1U << OUTPUT_DATABASE)
        log_warning("No summary or timeline was written: %s holds no call, task or sample to show.",
                    request->by_time || request->by_iteration || request->hidden_layers
                        ? "what was chosen"
                        : "the capture");
}

static bool publish_results(struct stage *stage, const struct export_request *request,
                            struct error *error)
{
    char *part = request_part_name(request);
    bool published = publish(stage, request->kinds, part, error);

    if (published)
        warn_if_empty(stage, request);
    free(part);
    return published;
}

static bool stage_results(struct stage *stage, const struct export_request *request,
                          struct verdict *verdict, struct progress *progress, struct error *error)
{
    struct parsed parsed;

    if (!parsed_read(&parsed, stage->directory, error))
        return false;
    verdict_make(verdict, parsed.capture, stage);

    struct export export;
    bool chosen = export_choose(&export, &parsed, request, verdict, error);

    progress->activity = "Writing";
    if (chosen)
        outputs_write(&export, stage, progress);
    parsed_free(&parsed);
    return chosen;
}

static bool export_into(struct stage *stage, const struct export_request *request,
                        struct verdict *verdict, struct error *error)
{
    struct progress progress;

    progress_start(&progress, "Parsing", 1, &stage->written);

    bool staged = stage_results(stage, request, verdict, &progress, error);

    progress_stop(&progress);
    if (!staged)
        return false;
    staged_file_link(verdict->file);
    if (request->kinds && !publish_results(stage, request, error))
        return false;
    staged_file_publish(verdict->file, stage->directory);
    return stage_check(stage, error);
}

bool export_capture(const char *path, const struct export_request *request, bool *complete,
                    struct error *error)
{
    struct stage stage;
    struct verdict verdict = {0};

    stage_init(&stage, path);

    bool done = stage_claim(&stage, error) && export_into(&stage, request, &verdict, error);

    if (done)
        verdict_log(&verdict);
    *complete = verdict_complete(&verdict);
    verdict_free(&verdict);
    stage_free(&stage);
    return done;
}
