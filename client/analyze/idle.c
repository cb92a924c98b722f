#include "client/analyze/idle.h"

#include "client/analyze/units.h"
#include "client/base/sort.h"
#include "common/xalloc.h"

#include <stdlib.h>

enum {
    /* A launch takes some microseconds to reach the device, more or less each time. */
    LAUNCH_JITTER_NS = 20000,
    /* The clocks of host and device drift apart by up to 50 parts in a million. */
    NS_PER_NS_OF_DRIFT = 20000,
    MOST_DRIFT_NS = 1000000,
    LONGEST_DISPATCH_NS = 20000,
    LEAST_PAUSE_NS = 1000000,
    LEAST_PAUSE_PERCENT = 5,
};

/* An operator or collective: when it began on the device, and when the host launched it. */
struct arrival {
    int64_t start;
    int64_t launched;
    int64_t latency; /* of a launch to an idle device then, with the error between the clocks */
    bool in_graph;
};

struct block {
    const struct api *call;
    enum idle_cause cause;
};

struct explainer {
    struct idle idle;
    int64_t span;
    struct ARRAY_OF(struct arrival) arrivals; /* by start */
    struct ARRAY_OF(struct block) blocks;     /* by end */
    struct interval_list copies;
    int64_t last_launch; /* that ended a gap; a call is blamed only for the first gap after it */
};

DEFINE_SORT(sort_arrivals, struct arrival, a->start < b->start)
DEFINE_SORT(sort_blocks, struct block, a->call->end < b->call->end)

static void add_arrival(struct explainer *explainer, int64_t start, int64_t launched, bool in_graph)
{
    /* Only damaged records put the clocks further apart, and sums must not overflow. */
    int64_t lead = MAX_OF(MIN_OF(start - launched, TIME_LIMIT / 4), -TIME_LIMIT / 4);

    *array_push(&explainer->arrivals) = (struct arrival){start, launched, lead, in_graph};
}

static void gather_tasks(struct explainer *explainer, const struct capture *capture,
                         const struct device *device)
{
    int64_t newest = 0;

    array_each (task, &device->tasks) {
        const struct launch *launch = task_launch_or_none(capture, task);
        bool in_graph = launch->model != NO_MODEL;

        /* A graph's tasks were handed over when it was loaded; the task that runs it is newer. */
        newest = MAX_OF(newest, launch->time);
        if (launch->op != NO_ROW)
            add_arrival(explainer, task->start, in_graph ? newest : launch->time, in_graph);
        else if (launch->flags & LAUNCH_COPY)
            intervals_unite(&explainer->copies, task->start, task->end);
    }
    array_each (collective, &device->collectives) {
        const struct launch *launch = collective_launch(capture, device, collective);

        if (launch)
            add_arrival(explainer, collective->start, launch->time, launch->model != NO_MODEL);
    }
    sort_arrivals(explainer->arrivals.items, explainer->arrivals.count);
}

static void bound_latency(struct arrival *arrival, const struct arrival *neighbour)
{
    int64_t drift = llabs(arrival->start - neighbour->start) / NS_PER_NS_OF_DRIFT + 1;

    arrival->latency = MIN_OF(arrival->latency, neighbour->latency + drift);
}

/* The latency is the shortest time from a launch to its start, among those nearby. */
static void find_latencies(struct explainer *explainer)
{
    struct arrival *arrivals = explainer->arrivals.items;
    int64_t least = TIME_LIMIT;

    array_each (arrival, &explainer->arrivals)
        least = MIN_OF(least, arrival->latency);
    array_each (arrival, &explainer->arrivals)
        arrival->latency = MIN_OF(arrival->latency, least + MOST_DRIFT_NS);
    for (size_t i = 1; i < explainer->arrivals.count; i++)
        bound_latency(&arrivals[i], &arrivals[i - 1]);
    for (size_t i = explainer->arrivals.count; i-- > 1;)
        bound_latency(&arrivals[i - 1], &arrivals[i]);
}

/* IDLE_LAUNCH for a call that does not block. */
static enum idle_cause cause_of(const struct capture *capture, const struct api_kind *kind)
{
    if (kind->name == NO_ROW)
        return IDLE_LAUNCH;

    const char *name = capture_cstr(capture, kind->name);

    if (strcasestr(name, "Synchronize"))
        return IDLE_SYNC;
    return (strcasestr(name, "Memcpy") || strcasestr(name, "MemCopy")) && !strcasestr(name, "Async")
               ? IDLE_BLOCKING_COPY
               : IDLE_LAUNCH;
}

static void gather_blocks(struct explainer *explainer, const struct capture *capture)
{
    enum idle_cause *causes = xcalloc(capture->api_kinds.count + 1, sizeof *causes);

    for (size_t i = 0; i < capture->api_kinds.count; i++)
        causes[i] = cause_of(capture, &capture->api_kinds.items[i]);
    array_each (api, &capture->apis)
        if (causes[api->kind] != IDLE_LAUNCH)
            *array_push(&explainer->blocks) = (struct block){api, causes[api->kind]};
    sort_blocks(explainer->blocks.items, explainer->blocks.count);
    free(causes);
}

static void blame(struct explainer *explainer, enum idle_cause cause, int64_t time,
                  struct interval gap, const struct api *call)
{
    struct idle_share *share = &explainer->idle.causes[cause];

    if (time <= 0)
        return;
    share->gaps++;
    share->time += time;
    if (time > share->longest_time)
        *share = (struct idle_share){share->gaps, share->time, time, gap, call};
}

/*
 * Had the host not been blocked, it would have been that much further ahead. So the calls that
 * returned between the last work and the next launch answer for as much of the gap as they lasted.
 */
static int64_t blame_blocks(struct explainer *explainer, struct interval gap,
                            const struct arrival *next, int64_t rest)
{
    int64_t drained = gap.start - next->latency - LAUNCH_JITTER_NS, launched = next->launched;
    int64_t blamed[IDLE_CAUSES] = {0};
    const struct api *calls[IDLE_CAUSES] = {0};
    size_t row = array_partition(block, &explainer->blocks, block->call->end <= launched);

    /* From the last one back, so that a call is met before those nested in it. */
    for (int64_t until = launched; row-- > 0 && rest > 0;) {
        const struct block *block = &explainer->blocks.items[row];
        int64_t time = MIN_OF(block->call->end, until) - block->call->start;

        if (block->call->end < MAX_OF(drained, explainer->last_launch))
            break;
        if (time <= 0)
            continue;
        time = MIN_OF(time, rest);
        if (time > blamed[block->cause])
            calls[block->cause] = block->call;
        blamed[block->cause] += time;
        rest -= time;
        until = block->call->start;
    }
    for (int cause = 0; cause < IDLE_CAUSES; cause++)
        blame(explainer, cause, blamed[cause], gap, calls[cause]);
    return rest;
}

static bool is_very_long(const struct explainer *explainer, int64_t time)
{
    return time >= LEAST_PAUSE_NS &&
           percent_of((double)time, (double)explainer->span) >= LEAST_PAUSE_PERCENT;
}

static void explain_gap(struct explainer *explainer, struct interval gap)
{
    size_t row = array_partition(arrival, &explainer->arrivals, arrival->start < gap.end);
    int64_t copying = intervals_within(&explainer->copies, gap.start, gap.end);
    int64_t rest = gap.end - gap.start - copying;

    blame(explainer, IDLE_QUEUED_COPY, copying, gap, NULL);
    if (row == explainer->arrivals.count || explainer->arrivals.items[row].start != gap.end)
        return;

    const struct arrival *next = &explainer->arrivals.items[row];
    int64_t late = MIN_OF(rest, next->launched - gap.start + next->latency + LAUNCH_JITTER_NS);

    if (late > 0) {
        rest -= late;
        late = blame_blocks(explainer, gap, next, late);
        explainer->last_launch = next->launched;
        blame(explainer, is_very_long(explainer, late) ? IDLE_PAUSE : IDLE_LAUNCH, late, gap, NULL);
    } else if (rest <= LONGEST_DISPATCH_NS) {
        blame(explainer, IDLE_DISPATCH, rest, gap, NULL);
    }
    if (is_very_long(explainer, rest) && !next->in_graph)
        blame(explainer, IDLE_STALL, rest, gap, NULL);
}

struct idle idle_explain(const struct capture *capture, const struct device *device,
                         const struct split *split)
{
    struct explainer explainer = {.span = split->span};

    gather_tasks(&explainer, capture, device);
    find_latencies(&explainer);
    gather_blocks(&explainer, capture);
    array_each (gap, &device->overlap[OVERLAP_FREE])
        if (gap->start >= split->start && gap->end <= split->start + split->span)
            explain_gap(&explainer, *gap);
    array_free(&explainer.arrivals);
    array_free(&explainer.blocks);
    array_free(&explainer.copies);
    return explainer.idle;
}
