#include "client/analyze/comparison.h"

#include "client/analyze/noise.h"
#include "client/analyze/units.h"
#include "client/base/sort.h"

static double moved(const struct difference *row)
{
    return row->after.total - row->before.total;
}

static int importance(const struct difference *row)
{
    return (int)MIN_OF(row->outcome, OUTCOME_SLOWER);
}

DEFINE_SORT(sort_rows, struct difference,
            importance(a) != importance(b) ? importance(a) > importance(b)
                                           : fabs(moved(a)) > fabs(moved(b)))

const char *outcome_name(enum outcome outcome)
{
    static const char *const names[] = {"same",      "unclear",    "slower",   "faster",
                                        "more runs", "fewer runs", "appeared", "vanished"};

    return names[outcome];
}

static struct amount amount_of(const struct group *group, const struct group_list *list)
{
    double captures = (double)MAX_OF(list->captures, 1);

    return (struct amount){(double)group->durations.count / captures,
                           (double)group->total / captures};
}

static double change_between(double before, double after)
{
    return percent_of(fmax(after, 1) - fmax(before, 1), fmax(before, 1));
}

/* 1 or -1 beyond the noise, else 0. Halving is as large a change as doubling. */
static int direction(double change, double noise)
{
    return change > noise ? 1 : percent_of(-change, PERCENT + change) > noise ? -1 : 0;
}

/* The direction in which both the mean and most runs moved, else 0. */
static int agreed_direction(double change, struct shift shift)
{
    int of_mean = direction(change, shift.noise);

    return of_mean == direction(shift.steady, shift.noise) ? of_mean : 0;
}

/* `paired` if each side is one capture, so that its runs may be matched one by one. */
static void judge(struct difference *row, const struct group *before, const struct group *after,
                  bool paired)
{
    struct shift shift = noise_measure(before, after);

    row->change = change_between(group_mean(before), group_mean(after));
    if (paired && !agreed_direction(row->change, shift)) {
        struct shift of_some = noise_measure_pairs(before, after);

        shift = agreed_direction(row->change, of_some) ? of_some : shift;
    }
    row->steady = shift.steady;
    row->noise = shift.noise;

    int of_mean = direction(row->change, row->noise), of_most = direction(row->steady, row->noise);
    int of_count = direction(percent_of(row->after.count - row->before.count, row->before.count),
                             noise_floor(before->timing));

    if (agreed_direction(row->change, shift))
        row->outcome = of_mean > 0 ? OUTCOME_SLOWER : OUTCOME_FASTER;
    else if (of_count)
        row->outcome = of_count > 0 ? OUTCOME_MORE_RUNS : OUTCOME_FEWER_RUNS;
    else
        row->outcome = of_mean || of_most ? OUTCOME_UNCLEAR : OUTCOME_SAME;
}

static struct difference *row_for(struct comparison *comparison, struct pool *names,
                                  const struct group *group, enum outcome outcome)
{
    uint32_t row = group_identity(names, group->name, group->detail);

    if (row == comparison->rows.count)
        *array_push(&comparison->rows) =
            (struct difference){group->name,  group->detail, .change = NAN,
                                .noise = NAN, .steady = NAN, .outcome = outcome};
    return &comparison->rows.items[row];
}

/* The part of a row's movement that is not chance. */
static double surely_moved(const struct difference *row)
{
    double per_run = 0;

    if (row->outcome < OUTCOME_SLOWER)
        return 0;
    if (row->outcome == OUTCOME_APPEARED || row->outcome == OUTCOME_VANISHED)
        return moved(row);
    if (row->outcome == OUTCOME_SLOWER || row->outcome == OUTCOME_FASTER)
        per_run = fabs(row->steady) < fabs(row->change) ? row->steady : row->change;
    return (row->after.count / row->before.count * (1 + per_run / PERCENT) - 1) * row->before.total;
}

/* The total has changed only as far as its rows have. */
static struct difference total_of(const struct comparison *comparison,
                                  const struct group_list *before)
{
    struct difference total = {.name = "Total", .detail = ""};
    double sure = 0, noise = 0, floor = 0;

    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct difference *row = &comparison->rows.items[i];
        double least = i < before->groups.count ? noise_floor(before->groups.items[i].timing) : 0;

        total.before = (struct amount){total.before.count + row->before.count,
                                       total.before.total + row->before.total};
        total.after = (struct amount){total.after.count + row->after.count,
                                      total.after.total + row->after.total};
        sure += surely_moved(row);
        floor += least * row->before.total;
        noise += (isnan(row->noise) ? least : row->noise) * row->before.total;
    }
    if (!total.before.count || !total.after.count) {
        total.change = total.noise = total.steady = NAN;
        total.outcome = total.before.count ? OUTCOME_VANISHED : OUTCOME_APPEARED;
        return total;
    }
    double base = fmax(total.before.total, 1);

    total.change = change_between(total.before.total, total.after.total);
    total.steady = percent_of(sure, base);
    total.noise = noise / base;

    int of_all = agreed_direction(total.change, (struct shift){total.steady, floor / base});

    if (of_all)
        total.outcome = of_all > 0 ? OUTCOME_SLOWER : OUTCOME_FASTER;
    else
        total.outcome = direction(total.change, total.noise) ? OUTCOME_UNCLEAR : OUTCOME_SAME;
    return total;
}

struct comparison comparison_make(const struct group_list *before, const struct group_list *after)
{
    const struct group_kind *kind = &group_kinds[before->key];
    struct comparison comparison = {.has_total = !kind->nested && !kind->has_contents};
    struct pool names = {0};

    /* Until they are sorted, the first rows are the groups of `before`, in their order. */
    array_each (group, &before->groups)
        row_for(&comparison, &names, group, OUTCOME_VANISHED)->before = amount_of(group, before);
    array_each (group, &after->groups) {
        struct difference *row = row_for(&comparison, &names, group, OUTCOME_APPEARED);

        row->after = amount_of(group, after);
        if (row->outcome == OUTCOME_VANISHED)
            judge(row, &before->groups.items[row - comparison.rows.items], group,
                  before->captures == 1 && after->captures == 1);
        comparison.host_changed |=
            group->timing == TIMING_HOST &&
            (row->outcome == OUTCOME_SLOWER || row->outcome == OUTCOME_FASTER);
    }
    comparison.total = total_of(&comparison, before);
    array_each (row, &comparison.rows)
        comparison.changed += row->outcome != OUTCOME_SAME;
    sort_rows(comparison.rows.items, comparison.rows.count);
    pool_free(&names);
    return comparison;
}

void comparison_free(struct comparison *comparison)
{
    array_free(&comparison->rows);
}

static void write_amount(struct json_writer *json, const char *key, struct amount amount)
{
    json_open(json, key, '{');
    json_put_real(json, "count", amount.count);
    json_put_int(json, "total_ns", time_round(amount.total));
    json_close(json, '}');
}

void difference_write_json(struct json_writer *json, const char *key,
                           const struct difference *difference)
{
    json_open(json, key, '{');
    json_put_string(json, "name", difference->name);
    json_put_string(json, "detail", difference->detail);
    json_put_string(json, "result", outcome_name(difference->outcome));
    write_amount(json, "a", difference->before);
    write_amount(json, "b", difference->after);
    json_put_real(json, "change_percent", difference->change);
    json_put_real(json, "steady_percent", difference->steady);
    json_put_real(json, "noise_percent", difference->noise);
    json_close(json, '}');
}
