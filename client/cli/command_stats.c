#include "client/cli/commands.h"
#include "client/cli/survey.h"
#include "client/cli/table.h"
#include "common/path.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ROWS_AFTER_A_RUN = 5,
    MOST_RANKS_SHOWN = 16,
    NOTABLE_PERCENT = 5,
};

static void add_part(struct table *table, int64_t time, int64_t span)
{
    table_add(table, "%s %5.1f%%", DURATION(time), percent_of((double)time, (double)span));
}

static void add_rank(struct table *table, const struct ranks *ranks, const struct rank *rank)
{
    const struct split *split = &rank->split;

    table_add(table, "%s", rank_phrase(rank).text);
    table_style(table, rank == ranks->slow ? STYLE_BAD : STYLE_PLAIN);
    table_add(table, "%s", DURATION(split->span));
    add_part(table, split->computing, split->span);
    add_part(table, split->exposed, split->span);
    add_part(table, split->idle, split->span);
    table_add(table, "%s",
              split->communication ? DURATION(split->communication - split->exposed) : "");
}

/* Else a slow start or exit would pass for a starved device. */
static void print_idle_ends(const struct ranks *ranks)
{
    int64_t span = 0, at_work = 0;

    array_each (rank, &ranks->list) {
        span = time_sum(span, rank->split.span);
        at_work = time_sum(at_work, rank->at_work.span);
    }
    double share = percent_of((double)(span - at_work), (double)span);

    if (at_work && share >= NOTABLE_PERCENT)
        printf("%.1f%% of the span is idle time before the first operator or after the last.\n",
               share);
}

static void print_ranks(const struct survey *survey, size_t limit)
{
    bool several = survey->captures.count > 1;
    const char *const headings[] = {"Where",
                                    "Span",
                                    "Computing",
                                    "Communication",
                                    "Idle",
                                    "Overlapped",
                                    several ? "Capture" : NULL,
                                    NULL};
    const struct ranks *ranks = &survey->ranks;
    size_t shown = 0;
    struct table table;

    table_begin(&table, headings);
    table.numbers = 0x3E;
    table.elastic = 0x40;
    array_each (rank, &ranks->list) {
        if (shown >= limit && rank != ranks->slow)
            continue;
        add_rank(&table, ranks, rank);
        if (several)
            table_add(&table, "%s", path_last_name(rank->capture));
        shown++;
    }
    table_end(&table);
    if (shown < ranks->list.count)
        printf("And %zu more; --top=0 lists all.\n", ranks->list.count - shown);
    print_idle_ends(ranks);
    if (ranks->slow) {
        char *sentence = ranks_describe_slow(ranks);

        terminal_say(STYLE_BAD, "", "%s", sentence);
        terminal_say(STYLE_PLAIN, "Its capture: ", "%s", path_last_name(ranks->slow->capture));
        free(sentence);
    } else if (ranks->comparable) {
        puts("No rank stands out as slow.");
    } else if (ranks->several_runs) {
        puts("These are several runs, one after the other, so they are not compared as ranks.");
    }
    putchar('\n');
}

static void add_group(struct table *table, const struct group_list *list, const struct group *group)
{
    table_add(table, "%s", group->name);
    table_add(table, "%s", group->detail);
    if (list->key != GROUP_STEP)
        table_add(table, "%zu", group->durations.count);
    table_add(table, "%s", DURATION(group->total));
    table_add(table, "%.1f%%", percent_of((double)group->total, (double)list->whole));
    if (list->key == GROUP_STEP)
        table_add(table, "%s", DURATION(group->idle));
    else
        table_add(table, "%s", DURATION(group_mean(group)));
    if (group_kinds[list->key].has_contents) {
        table_add(table, "%" PRIu64, group->operators);
        table_add(table, "%s", DURATION(group->operator_time));
    } else {
        table_add(table, "%s", DURATION(group->median));
        table_add(table, "%s", DURATION(group->longest));
    }
}

static void begin_groups(struct table *table, enum group_key key)
{
    const struct group_kind *kind = &group_kinds[key];
    const char *last[] = {kind->has_contents ? "Operators" : "Median",
                          kind->has_contents ? "Their time" : "Longest"};

    if (key == GROUP_STEP)
        table_begin(table, (const char *[]){kind->name_heading, kind->detail_heading, "Time",
                                            "Share", "Idle", last[0], last[1], NULL});
    else
        table_begin(table, (const char *[]){kind->name_heading, kind->detail_heading, "Count",
                                            "Total", "Share", "Mean", last[0], last[1], NULL});
    table->elastic = 0x3;
    table->numbers = ~table->elastic;
}

static void print_groups(const struct group_list *list, size_t limit)
{
    size_t shown = MIN_OF(limit, list->groups.count);
    int64_t rest = 0;
    struct table table;

    if (!shown) {
        terminal_say(STYLE_PLAIN, "", "%s", groups_why_none(list));
        return;
    }
    begin_groups(&table, list->key);
    for (size_t i = 0; i < shown; i++)
        add_group(&table, list, &list->groups.items[i]);
    table_end(&table);
    for (size_t i = shown; i < list->groups.count; i++)
        rest = time_sum(rest, list->groups.items[i].total);
    if (shown < list->groups.count)
        printf("And %zu more, with %s; msprof stats --top=0 lists all.\n",
               list->groups.count - shown, DURATION(rest));
}

static bool any_device_worked(const struct ranks *ranks)
{
    array_each (rank, &ranks->list)
        if (rank->split.span)
            return true;
    return false;
}

static void print_stats(const struct survey *survey, size_t limit, bool reasons)
{
    const char *note = survey_level_note(survey);

    survey_print_heading(survey);
    putchar('\n');
    if (any_device_worked(&survey->ranks))
        print_ranks(survey, MAX_OF(limit, MOST_RANKS_SHOWN));
    print_groups(survey->groups, limit);
    survey_print_helpers(survey, "");
    if (note)
        terminal_say(STYLE_PLAIN, "", "%s", note);
    putchar('\n');
    survey_print_verdict(survey, "Verdict: ", reasons);
}

static void print_text(const struct survey *survey, const struct options *options)
{
    print_stats(survey, survey_row_limit(options), true);
}

static void print_json(const struct survey *survey, const struct options *options)
{
    const struct group_list *list = survey->groups;
    struct document document;
    struct json_writer *json = document_begin(&document, true);

    survey_put_json(json, survey);
    ranks_put_json(json, &survey->ranks);
    json_put_string(json, "by", group_kinds[list->key].key);
    json_put_int(json, "whole_ns", list->whole);
    json_put_int(json, "group_count", (int64_t)list->groups.count);
    json_put_int(json, "cpu_processes_left_out", (int64_t)list->helpers);
    groups_write_json(json, "groups", list, survey_row_limit(options));
    command_print(&document);
}

int command_stats(const struct options *options)
{
    struct group_list groups = {.key = options->group_by, .pattern = options->name};

    return survey_command(&(struct survey){.groups = &groups}, options, "stats DIR [options]",
                          options->json ? print_json : print_text);
}

/* The export has named every problem, and the run's status does not depend on this. */
void command_stats_collected(const struct survey *survey)
{
    if (!survey->groups->groups.count && !any_device_worked(&survey->ranks))
        return;
    putchar('\n');
    print_stats(survey, ROWS_AFTER_A_RUN, false);
    puts("Next: msprof advise DIR for what to try, msprof report DIR for pictures.\n");
    fflush(stdout);
}
