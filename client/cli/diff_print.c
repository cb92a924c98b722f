#include "client/cli/command_output.h"
#include "client/cli/diff.h"
#include "client/cli/table.h"
#include "common/text.h"

#include <stdio.h>

/* Beyond it a percentage is shown as a factor. */
#define LARGE_PERCENT 1000

static const struct {
    const char *name;
    const char *key;
    size_t field;
} parts[] = {
    {"First to last operator", "span_ns", offsetof(struct split, span)},
    {"Computing", "computing_ns", offsetof(struct split, computing)},
    {"Communication", "exposed_ns", offsetof(struct split, exposed)},
    {"Idle", "idle_ns", offsetof(struct split, idle)},
};

static double part_of(const struct diff_side *side, size_t part)
{
    return ranks_typical(&side->survey.ranks, NULL, parts[part].field);
}

/* One figure each has no spread, so these are shown and not judged. */
static void print_split(const struct diff *diff)
{
    struct table table;

    if (part_of(&diff->a, 0) <= 0 || part_of(&diff->b, 0) <= 0)
        return;
    table_begin(&table, (const char *[]){"Device time, not judged", "A", "B", NULL});
    table.numbers = ~1U;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        table_add(&table, "%s", parts[i].name);
        table_add(&table, "%s", DURATION(part_of(&diff->a, i)));
        table_add(&table, "%s", DURATION(part_of(&diff->b, i)));
    }
    table_end(&table);
    putchar('\n');
}

static void add_percent(struct table *table, const char *sign, double percent)
{
    if (isnan(percent))
        table_add(table, "-");
    else if (percent >= LARGE_PERCENT)
        table_add(table, "x%.0f", 1 + percent / PERCENT);
    else
        table_add(table, "%s%.1f%%", sign, fabs(percent));
}

static enum style style_of(enum outcome outcome)
{
    static const enum style styles[] = {
        [OUTCOME_UNCLEAR] = STYLE_WARNING,  [OUTCOME_SLOWER] = STYLE_BAD,
        [OUTCOME_FASTER] = STYLE_GOOD,      [OUTCOME_MORE_RUNS] = STYLE_WARNING,
        [OUTCOME_APPEARED] = STYLE_WARNING, [OUTCOME_VANISHED] = STYLE_PLAIN};

    return styles[outcome];
}

static void add_row(struct table *table, const struct difference *row)
{
    table_add(table, "%s", row->name);
    table_add(table, "%s", row->detail);
    if (row->before.count == row->after.count)
        table_add(table, "%.0f", ceil(row->before.count));
    else
        table_add(table, "%.0f>%.0f", ceil(row->before.count), ceil(row->after.count));
    table_add(table, "%s", row->before.count > 0 ? DURATION(row->before.total) : "");
    table_add(table, "%s", row->after.count > 0 ? DURATION(row->after.total) : "");
    add_percent(table, row->change < 0 ? "-" : "+", row->change);
    add_percent(table, "", row->noise);
    table_add(table, "%s", outcome_name(row->outcome));
    table_style(table, style_of(row->outcome));
}

static void print_rows(const struct comparison *comparison, enum group_key key, size_t limit)
{
    const struct group_kind *kind = &group_kinds[key];
    size_t count = comparison->rows.count, shown = MIN_OF(limit, count);
    struct table table;

    if (!count)
        return;
    table_begin(&table, (const char *[]){kind->name_heading, kind->detail_heading, "Runs", "Time A",
                                         "Time B", "Per run", "Noise", "Result", NULL});
    table.elastic = 0x3;
    table.numbers = 0x7C;
    for (size_t i = 0; i < shown; i++)
        add_row(&table, &comparison->rows.items[i]);
    table_end(&table);
    if (shown < count)
        printf("And %zu more, of which %zu not the same; --top=0 lists all.\n", count - shown,
               comparison->changed - MIN_OF(shown, comparison->changed));
    putchar('\n');
}

static void print_total(const struct difference *total)
{
    char change[64] = "";

    if (!isnan(total->change))
        snprintf(change, sizeof change, " (%+.1f%%)", total->change);
    terminal_say(style_of(total->outcome), "Total: ", "%s in A, %s in B%s: %s.",
                 DURATION(total->before.total), DURATION(total->after.total), change,
                 outcome_name(total->outcome));
}

static void print_gate(const struct diff *diff)
{
    if (diff->offender)
        terminal_say(STYLE_BAD, "Gate: ", "failed. %s is %.1f%% slower; --fail-above allows %g%%.",
                     diff->offender->name, diff->offender->change, diff->limit);
    else if (!isnan(diff->limit))
        terminal_say(STYLE_GOOD, "Gate: ", "passed. Nothing is surely more than %g%% slower.",
                     diff->limit);

    size_t doubtful = 0;

    array_each (row, &diff->main.rows)
        doubtful += row->outcome != OUTCOME_SLOWER && row->change > diff->limit;
    if (doubtful && !diff->offender)
        terminal_say(STYLE_WARNING, "      ",
                     "The mean of %zu row%s is above that, but may be noise. More runs would tell.",
                     doubtful, plural(doubtful));
}

static void print_cautions(const struct diff *diff)
{
    const struct survey *a = &diff->a.survey, *b = &diff->b.survey;
    const struct surveyed *first_a = a->captures.items, *first_b = b->captures.items;
    const char *note = survey_level_note(a) ? survey_level_note(a) : survey_level_note(b);

    if (a->groups->captures > 1 || b->groups->captures > 1)
        puts("Runs and times are for one capture, on average.");
    else if (diff->main.host_changed)
        puts("Host times follow the machine's load. To rule that out, repeat each side into one "
             "--output.");
    survey_print_helpers(a, "A: ");
    survey_print_helpers(b, "B: ");
    if (note)
        terminal_say(STYLE_PLAIN, "", "%s", note);
    if (survey_is_simulated(a) != survey_is_simulated(b))
        terminal_say(STYLE_WARNING, "", "One side is simulated and the other is measured.");
    if (first_a->chip && first_b->chip && !text_equal(first_a->chip, first_b->chip))
        terminal_say(STYLE_WARNING, "", "The chips differ: %s and %s.", first_a->chip,
                     first_b->chip);
    if (!survey_is_complete(a))
        survey_print_verdict(a, "Verdict of A: ", true);
    if (!survey_is_complete(b))
        survey_print_verdict(b, "Verdict of B: ", true);
}

static void print_side(const struct diff_side *side, const char *lead)
{
    size_t captures = side->survey.captures.count;
    char count[64] = "";

    if (captures > 1)
        snprintf(count, sizeof count, ", %zu captures", captures);
    terminal_say(STYLE_STRONG, lead, "%s%s%s", side->directory, count,
                 survey_is_simulated(&side->survey) ? " (simulated)" : "");
}

void diff_print(const struct diff *diff, size_t rows)
{
    print_side(&diff->a, "A: ");
    print_side(&diff->b, "B: ");
    putchar('\n');
    print_split(diff);
    print_rows(&diff->main, diff_groups(&diff->a)->key, rows);
    print_rows(&diff->pipes, GROUP_PIPE, rows);
    print_cautions(diff);
    if (diff->main.has_total)
        print_total(&diff->main.total);
    print_gate(diff);
}

static void write_side(struct json_writer *json, const char *key, const struct diff_side *side)
{
    json_open(json, key, '{');
    survey_put_json(json, &side->survey);
    for (size_t i = 0; i < COUNT_OF(parts) && !side->op.source; i++)
        json_put_int(json, parts[i].key, time_round(part_of(side, i)));
    json_close(json, '}');
}

static void write_rows(struct json_writer *json, const char *key,
                       const struct comparison *comparison, size_t limit)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < MIN_OF(limit, comparison->rows.count); i++)
        difference_write_json(json, NULL, &comparison->rows.items[i]);
    json_close(json, ']');
}

void diff_print_json(const struct diff *diff, size_t rows)
{
    struct document document;
    struct json_writer *json = document_begin(&document, true);

    json_put_string(json, "kind", diff_kind(&diff->a));
    json_put_string(json, "by", group_kinds[diff_groups(&diff->a)->key].key);
    write_side(json, "a", &diff->a);
    write_side(json, "b", &diff->b);
    write_rows(json, "rows", &diff->main, rows);
    if (diff->a.op.source)
        write_rows(json, "pipes", &diff->pipes, rows);
    if (diff->main.has_total)
        difference_write_json(json, "total", &diff->main.total);
    if (!isnan(diff->limit)) {
        json_open(json, "gate", '{');
        json_put_real(json, "limit_percent", diff->limit);
        json_put_bool(json, "failed", diff->offender != NULL);
        json_close(json, '}');
    }
    command_print(&document);
}
