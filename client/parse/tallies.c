#include "client/parse/tallies.h"

#include "client/base/sort.h"
#include "client/parse/operator_rows.h"

#include <stdlib.h>

/* While a list is being counted, `mean` is its first duration and `variance` a sum of squares. */
struct counter {
    struct map rows;
    struct tally_list list;
};

DEFINE_SORT(sort_by_total, struct tally, a->total > b->total)

static inline void count(struct counter *counter, string_id name, string_id detail,
                         int64_t duration)
{
    struct tally *tally =
        map_item(&counter->rows, map_key(name, detail), &counter->list, .name = name,
                 .detail = detail, .shortest = duration, .mean = duration);
    /* Measured from the first duration, so that the squares lose no precision. */
    double deviation = (double)(duration - tally->mean);

    tally->count++;
    tally->total = duration > TIME_LIMIT - tally->total ? TIME_LIMIT : tally->total + duration;
    tally->shortest = MIN_OF(tally->shortest, duration);
    tally->longest = MAX_OF(tally->longest, duration);
    tally->variance += deviation * deviation;
}

static struct tally_list finish(struct counter *counter)
{
    double sum = 0;

    array_each (tally, &counter->list)
        sum += (double)tally->total;
    array_each (tally, &counter->list) {
        int64_t runs = (int64_t)tally->count, first = tally->mean;
        double drift = (double)((__int128)tally->total - (__int128)first * runs) / (double)runs;

        tally->mean = (tally->total + runs / 2) / runs;
        double shift = (double)(tally->mean - first);
        double variance = tally->variance / (double)runs - 2 * shift * drift + shift * shift;
        tally->variance = MAX_OF(variance, 0);
        tally->share = sum > 0 ? PERCENT * (double)tally->total / sum : 0;
    }
    map_free(&counter->rows);
    return counter->list;
}

static struct tally_list finish_by_total(struct counter *counter)
{
    struct tally_list list = finish(counter);

    sort_by_total(list.items, list.count);
    return list;
}

struct tally_list tally_operators(const struct capture *capture, const struct device *device)
{
    struct operator_rows rows = {.capture = capture, .device = device};
    struct counter counter = {0};

    for (const struct operator_row *row; (row = operator_rows_next(&rows));)
        if (row->task || row->on_host)
            count(&counter, row->op->type, row->op->task_type, row->end - row->start);
    return finish_by_total(&counter);
}

struct tally_list tally_collectives(const struct capture *capture, const struct device *device)
{
    struct counter counter = {0};

    array_each (collective, &device->collectives)
        count(&counter, capture->collective_infos.items[collective->info].type, STRING_NA,
              collective->end - collective->start);
    return finish_by_total(&counter);
}

struct tally_list tally_os_calls(const struct usage *usage)
{
    struct counter counter = {0};

    array_each (call, &usage->calls)
        count(&counter, call->name, call->thread, call->end - call->start);
    return finish_by_total(&counter);
}

static int compare_names(const void *first, const void *second, void *capture)
{
    const struct tally *a = first, *b = second;
    int order = strcmp(capture_cstr(capture, a->name), capture_cstr(capture, b->name));

    return order ? order
                 : strcmp(capture_cstr(capture, a->detail), capture_cstr(capture, b->detail));
}

struct tally_list tally_apis(const struct capture *capture)
{
    struct counter counter = {0};

    array_each (api, &capture->apis)
        count(&counter, api_name(capture, api), api_kind(capture, api)->level_name,
              api->end - api->start);
    struct tally_list list = finish(&counter);
    if (list.count > 0)
        qsort_r(list.items, list.count, sizeof *list.items, compare_names, (void *)capture);
    return list;
}
