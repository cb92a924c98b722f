#include "client/analyze/ranks.h"

#include "client/base/sort.h"
#include "common/json_read.h"
#include "common/xalloc.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define SLOW_PERCENT_OF_SPAN 5
#define SLOW_PERCENT_OF_COMPUTING 10
#define SLOW_LEAST_NS 100000
/* Jitter makes any rank late at times; a slow one has this share of all the delay. */
#define SLOW_SHARE_OF_DELAY 0.5
#define LEAST_LATE_ARRIVALS 2

DEFINE_SORT(sort_arrivals, struct rank_arrival,
            a->collective != b->collective ? a->collective < b->collective
                                           : a->duration < b->duration)
DEFINE_SORT(sort_ranks, struct rank,
            a->id != b->id ? a->id < b->id : a->split.device < b->split.device)
DEFINE_SORT(sort_times, int64_t, *a < *b)

/*
 * A collective ends everywhere at once, so it is shortest on the rank that came last: no clocks
 * need to agree. A group's first one is left out, since it absorbs the ranks' different starts.
 */
static void add_arrivals(struct ranks *ranks, const struct capture *capture,
                         const struct device *device)
{
    struct map begun = {0};

    array_each (collective, &device->collectives) {
        uint64_t group = capture->collective_infos.items[collective->info].group_hash;

        if (map_put(&begun, group, 0) == NO_ROW ||
            collective_is_point_to_point(capture, collective))
            continue;
        *array_push(&ranks->arrivals) =
            (struct rank_arrival){pool_format(&ranks->collectives, "%" PRIu64 " %s", group,
                                              capture_cstr(capture, collective->name)),
                                  (uint32_t)ranks->list.count, collective->end - collective->start};
    }
    map_free(&begun);
}

/* Equal for devices that ran as many kernels of each name, in any order; 0 for none. */
static uint64_t fingerprint(const struct capture *capture, const struct device *device)
{
    uint64_t sum = 0;

    array_each (task, &device->tasks) {
        const struct operator_info *op = task_operator(capture, task);

        sum += op ? pool_hash(&capture->strings, op->name) : 0;
    }
    return sum;
}

void ranks_add(struct ranks *ranks, const struct parsed *parsed)
{
    const struct capture *capture = parsed->capture;

    array_each (device, &capture->devices) {
        const char *host = json_member_text(device->directory.info, "hostname");
        struct rank rank = {.capture = xstrdup(capture->path),
                            .split = split_of(device),
                            .at_work = split_at_work(device)};

        /* The id is the process's, so it cannot tell several devices apart. */
        rank.id = capture->devices.count == 1
                      ? json_member_integer(device->directory.info, "rank_id", NO_RANK_ID)
                      : NO_RANK_ID;
        rank.id = rank.id < 0 || rank.id >= UINT32_MAX ? NO_RANK_ID : rank.id;
        rank.host = pool_add_cstr(&ranks->hosts, host);
        rank.collected = (struct interval){device->directory.begin, device->directory.end};
        rank.work = fingerprint(capture, device);
        add_arrivals(ranks, capture, device);
        *array_push(&ranks->list) = rank;
    }
}

static void weigh_collective(struct ranks *ranks, const struct rank_arrival *arrivals, size_t count)
{
    double worst = 0; /* that of the first, who came last */

    for (size_t i = 0; i < count; i++) {
        struct rank *rank = &ranks->list.items[arrivals[i].rank];
        /* The median of the others, who are in order. */
        size_t low = (count - 2) / 2, high = (count - 1) / 2;
        double others = ((double)arrivals[low + (low >= i)].duration +
                         (double)arrivals[high + (high >= i)].duration) /
                        2;
        double delay = others - (double)arrivals[i].duration;

        worst = fmax(worst, delay);
        rank->shared++;
        rank->last_to_arrive += i == 0 && delay > 0;
        rank->delay += delay;
        rank->worst_delay += worst;
    }
}

double ranks_typical(const struct ranks *ranks, const struct rank *except, size_t field)
{
    struct ARRAY_OF(int64_t) times = {0};
    double median = 0;

    array_each (rank, &ranks->list)
        if (rank != except && rank->at_work.span)
            memcpy(array_push(&times), (const char *)&rank->at_work + field, sizeof(int64_t));
    sort_times(times.items, times.count);
    if (times.count) {
        size_t low = (times.count - 1) / 2, high = times.count / 2;

        median = ((double)times.items[low] + (double)times.items[high]) / 2;
    }
    array_free(&times);
    return median;
}

static double lost_in_collectives(const struct rank *rank)
{
    bool stands_out = rank->last_to_arrive >= LEAST_LATE_ARRIVALS &&
                      rank->delay >= SLOW_SHARE_OF_DELAY * rank->worst_delay &&
                      percent_of(rank->delay, (double)rank->at_work.span) >= SLOW_PERCENT_OF_SPAN;

    return stands_out ? rank->delay : 0;
}

static double lost_in_computing(const struct ranks *ranks, const struct rank *rank)
{
    double typical = ranks_typical(ranks, rank, offsetof(struct split, computing));
    double extra = (double)rank->split.computing - typical;

    return percent_of(extra, typical) >= SLOW_PERCENT_OF_COMPUTING ? extra : 0;
}

/* Captures that merely share a parent are not ranks of one job. */
static bool did_the_same_work(const struct ranks *ranks)
{
    uint64_t work = 0;
    size_t working = 0;

    array_each (rank, &ranks->list) {
        if (!rank->work)
            continue;
        if (working++ && rank->work != work)
            return false;
        work = rank->work;
    }
    return working > 1;
}

/* A card that one capture took over from another: the job was run again into the same parent. */
static bool holds_several_runs(const struct ranks *ranks)
{
    array_each (rank, &ranks->list)
        array_each (later, &ranks->list)
            if (rank != later && rank->at_work.span && later->at_work.span &&
                rank->host == later->host && rank->split.device == later->split.device &&
                rank->collected.end < later->collected.start)
                return true;
    return false;
}

void ranks_compare(struct ranks *ranks)
{
    const struct rank_arrival *arrivals = ranks->arrivals.items;
    bool share_collectives = false;

    ranks->several_runs = holds_several_runs(ranks);
    if (ranks->several_runs)
        ranks->arrivals.count = 0;
    sort_arrivals(ranks->arrivals.items, ranks->arrivals.count);
    for (size_t first = 0, end = 0; first < ranks->arrivals.count; first = end) {
        while (end < ranks->arrivals.count &&
               arrivals[end].collective == arrivals[first].collective)
            end++;
        if (end - first > 1) {
            weigh_collective(ranks, arrivals + first, end - first);
            share_collectives = true;
        }
    }
    sort_ranks(ranks->list.items, ranks->list.count);
    ranks->comparable = share_collectives || (!ranks->several_runs && did_the_same_work(ranks));
    array_each (rank, &ranks->list) {
        double lost = share_collectives   ? lost_in_collectives(rank)
                      : ranks->comparable ? lost_in_computing(ranks, rank)
                                          : 0;

        if (lost >= SLOW_LEAST_NS && lost > ranks->lost) {
            ranks->slow = rank;
            ranks->lost = lost;
        }
    }
}

struct phrase rank_phrase(const struct rank *rank)
{
    struct phrase phrase;

    if (rank->id == NO_RANK_ID)
        snprintf(phrase.text, sizeof phrase.text, "device %d", rank->split.device);
    else
        snprintf(phrase.text, sizeof phrase.text, "rank %" PRId64, rank->id);
    return phrase;
}

char *ranks_describe_slow(const struct ranks *ranks)
{
    const struct rank *slow = ranks->slow;

    if (!slow->shared)
        return xasprintf("The slow one is %s: it computes %s longer than the others.",
                         rank_phrase(slow).text, DURATION(ranks->lost));
    return xasprintf("The slow one is %s: it comes last to %" PRIu64 " of %" PRIu64
                     " collectives, and keeps the others waiting for %s.",
                     rank_phrase(slow).text, slow->last_to_arrive, slow->shared,
                     DURATION(ranks->lost));
}

static void put_identity(struct json_writer *json, const struct rank *rank)
{
    json_put_string(json, "capture", rank->capture);
    json_put_int(json, "rank", rank->id);
}

void ranks_put_json(struct json_writer *json, const struct ranks *ranks)
{
    json_open(json, "ranks", '[');
    array_each (rank, &ranks->list) {
        json_open(json, NULL, '{');
        put_identity(json, rank);
        split_put_json(json, &rank->split);
        json_put_int(json, "at_work_ns", rank->at_work.span);
        json_put_int(json, "shared_collectives", (int64_t)rank->shared);
        json_put_int(json, "last_to_arrive", (int64_t)rank->last_to_arrive);
        json_put_int(json, "delay_ns", time_round(rank->delay));
        json_close(json, '}');
    }
    json_close(json, ']');
    if (!ranks->slow) {
        json_put_verbatim(json, "slow_rank", "null");
        return;
    }
    json_open(json, "slow_rank", '{');
    put_identity(json, ranks->slow);
    json_put_int(json, "device", ranks->slow->split.device);
    json_put_int(json, "lost_ns", time_round(ranks->lost));
    json_close(json, '}');
}

void ranks_free(struct ranks *ranks)
{
    array_each (rank, &ranks->list)
        free(rank->capture);
    array_free(&ranks->list);
    array_free(&ranks->arrivals);
    pool_free(&ranks->collectives);
    pool_free(&ranks->hosts);
}
