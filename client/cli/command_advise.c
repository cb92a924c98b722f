#include "client/cli/commands.h"
#include "client/cli/survey.h"
#include "client/cli/terminal.h"
#include "common/path.h"
#include "common/text.h"

#include <stdio.h>

#define INDENT "   "

static void print_place(const struct survey *survey, const struct advice_finding *finding)
{
    char others[64] = "";

    if (finding->others)
        snprintf(others, sizeof others, ", and less on %u other device%s", finding->others,
                 plural(finding->others));
    if (survey->captures.count > 1)
        terminal_say(STYLE_PLAIN, INDENT, "On device %d of %s%s.", finding->device,
                     path_last_name(finding->capture), others);
    else if (survey->ranks.list.count > 1)
        terminal_say(STYLE_PLAIN, INDENT, "On device %d%s.", finding->device, others);
}

static void print_finding(const struct survey *survey, const struct advice_finding *finding,
                          size_t number)
{
    char lead[32];

    snprintf(lead, sizeof lead, "%zu. ", number);
    terminal_say(STYLE_STRONG, lead, "%s [%s]", finding->rule->title, finding->rule->name);
    terminal_say(STYLE_WARNING, INDENT, "At stake: up to %s, %.1f%% of the device's working time.",
                 DURATION(finding->stake), finding->percent);
    print_place(survey, finding);
    array_each (line, &finding->evidence)
        terminal_say(STYLE_PLAIN, INDENT "- ", "%s", *line);
    terminal_say(STYLE_PLAIN, INDENT "Try: ", "%s", finding->rule->cure);
    putchar('\n');
}

/* Rules that lack the same data share a line. */
static void print_unchecked(const struct advice *advice)
{
    struct byte_list names = {0};

    array_each (gap, &advice->unchecked) {
        bytes_append(&names, names.count ? ", " : "");
        bytes_append(&names, gap->rule->name);
        if (gap + 1 != gap_end && text_equal(gap[1].needs, gap->needs))
            continue;
        terminal_say(STYLE_PLAIN, "Not checked: ", "%.*s, for lack of %s.", (int)names.count,
                     names.items, gap->needs);
        names.count = 0;
    }
    array_free(&names);
}

static void print_text(const struct survey *survey, const struct options *options UNUSED)
{
    const struct advice *advice = survey->advice;

    survey_print_heading(survey);
    putchar('\n');
    for (size_t i = 0; i < advice->findings.count; i++)
        print_finding(survey, &advice->findings.items[i], i + 1);
    if (!advice->findings.count)
        puts(advice->devices ? "No findings.\n"
                             : "No findings: no operator was recorded on an NPU.\n");
    print_unchecked(advice);
    survey_print_verdict(survey, "Verdict: ", true);
}

static void print_json(const struct survey *survey, const struct options *options UNUSED)
{
    struct document document;
    struct json_writer *json = document_begin(&document, true);

    survey_put_json(json, survey);
    advice_put_json(json, survey->advice);
    command_print(&document);
}

int command_advise(const struct options *options)
{
    struct advice advice = {0};

    return survey_command(&(struct survey){.advice = &advice}, options, "advise DIR [options]",
                          options->json ? print_json : print_text);
}
