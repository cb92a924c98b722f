#include "client/analyze/communication_files.h"
#include "client/cli/captures.h"
#include "client/cli/commands.h"
#include "client/export/publish.h"
#include "client/export/verdict.h"
#include "client/parse/parsed.h"
#include "common/log.h"

static void stage_analysis(struct stage *stage, const struct capture *capture,
                           const struct options *options)
{
    struct verdict verdict;

    verdict_make(&verdict, capture, stage);
    verdict_log(&verdict);

    const struct analysis_request request = {
        .times = !options->rules || options->rules & OPTION_RULE_COMMUNICATION,
        .matrix = !options->rules || options->rules & OPTION_RULE_COMMUNICATION_MATRIX,
        .json = options->type == OPTION_TYPE_TEXT,
        .simulated = verdict.simulated,
    };

    if (!communication_write_files(capture, &request, stage))
        log_warning(
            "There is nothing to analyse: %s.",
            capture->collective_infos.count && capture->level0
                ? "level 0 does not describe the tasks of collectives. Collect with --task-time=l1"
                : "the capture holds no collective with its tasks");
    staged_file_publish(verdict.file, stage->directory);
    verdict_free(&verdict);
}

static bool analyze_into(struct stage *stage, const struct options *options, struct error *error)
{
    struct parsed parsed;

    if (!stage_claim(stage, error) || !parsed_read(&parsed, stage->directory, error))
        return false;
    stage_analysis(stage, parsed.capture, options);
    parsed_free(&parsed);
    return publish_analysis(stage, error) &&
           (!options->clear || captures_clear(stage->directory, error));
}

static int analyze_one(const char *path, const struct options *options)
{
    struct stage stage;
    struct error error;

    captures_log_start("analyze", path);
    stage_init(&stage, path);

    bool done = analyze_into(&stage, options, &error);

    stage_free(&stage);
    if (!done)
        return captures_fail(&error);
    captures_log_done("analyze", path);
    return 0;
}

int command_analyze(const struct options *options)
{
    return captures_command(options, analyze_one);
}
