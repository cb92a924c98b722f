#include "client/export/export.h"

#include "client/export/outputs.h"
#include "client/export/publish.h"
#include "client/export/verdict.h"
#include "client/parse/parsed.h"
#include "common/log.h"

#include <stdlib.h>

static bool choose_part(struct parsed *parsed, const struct export_request *request,
                        struct error *error)
{
    if (request->by_time)
        return parsed_restrict(parsed, request->range.start, request->range.end, error);
    return !request->by_iteration ||
           parsed_select_iteration(parsed, request->model_id, request->iteration_id, error);
}

bool export_choose(struct export *export, struct parsed *parsed,
                   const struct export_request *request, const struct verdict *verdict,
                   struct error *error)
{
    if (!choose_part(parsed, request, error))
        return false;

    struct interval span = request->by_iteration ? parsed->capture->iteration.span : parsed->kept;

    *export = (struct export){
        .request = request,
        .capture = parsed->capture,
        .system = &parsed->system,
        .framework = &parsed->framework,
        .usage = &parsed->usage,
        .parsed = parsed,
        .window = span,
        .simulated = verdict->simulated,
        .verdict = verdict,
    };
    return true;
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
    if (chosen && request->inspect)
        request->inspect(request->context, &export);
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
