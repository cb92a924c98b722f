/*
 * Runs in one capture are neither alike nor independent: a group mixes shapes, starts cold and
 * drifts. So each series is cut into consecutive parts, each part is set against its counterpart,
 * and the ratios, without the extreme ones, go through Yuen's test.
 */
#include "client/analyze/noise.h"

#include "client/analyze/units.h"
#include "client/base/sort.h"

/* As a logarithm; it keeps the figure printable. */
#define LARGEST_MARGIN 10

enum {
    MOST_PARTS = 20,
    FEWEST_PARTS = 3,
    PARTS_PER_TRIMMED = 10,
    RANGES_OF_MARGIN = 2,
};

/* What no number of runs within a capture can show, since it differs from capture to capture. */
static const struct floor {
    double percent;
    double percent_of_few; /* with too few runs to have a spread */
    double ns;
    double ns_of_few;
} floors[] = {
    [TIMING_CORES] = {3, 10, 100, 2000},
    [TIMING_WAITS] = {10, 50, 1000, 10000},
    [TIMING_HOST] = {25, 100, 1000, 5000000},
    [TIMING_REPLAY] = {3, 10, 100, 500},
    [TIMING_EXACT] = {0, 0, 1, 1},
};

DEFINE_SORT(sort_ratios, double, *a < *b)

double noise_floor(enum timing timing)
{
    return floors[timing].percent;
}

/* Student's t that chance exceeds once in 500 times, from 2 degrees of freedom on. */
static double critical_t(size_t freedom)
{
    static const double values[] = {22.33, 10.21, 7.17, 5.89, 5.21, 4.79, 4.50,
                                    4.30,  4.14,  4.02, 3.93, 3.85, 3.79, 3.73};

    return values[MIN_OF(freedom - 2, COUNT_OF(values) - 1)];
}

/* At least a nanosecond, so that it has a logarithm. */
static double mean_of_part(const struct duration_list *durations, size_t part, size_t parts)
{
    size_t first = durations->count * part / parts, end = durations->count * (part + 1) / parts;
    double sum = 0;

    for (size_t i = first; i < end; i++)
        sum += (double)durations->items[i];
    return fmax(sum / (double)(end - first), 1);
}

/* The margin of the trimmed mean. The ratios are in order. */
static double margin_of(const double *ratios, size_t parts, size_t trimmed)
{
    double low = ratios[trimmed], high = ratios[parts - 1 - trimmed], mean = 0, squares = 0;
    size_t kept = parts - 2 * trimmed;

    for (size_t i = 0; i < parts; i++)
        mean += fmin(fmax(ratios[i], low), high) / (double)parts;
    for (size_t i = 0; i < parts; i++)
        squares += pow(fmin(fmax(ratios[i], low), high) - mean, 2);
    return critical_t(kept - 1) * sqrt(squares / (double)(kept * (kept - 1)));
}

static double noise_of(double percent, double ns, const struct group *before, double margin)
{
    return fmax(percent, percent_of(ns, fmax(group_mean(before), 1))) +
           PERCENT * expm1(fmin(margin, LARGEST_MARGIN));
}

struct shift noise_measure(const struct group *before, const struct group *after)
{
    size_t runs = MIN_OF(before->durations.count, after->durations.count);
    size_t parts = MIN_OF(runs, MOST_PARTS);
    size_t trimmed = (parts + PARTS_PER_TRIMMED / 2) / PARTS_PER_TRIMMED;
    double ratios[MOST_PARTS] = {0}, centre = 0;

    for (size_t i = 0; i < parts; i++)
        ratios[i] = log(mean_of_part(&after->durations, i, parts) /
                        mean_of_part(&before->durations, i, parts));
    sort_ratios(ratios, parts);
    for (size_t i = trimmed; i < parts - trimmed; i++)
        centre += ratios[i] / (double)(parts - 2 * trimmed);

    const struct floor *least = &floors[before->timing];
    /* The test needs three runs, and even then asks for more than all runs agreeing does. */
    double noise = noise_of(least->percent_of_few, least->ns_of_few, before,
                            RANGES_OF_MARGIN * (ratios[parts - 1] - ratios[0]));

    if (parts >= FEWEST_PARTS)
        noise = fmin(
            noise, noise_of(least->percent, least->ns, before, margin_of(ratios, parts, trimmed)));
    return (struct shift){PERCENT * expm1(centre), noise};
}

/* A paired t: however long a few hiccups are, they widen the margin by more than they move the
 * mean. */
struct shift noise_measure_pairs(const struct group *before, const struct group *after)
{
    size_t runs = before->durations.count;

    if (before->timing != TIMING_CORES || runs != after->durations.count || runs < MOST_PARTS)
        return (struct shift){0, INFINITY};

    const struct floor *least = &floors[before->timing];
    double base = fmax(group_mean(before), 1), mean = group_mean(after) - base, squares = 0;

    for (size_t i = 0; i < runs; i++)
        squares += pow((double)(after->durations.items[i] - before->durations.items[i]) - mean, 2);

    double margin = critical_t(runs - 1) * sqrt(squares / (double)runs / (double)(runs - 1));

    return (struct shift){percent_of(mean, base),
                          noise_of(least->percent_of_few, least->ns, before, log1p(margin / base))};
}
