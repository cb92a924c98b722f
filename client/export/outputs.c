#include "client/export/outputs.h"

#include "client/base/workers.h"
#include "client/export/perfetto.h"
#include "client/export/session.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <stdlib.h>

/* One output. A timeline may be that of a layer with a file of its own. */
struct job {
    enum output_kind kind;
    const char *own_file;
    summary_writer *write_summary;
};

struct plan {
    const struct export *export;
    struct stage *stage;
    struct progress *progress;
    struct ARRAY_OF(struct job) jobs;
};

static void write_database(const struct plan *plan)
{
    struct database *db = database_open(stage_create(plan->stage, OUTPUT_DATABASE, "msprof", ".db"),
                                        &plan->export->capture->strings);

    for (database_writer *const *store = database_writers; *store; store++)
        (*store)(plan->export, db);
    database_close(db);
}

static struct staged_file *create_timeline_file(struct stage *stage, const struct job *job)
{
    if (job->kind == OUTPUT_PERFETTO)
        return stage_create(stage, job->kind, "perfetto", ".json.gz");
    return stage_create(stage, job->kind, job->own_file ? job->own_file : "msprof", ".json");
}

static void write_timeline(const struct plan *plan, const struct job *job)
{
    const struct export *export = plan->export;
    struct staged_file *file = create_timeline_file(plan->stage, job);
    struct interval window = timeline_window(export);
    struct timeline *timeline =
        job->kind == OUTPUT_PERFETTO
            ? timeline_open_sink(perfetto_open(file), export->capture->pid, window)
            : timeline_open(file, export->capture->pid, window);

    draw_layers(export, timeline, job->own_file);
    if (timeline->events)
        draw_notice(export, timeline);
    if (!timeline_close(timeline))
        staged_file_discard(file);
}

static void write_summaries(const struct plan *plan, const struct job *job)
{
    const struct export_request *request = plan->export->request;
    struct summaries summaries = {.stage = plan->stage,
                                  .slice_rows = SUMMARY_SLICE_ROWS,
                                  .json = request->json_summaries,
                                  .verbatim = request->verbatim_names,
                                  .simulated = plan->export->simulated};

    job->write_summary(plan->export, &summaries);
}

static void run_job(void *context, size_t index)
{
    const struct plan *plan = context;
    const struct job *job = &plan->jobs.items[index];

    if (plan->stage->error)
        return;
    if (job->kind == OUTPUT_DATABASE)
        write_database(plan);
    else if (job->kind == OUTPUT_SUMMARY)
        write_summaries(plan, job);
    else if (job->kind == OUTPUT_REPORT)
        plan->export->request->write_report(
            plan->export, stage_create(plan->stage, job->kind, "report", ".html"));
    else
        write_timeline(plan, job);
    plan->progress->done++;
}

static void add_job(struct plan *plan, struct job job)
{
    if (plan->export->request->kinds & 1U << job.kind)
        *array_push(&plan->jobs) = job;
}

static bool opens_own_file(const struct layer_writer *layer)
{
    for (const struct layer_writer *before = layer_writers; layer->own_file && before < layer;
         before++) {
        if (before->own_file && text_equal(before->own_file, layer->own_file))
            return false;
    }
    return layer->own_file != NULL;
}

/* As JSON, the summary of steps or of markers would take the name of that layer's own timeline. */
static void rename_namesakes(struct stage *stage, const char *stem)
{
    for (struct staged_file *file = stage->files; file; file = file->next) {
        if (file->kind == OUTPUT_SUMMARY && text_starts_with(file->name, stem)) {
            char *name = xasprintf("%s_summary%s", stem, file->name + strlen(stem));

            free(file->name);
            file->name = name;
        }
    }
}

void outputs_write(const struct export *export, struct stage *stage, struct progress *progress)
{
    struct plan plan = {.export = export, .stage = stage, .progress = progress};

    /* The longest first, so that the threads end together. */
    add_job(&plan, (struct job){.kind = OUTPUT_PERFETTO});
    add_job(&plan, (struct job){.kind = OUTPUT_REPORT});
    add_job(&plan, (struct job){.kind = OUTPUT_DATABASE});
    add_job(&plan, (struct job){.kind = OUTPUT_TIMELINE});
    for (summary_writer *const *write = summary_writers; *write; write++)
        add_job(&plan, (struct job){.kind = OUTPUT_SUMMARY, .write_summary = *write});
    for (const struct layer_writer *layer = layer_writers; layer->draw; layer++) {
        if (opens_own_file(layer))
            add_job(&plan, (struct job){.kind = OUTPUT_TIMELINE, .own_file = layer->own_file});
    }
    progress->total = plan.jobs.count;
    workers_run(plan.jobs.count, run_job, &plan);
    for (const struct layer_writer *layer = layer_writers; layer->draw; layer++) {
        if (export->request->json_summaries && opens_own_file(layer))
            rename_namesakes(stage, layer->own_file);
    }
    array_free(&plan.jobs);
}
