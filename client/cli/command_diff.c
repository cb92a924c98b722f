#include "client/cli/commands.h"
#include "client/cli/diff.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <stdlib.h>

const char *diff_kind(const struct diff_side *side)
{
    static const char *const names[] = {"captures", "board", "simulator"};

    return names[side->op.source];
}

static bool read_limit(const char *text, double *limit, struct error *error)
{
    char *end;

    *limit = NAN;
    if (!text)
        return true;
    *limit = strtod(text, &end);
    return (end != text && end == text + strspn(text, "0123456789.") && isfinite(*limit) &&
            (!*end || text_equal(end, "%"))) ||
           error_set(
               error, ERROR_INVALID,
               "Argument --fail-above: invalid value: %s. Give a percentage, such as 5 or 2.5.",
               text);
}

static bool take_op_results(struct diff_side *side, const struct options *options,
                            struct error *error)
{
    struct surveyed *whole = array_push(&side->survey.captures);

    *whole = (struct surveyed){
        .path = xstrdup(side->directory), .read = true, .verdict.simulated = side->op.simulated};
    array_each (problem, &side->op.problems)
        *array_push(&whole->verdict.problems) = xstrdup(*problem);
    side->survey.unreadable = side->op.unreadable;
    if (options->time_range || options->group_by > GROUP_NAME)
        return error_set(
            error, ERROR_INVALID,
            "The argument --%s is for PROF directories; %s holds results of msprof op, "
            "which are compared by kernel. Remove it.",
            options->time_range ? "time-range" : "by", side->directory);
    return diff_groups(side)->groups.count || !side->op.unreadable ||
           error_set(error, ERROR_INVALID, "No kernel of %s could be read. %s", side->directory,
                     side->op.problems.items[side->op.problems.count - 1]);
}

static bool read_side(struct diff_side *side, const struct options *options, struct error *error)
{
    struct text_list paths = {0};
    bool read;

    side->groups = (struct group_list){.key = options->group_by == GROUP_STEP ? GROUP_MODEL
                                                                              : options->group_by,
                                       .pattern = options->name};
    side->survey = (struct survey){.groups = &side->groups};
    if (captures_find(side->directory, side->label, &paths, error)) {
        read = survey_captures(&side->survey, paths.items, paths.count, options->time_range, error);
    } else if (error->code != ERROR_NOT_FOUND) {
        read = false;
    } else {
        side->op = op_groups_read(side->directory, options->name);
        read = side->op.source ? take_op_results(side, options, error)
               : side->op.problems.count
                   ? error_set(error, ERROR_INVALID, "%s", side->op.problems.items[0])
                   : error_set(error, ERROR_NOT_FOUND,
                               "Failed to find profiling data in %s. Name a PROF directory, an "
                               "OPPROF directory with its dump/ or simulator/, or a parent. A "
                               "simulator's bare logs need msprof op simulator --export first.",
                               side->directory);
    }
    text_list_free(&paths);
    return read;
}

/* A gate with nothing to judge would pass for ever. */
static bool check_comparable(const struct diff *diff, struct error *error)
{
    const struct diff_side *a = &diff->a, *b = &diff->b;
    const struct diff_side *empty = !diff_groups(a)->groups.count   ? a
                                    : !diff_groups(b)->groups.count ? b
                                                                    : NULL;

    if (a->op.source != b->op.source)
        return error_set(
            error, ERROR_INVALID,
            "%s (%s) and %s (%s) are results of different kinds. Give two of one kind.",
            a->directory, diff_kind(a), b->directory, diff_kind(b));
    if (empty &&
        (!isnan(diff->limit) || diff_groups(a)->groups.count == diff_groups(b)->groups.count))
        return error_set(error, ERROR_NOT_FOUND, "There is nothing to compare in %s. %s",
                         empty->directory, groups_why_none(diff_groups(empty)));
    return true;
}

static void consider(struct diff *diff, const struct difference *row)
{
    if (difference_exceeds(row, diff->limit) &&
        (!diff->offender || row->change > diff->offender->change))
        diff->offender = row;
}

static int compare(struct diff *diff, const struct options *options)
{
    const struct diff_side *a = &diff->a, *b = &diff->b;

    diff->main = comparison_make(diff_groups(a), diff_groups(b));
    diff->pipes = comparison_make(&a->op.pipes, &b->op.pipes);
    array_each (row, &diff->main.rows)
        consider(diff, row);
    if (diff->main.has_total)
        consider(diff, &diff->main.total);
    (options->json ? diff_print_json : diff_print)(diff, survey_row_limit(options));

    int status = MAX_OF(survey_status(&a->survey, options), survey_status(&b->survey, options));

    return status || !diff->offender ? status : EXIT_SLOWER;
}

static void free_side(struct diff_side *side)
{
    survey_free(&side->survey);
    op_groups_free(&side->op);
}

int command_diff(const struct options *options)
{
    struct diff diff = {.a.label = "A", .b.label = "B"};
    struct error error;

    if (!survey_check_words(options, 2, "diff A B [options]", &error) ||
        !read_limit(options->fail_above, &diff.limit, &error))
        return command_fail(options, &error);
    diff.a.directory = options->words[0];
    diff.b.directory = options->words[1];

    int status = read_side(&diff.a, options, &error) && read_side(&diff.b, options, &error) &&
                         check_comparable(&diff, &error)
                     ? compare(&diff, options)
                     : command_fail(options, &error);

    comparison_free(&diff.main);
    comparison_free(&diff.pipes);
    free_side(&diff.a);
    free_side(&diff.b);
    return status;
}
