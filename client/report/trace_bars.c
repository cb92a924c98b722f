/* Lays a trace's spans out in lanes, and merges the short ones until the rest fit the budget. */
#include "client/base/sort.h"
#include "client/report/trace_tables.h"

enum {
    /* Spans that overlap more deeply are merged in the last lane. */
    LANES_MAX = 256,
};

DEFINE_SORT(sort_spans, struct span, a->start != b->start ? a->start < b->start : a->end > b->end)
DEFINE_SORT(sort_bars, struct bar, a->lane < b->lane)

/* An enclosing span comes first, so what it encloses lies below it. */
static void assign_lanes(struct track *track)
{
    int64_t ends[LANES_MAX] = {0};

    sort_spans(track->spans.items, track->spans.count);
    array_each (span, &track->spans) {
        uint32_t lane = 0;

        while (lane < track->lane_count && lane < LANES_MAX - 1 && ends[lane] > span->start)
            lane++;
        track->lane_count = MAX_OF(track->lane_count, lane + 1);
        ends[lane] = span->end;
        span->lane = lane;
    }
}

static bool absorb(struct bar *bar, const struct span *span, int64_t grain)
{
    int64_t length = span->end - span->start;

    if (!bar->count || (span->start >= bar->end && (!grain || span->end - bar->start > grain)))
        return false;
    bar->count++;
    bar->end = MAX_OF(bar->end, span->end);
    bar->busy = MIN_OF(bar->busy + length, bar->end - bar->start);
    if (length > bar->longest) {
        bar->longest = length;
        bar->serial = span->serial;
    }
    return true;
}

static size_t close_bar(struct trace *keeper, const struct bar *bar)
{
    if (keeper && bar->count)
        *array_push(&keeper->bars) = *bar;
    return bar->count > 0;
}

/* Returns the number of bars, and appends them to those of `keeper` unless that is NULL. */
static size_t merge_track(const struct track *track, int64_t grain, struct trace *keeper)
{
    struct bar open[LANES_MAX];
    size_t count = 0;

    memset(open, 0, track->lane_count * sizeof(*open));
    array_each (span, &track->spans) {
        struct bar *bar = &open[span->lane];
        int64_t length = span->end - span->start;

        if (absorb(bar, span, grain))
            continue;
        count += close_bar(keeper, bar);
        *bar =
            (struct bar){span->start, span->end, length, length, 1, span->lane, span->serial, 0, 0};
    }
    for (uint32_t lane = 0; lane < track->lane_count; lane++)
        count += close_bar(keeper, &open[lane]);
    return count;
}

static int64_t extent_of(const struct trace *trace)
{
    int64_t from = INT64_MAX, to = INT64_MIN;

    array_each (track, &trace->tracks) {
        array_each (span, &track->spans) {
            from = MIN_OF(from, span->start);
            to = MAX_OF(to, span->end);
        }
    }
    return to - from;
}

static bool fits(const struct trace *trace, int64_t grain)
{
    size_t count = 0;

    array_each (track, &trace->tracks) {
        count += merge_track(track, grain, NULL);
        if (count > trace->request->budget)
            return false;
    }
    return true;
}

/* The first of 1, 2, 5, 10, 20 ... that fits, which reads well where the page states it. */
static int64_t choose_grain(const struct trace *trace)
{
    static const int64_t steps[] = {1, 2, 5};

    if (trace->span_count <= trace->request->budget)
        return 0;

    int64_t extent = extent_of(trace);

    for (int64_t decade = 1;; decade *= 10) {
        for (size_t i = 0; i < COUNT_OF(steps); i++) {
            if (steps[i] * decade > extent || fits(trace, steps[i] * decade))
                return steps[i] * decade;
        }
    }
}

void trace_make_bars(struct trace *trace)
{
    array_each (track, &trace->tracks)
        assign_lanes(track);
    trace->grain = choose_grain(trace);
    array_each (track, &trace->tracks) {
        uint32_t next = (uint32_t)trace->bars.count;
        size_t count = merge_track(track, trace->grain, trace);

        array_free(&track->spans);
        if (count)
            sort_bars(trace->bars.items + next, count);
        track->first_lane = (uint32_t)trace->lanes.count;
        for (uint32_t lane = 0; lane < track->lane_count; lane++) {
            uint32_t first = next;

            while (next < trace->bars.count && trace->bars.items[next].lane == lane)
                next++;
            *array_push(&trace->lanes) = (struct lane){first, next - first};
        }
    }
}

static uint32_t find_in_lane(const struct trace *trace, const struct lane *lane, int64_t time)
{
    uint32_t low = lane->first_bar, high = low + lane->bar_count;

    while (low < high) {
        uint32_t middle = low + (high - low) / 2;

        if (trace->bars.items[middle].start <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low > lane->first_bar && trace->bars.items[low - 1].end >= time ? low - 1 : NO_ROW;
}

/* Of those that end together the shortest, since a flag ends with the instruction before it. */
static uint32_t find_by_end(const struct trace *trace, const struct track *track, int64_t time)
{
    const struct bar *bars = trace->bars.items;
    uint32_t best = NO_ROW;

    for (uint32_t i = 0; i < 2 * track->lane_count; i++) {
        uint32_t bar =
            find_in_lane(trace, &trace->lanes.items[track->first_lane + i / 2], time - i % 2);

        if (bar != NO_ROW && bars[bar].end == time &&
            (best == NO_ROW || bars[bar].start > bars[best].start))
            best = bar;
    }
    return best;
}

uint32_t trace_find_bar(const struct trace *trace, uint32_t track, int64_t time)
{
    const struct track *owner = &trace->tracks.items[track];
    uint32_t best = trace->request->flows_at_ends ? find_by_end(trace, owner, time) : NO_ROW;

    if (best != NO_ROW)
        return best;
    for (uint32_t lane = 0; lane < owner->lane_count; lane++) {
        uint32_t bar = find_in_lane(trace, &trace->lanes.items[owner->first_lane + lane], time);

        if (bar != NO_ROW && trace->bars.items[bar].start == time)
            return bar;
        best = bar == NO_ROW ? best : bar;
    }
    return best;
}
