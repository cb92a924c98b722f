#include "client/report/capture.h"

#include "client/analyze/advice.h"
#include "client/analyze/groups.h"
#include "client/analyze/ranks.h"
#include "client/analyze/split.h"
#include "client/export/export.h"
#include "client/export/session.h"
#include "client/export/verdict.h"
#include "client/parse/parsed.h"
#include "client/report/capture_operators.h"
#include "client/report/capture_timeline.h"
#include "common/clock.h"
#include "common/json_read.h"
#include "common/log.h"

#include <time.h>

/* The operators' own groups come from capture_operators, which adds their metrics. */
static const enum group_key groupings[] = {GROUP_API, GROUP_STREAM, GROUP_MARKER, GROUP_STEP};

static void write_groups(struct contents *contents, const struct parsed *parsed)
{
    struct json_writer *json =
        page_begin_block(contents->page, "%u-groups", contents_next(contents));
    size_t limit = contents_share(contents, BUDGET_ROWS);

    json_open(json, NULL, '[');
    for (size_t i = 0; i < COUNT_OF(groupings); i++) {
        struct group_list groups = groups_of(parsed, groupings[i]);

        json_open(json, NULL, '{');
        json_put_string(json, "name_heading", group_kinds[groups.key].name_heading);
        json_put_string(json, "detail_heading", group_kinds[groups.key].detail_heading);
        json_put_bool(json, "nested", group_kinds[groups.key].nested);
        json_put_string(json, "why_none", groups_why_none(&groups));
        json_put_int(json, "count", (int64_t)groups.groups.count);
        groups_write_json(json, "rows", &groups, limit);
        json_close(json, '}');
        contents->merged |= groups.groups.count > limit;
        groups_free(&groups);
    }
    json_close(json, ']');
    page_end_block(contents->page);
}

static void put_fact(struct json_writer *json, const char *label, const char *text)
{
    if (*text)
        json_put_string(json, label, text);
}

static void write_facts(struct json_writer *json, const struct export *export)
{
    const struct capture *capture = export->capture;
    const cJSON *info = capture_main_directory(capture)->info;
    time_t began = (time_t)(session_span(capture).start / NS_PER_S);
    char date[sizeof("2000-01-01 00:00:00 UTC")];
    struct tm fields;

    json_open(json, "facts", '{');
    if (capture->devices.count)
        put_fact(json, "Chip", capture->chip->name);
    put_fact(json, "Host", json_member_text(info, "hostname"));
    put_fact(json, "Process", json_member_text(info, "pid_name"));
    if (capture->pid)
        json_put_int(json, "Pid", capture->pid);
    if (gmtime_r(&began, &fields) && strftime(date, sizeof(date), "%F %T UTC", &fields))
        put_fact(json, "Collected", date);
    if (capture->iteration.active)
        json_put_int(json, "Only iteration", capture->iteration.number);
    if (capture_is_one_graph(capture))
        json_put_int(json, "Of model", capture->iteration.model);
    json_close(json, '}');
}

static void write_summary(struct contents *contents, const struct export *export)
{
    struct json_writer *json =
        page_begin_block(contents->page, "%u-summary", contents_next(contents));
    const struct verdict *verdict = export->verdict;
    struct advice advice = advice_of(export->parsed);

    json_open(json, NULL, '{');
    write_facts(json, export);
    contents_put_window(json, export->request);
    text_list_put_json(json, "problems", &verdict->problems);
    text_list_put_json(json, "notes", &verdict->notes);
    json_open(json, "devices", '[');
    array_each (device, &export->capture->devices) {
        struct split split = split_of(device);

        json_open(json, NULL, '{');
        split_put_json(json, &split);
        json_put_int(json, "tasks", (int64_t)device->tasks.count);
        json_close(json, '}');
    }
    json_close(json, ']');
    advice_put_json(json, &advice);
    advice_free(&advice);
    json_close(json, '}');
    page_end_block(contents->page);
}

static void write_capture(struct contents *contents, const struct export *export)
{
    struct interval span = session_span(export->capture);
    unsigned number = contents_next(contents);

    write_summary(contents, export);
    write_groups(contents, export->parsed);
    contents->merged |= capture_operators_write(contents->page, export->capture, number,
                                                contents_share(contents, BUDGET_ROWS));
    contents->merged |= capture_timeline_write(contents->page, export, number,
                                               contents_share(contents, BUDGET_BARS));
    contents_add(contents, export->capture->path,
                 (struct part){.kind = "capture",
                               .duration_ns = (double)span.end - (double)span.start,
                               .simulated = export->simulated,
                               .incomplete = !verdict_complete(export->verdict)});
}

void report_of_export(const struct export *export, struct staged_file *file)
{
    struct contents contents;
    struct report_outcome outcome;
    struct error never;

    contents_open(&contents, file, export->capture->path, 1);
    write_capture(&contents, export);
    contents_close(&contents, &outcome, &never);
}

/* What is known of all captures together. */
struct cluster {
    struct ranks ranks;
    struct advice advice;
};

static bool add_capture(struct contents *contents, const char *path,
                        const struct export_request *request, struct cluster *cluster,
                        struct verdict *verdict, struct error *error)
{
    struct parsed parsed;
    struct export export;

    if (!parsed_read(&parsed, path, error))
        return false;
    verdict_make(verdict, parsed.capture, NULL);

    bool chosen = export_choose(&export, &parsed, request, verdict, error);

    if (chosen)
        write_capture(contents, &export);
    if (chosen && contents->sharers > 1) {
        ranks_add(&cluster->ranks, &parsed);
        advice_add(&cluster->advice, &parsed);
    }
    parsed_free(&parsed);
    return chosen;
}

static void write_ranks(struct page *page, struct cluster *cluster)
{
    struct json_writer *json = page_begin_block(page, "ranks");

    ranks_compare(&cluster->ranks);
    advice_finish(&cluster->advice, &cluster->ranks);
    json_open(json, NULL, '{');
    ranks_put_json(json, &cluster->ranks);
    json_put_bool(json, "comparable", cluster->ranks.comparable);
    json_put_bool(json, "several_runs", cluster->ranks.several_runs);
    advice_put_json(json, &cluster->advice);
    json_close(json, '}');
    page_end_block(page);
}

void captures_write(struct contents *contents, const struct report_input *input)
{
    struct cluster cluster = {0};

    contents->sharers = input->capture_count;
    for (size_t i = 0; i < input->capture_count && !contents->stage->error; i++) {
        const char *path = input->captures[i];
        struct verdict verdict = {0};
        struct progress progress;
        struct error error;

        contents_start_progress(contents, &progress);

        bool added = add_capture(contents, path, input->request, &cluster, &verdict, &error);

        progress_stop(&progress);
        if (!added)
            contents_add_failure(contents, &error);
        else if (contents->expected == 1)
            verdict_log(&verdict);
        else if (!verdict_complete(&verdict))
            log_warning("%s is incomplete; the report says why.", path);
        verdict_free(&verdict);
    }
    if (contents->parts.count > 1)
        write_ranks(contents->page, &cluster);
    ranks_free(&cluster.ranks);
    advice_free(&cluster.advice);
}
