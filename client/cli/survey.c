#include "client/cli/survey.h"

#include "client/cli/command_output.h"
#include "client/cli/terminal.h"
#include "client/export/writers.h"
#include "common/path.h"
#include "common/xalloc.h"

#include <stdlib.h>

enum {
    DEFAULT_ROWS = 10,
    MOST_PROBLEMS_SHOWN = 3,
};

bool survey_check_words(const struct options *options, size_t count, const char *usage,
                        struct error *error)
{
    size_t given = 0;

    while (options->words[given])
        given++;
    return given == count ||
           error_set(error, ERROR_INVALID,
                     "Usage: msprof %s. To profile a program of the command's name, put -- before "
                     "it.",
                     usage);
}

static struct surveyed *begin_capture(struct survey *survey, const char *path)
{
    struct surveyed *capture = array_push(&survey->captures);

    *capture = (struct surveyed){.path = xstrdup(path)};
    return capture;
}

static void take_figures(struct survey *survey, struct surveyed *capture,
                         const struct parsed *parsed)
{
    capture->read = true;
    capture->chip = parsed->capture->chip->name;
    capture->level0 = parsed->capture->level0;
    if (survey->groups)
        groups_add(survey->groups, parsed);
    if (survey->advice)
        advice_add(survey->advice, parsed);
    ranks_add(&survey->ranks, parsed);
}

static void finish(struct survey *survey)
{
    if (survey->groups)
        groups_finish(survey->groups);
    ranks_compare(&survey->ranks);
    if (survey->advice)
        advice_finish(survey->advice, &survey->ranks);
}

void survey_export(void *survey, const struct export *export)
{
    struct surveyed *capture = begin_capture(survey, export->capture->path);

    verdict_make(&capture->verdict, export->capture, NULL);
    take_figures(survey, capture, export->parsed);
    finish(survey);
}

static bool read_capture(struct survey *survey, struct surveyed *capture,
                         const struct export_request *part, struct error *error)
{
    struct parsed parsed;

    if (!parsed_inspect(&parsed, capture->path, error))
        return false;
    verdict_make(&capture->verdict, parsed.capture, NULL);

    bool kept =
        !part->by_time || parsed_restrict(&parsed, part->range.start, part->range.end, error);

    if (kept)
        take_figures(survey, capture, &parsed);
    parsed_free(&parsed);
    return kept;
}

bool survey_captures(struct survey *survey, char *const *paths, size_t count,
                     const char *time_range, struct error *error)
{
    struct export_request part = {0};

    if (time_range && !request_set_time_range(&part, time_range, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct surveyed *capture = begin_capture(survey, paths[i]);

        if (!read_capture(survey, capture, &part, error)) {
            text_list_format(&capture->verdict.problems, "Left out: %s", error->text);
            survey->unreadable++;
        }
    }
    finish(survey);
    return survey->unreadable < count;
}

int survey_command(struct survey *survey, const struct options *options, const char *usage,
                   survey_printer *print)
{
    struct text_list paths = {0};
    struct error error;
    int status;

    if (survey_check_words(options, 1, usage, &error) &&
        captures_find(options->words[0], "DIR", &paths, &error) &&
        survey_captures(survey, paths.items, paths.count, options->time_range, &error)) {
        print(survey, options);
        status = survey_status(survey, options);
    } else {
        status = command_fail(options, &error);
    }
    text_list_free(&paths);
    survey_free(survey);
    return status;
}

static size_t count_problems(const struct survey *survey)
{
    size_t count = 0;

    array_each (capture, &survey->captures)
        count += capture->verdict.problems.count;
    return count;
}

bool survey_is_complete(const struct survey *survey)
{
    return count_problems(survey) == 0;
}

bool survey_is_simulated(const struct survey *survey)
{
    array_each (capture, &survey->captures)
        if (capture->verdict.simulated)
            return true;
    return false;
}

void survey_print_heading(const struct survey *survey)
{
    const struct surveyed *first = &survey->captures.items[0];
    const char *mark = survey_is_simulated(survey) ? " (simulated)" : "";

    if (survey->captures.count == 1)
        terminal_say(STYLE_STRONG, "", "%s%s", path_last_name(first->path), mark);
    else
        terminal_say(STYLE_STRONG, "", "%zu captures%s", survey->captures.count, mark);
}

void survey_print_helpers(const struct survey *survey, const char *lead)
{
    size_t helpers = survey->groups->helpers;

    if (helpers)
        terminal_say(STYLE_PLAIN, lead,
                     "Left out: the CPU operators of %zu process%s that used no NPU. Name such a "
                     "PROF directory alone to see them.",
                     helpers, helpers == 1 ? "" : "es");
}

const char *survey_level_note(const struct survey *survey)
{
    enum group_key key = survey->groups->key;

    array_each (capture, &survey->captures) {
        if (!capture->level0 || !survey->groups->groups.count)
            continue;
        if (key == GROUP_TYPE)
            return "Level 0 records no types, so these come from the names; --task-time=l1 does.";
        if (key == GROUP_SHAPE)
            return "Level 0 records no shapes; --task-time=l1 does.";
    }
    return NULL;
}

static void print_problems(const struct survey *survey)
{
    size_t shown = 0, all = count_problems(survey);

    array_each (capture, &survey->captures) {
        bool named = survey->captures.count > 1 && capture->read;
        const struct text_list *problems = &capture->verdict.problems;

        /* A capture that is left out is always named. */
        for (size_t i = 0; i < problems->count && (shown < MOST_PROBLEMS_SHOWN || !capture->read);
             i++, shown++)
            terminal_say(STYLE_PLAIN, "  - ", "%s%s%s", named ? path_last_name(capture->path) : "",
                         named ? ": " : "", problems->items[i]);
    }
    if (all > shown)
        terminal_say(STYLE_PLAIN, "  - ", "And %zu more, which --json lists.", all - shown);
}

void survey_print_verdict(const struct survey *survey, const char *lead, bool reasons)
{
    bool complete = survey_is_complete(survey);

    terminal_say(complete ? STYLE_GOOD : STYLE_WARNING, lead, "%s%s",
                 complete ? "complete." : "incomplete; the figures cover what is sound.",
                 survey_is_simulated(survey) ? " Device times are simulated, not measured." : "");
    if (reasons)
        print_problems(survey);
}

void survey_put_json(struct json_writer *json, const struct survey *survey)
{
    json_put_bool(json, "complete", survey_is_complete(survey));
    json_put_bool(json, "simulated", survey_is_simulated(survey));
    json_open(json, "captures", '[');
    array_each (capture, &survey->captures) {
        json_open(json, NULL, '{');
        json_put_string(json, "path", capture->path);
        text_list_put_json(json, "problems", &capture->verdict.problems);
        text_list_put_json(json, "notes", &capture->verdict.notes);
        json_close(json, '}');
    }
    json_close(json, ']');
}

int survey_status(const struct survey *survey, const struct options *options)
{
    if (survey->unreadable)
        return EXIT_OTHER;
    return options->strict && !survey_is_complete(survey) ? EXIT_INCOMPLETE : 0;
}

size_t survey_row_limit(const struct options *options)
{
    if (options->top.given)
        return options->top.value ? options->top.value : SIZE_MAX;
    return options->json ? SIZE_MAX : DEFAULT_ROWS;
}

void survey_free(struct survey *survey)
{
    array_each (capture, &survey->captures) {
        free(capture->path);
        verdict_free(&capture->verdict);
    }
    array_free(&survey->captures);
    if (survey->groups)
        groups_free(survey->groups);
    if (survey->advice)
        advice_free(survey->advice);
    ranks_free(&survey->ranks);
}
