#include "client/base/stage.h"
#include "client/cli/captures.h"
#include "client/cli/commands.h"
#include "client/cli/survey.h"
#include "client/export/export.h"
#include "client/report/report.h"
#include "common/log.h"

static unsigned kinds_of(const struct options *options)
{
    static const unsigned formats[OUTPUT_KINDS] = {
        [OUTPUT_SUMMARY] = OPTION_FORMAT_CSV, [OUTPUT_TIMELINE] = OPTION_FORMAT_TIMELINE,
        [OUTPUT_DATABASE] = OPTION_FORMAT_DB, [OUTPUT_PERFETTO] = OPTION_FORMAT_PERFETTO,
        [OUTPUT_REPORT] = OPTION_FORMAT_HTML,
    };
    unsigned wanted = options->formats, kinds = 0;

    if (!wanted)
        wanted = OPTION_FORMAT_DB |
                 (options->type == OPTION_TYPE_DB ? 0 : OPTION_FORMAT_CSV | OPTION_FORMAT_TIMELINE);
    for (unsigned kind = 0; kind < OUTPUT_KINDS; kind++)
        kinds |= wanted & formats[kind] ? 1U << kind : 0;
    return kinds;
}

static bool refuse_idle(const char *option, const char *output, const char *format,
                        struct error *error)
{
    return error_set(error, ERROR_INVALID,
                     "The argument --%s applies to %s, which this export leaves out. Remove it, or "
                     "name %s in --formats.",
                     option, output, format);
}

static bool check_outputs(const struct options *options, unsigned kinds, struct error *error)
{
    bool summaries = kinds & 1U << OUTPUT_SUMMARY;

    if (options->type == OPTION_TYPE_DB && kinds != 1U << OUTPUT_DATABASE)
        return error_set(error, ERROR_INVALID,
                         "The argument --type=db asks for the database alone, and --formats for "
                         "more. Remove one of them.");
    if (options->summary_format == OPTION_SUMMARY_JSON && !summaries)
        return refuse_idle("summary-format", "the summaries", "csv", error);
    if (options->csv_names == OPTION_CSV_NAMES_VERBATIM && !summaries)
        return refuse_idle("csv-names", "the summaries", "csv", error);
    if (options->reports &&
        !(kinds & (1U << OUTPUT_TIMELINE | 1U << OUTPUT_PERFETTO | 1U << OUTPUT_REPORT)))
        return refuse_idle("reports", "the timeline", "timeline", error);
    return true;
}

/* A run has warned that these options are useless with it. */
static bool read_part(const struct options *options, struct export_request *request,
                      struct error *error)
{
    if (options->mode != MODE_EXPORT)
        return true;
    if (options->time_range && options->model_id.given)
        return error_set(error, ERROR_INVALID,
                         "The arguments --time-range and --iteration-id each choose a part of the "
                         "capture. Give one of them.");
    request->by_iteration = options->model_id.given;
    request->model_id = (uint32_t)options->model_id.value;
    request->iteration_id = (uint32_t)options->iteration_id.value;
    return !options->time_range || request_set_time_range(request, options->time_range, error);
}

static bool read_request(const struct options *options, struct export_request *request,
                         struct error *error)
{
    *request = (struct export_request){
        .kinds = kinds_of(options),
        .json_summaries = options->summary_format == OPTION_SUMMARY_JSON,
        .verbatim_names = options->csv_names == OPTION_CSV_NAMES_VERBATIM,
        .write_report = report_of_export,
    };
    return check_outputs(options, request->kinds, error) && read_part(options, request, error) &&
           (!options->reports || request_set_reports(request, options->reports, error));
}

/* Read once, since --reports may name a pipe, or a file that the application then changes. */
static struct export_request checked_request;

bool command_export_check(const struct options *options, struct error *error)
{
    return checked_request.kinds || read_request(options, &checked_request, error);
}

static int export_one(const char *path, const struct options *options)
{
    struct error error;
    bool complete;
    bool clear = options->clear && options->mode == MODE_EXPORT;

    captures_log_start("export", path);
    if (!export_capture(path, &checked_request, &complete, &error) ||
        (clear && !captures_clear(path, &error)))
        return captures_fail(&error);
    captures_log_done("export", path);
    return options->strict && !complete ? EXIT_INCOMPLETE : 0;
}

static int export_and_query(const char *path, const struct options *options)
{
    return captures_then_query(export_one(path, options), path, options);
}

int command_export(const struct options *options)
{
    struct error error;

    return command_export_check(options, &error) ? captures_command(options, export_one)
                                                 : captures_fail(&error);
}

/* Several captures are exported by processes of their own, so those must be read again. */
static int export_with_stats(const struct options *options, char *const *captures, size_t count)
{
    struct group_list groups = {0};
    struct survey survey = {.groups = &groups};

    checked_request.inspect = count == 1 ? survey_export : NULL;
    checked_request.context = &survey;

    int status = captures_run(captures, count, export_and_query, options);

    checked_request.inspect = NULL;
    checked_request.context = NULL;
    if (status != EXIT_OTHER &&
        (count == 1 || survey_captures(&survey, captures, count, NULL, &(struct error){0})))
        command_stats_collected(&survey);
    survey_free(&survey);
    return status;
}

int command_export_collected(const struct options *options, char *const *captures, size_t count,
                             bool with_stats)
{
    struct error error;

    if (!command_export_check(options, &error))
        return captures_fail(&error);

    int status = with_stats ? export_with_stats(options, captures, count)
                            : captures_run(captures, count, export_and_query, options);

    if (status != EXIT_OTHER)
        captures_log_finished(captures, count);
    else
        log_info("The raw data is kept. Once the cause is removed, run msprof --export=on "
                 "--output=DIR on it.");
    return status;
}
