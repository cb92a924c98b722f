/* A trace as the JSON that web/trace.js reads. Long lists hold differences, which pack well. */
#include "client/base/sort.h"
#include "client/report/trace_tables.h"

enum {
    SAMPLES_PER_SERIES_MIN = 64
};

DEFINE_SORT(sort_flows, struct flow_end, a->id < b->id)
DEFINE_SORT(sort_samples, struct sample, a->time < b->time)

static void write_names(const struct trace *trace, struct json_writer *json)
{
    json_open(json, "names", '[');
    for (string_id id = 0; id < pool_count(&trace->names); id++) {
        struct string name = pool_get(&trace->names, id);

        out_literal(json->out, id ? ",\"" : "\"");
        out_write(json->out, name.text, name.length);
        out_literal(json->out, "\"");
    }
    json_close(json, ']');
}

static void write_layout(const struct trace *trace, struct json_writer *json)
{
    json_open(json, "groups", '[');
    array_each (group, &trace->groups) {
        json_open(json, NULL, '{');
        json_put_string(json, "name", pool_get(&trace->labels, group->name).text);
        json_put_int(json, "place", group->place);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "tracks", '[');
    array_each (track, &trace->tracks) {
        json_open(json, NULL, '{');
        json_put_int(json, "group", track->group);
        json_put_string(json, "name", pool_get(&trace->labels, track->heading.name).text);
        json_put_int(json, "place", track->heading.place);
        json_open(json, "lanes", '[');
        for (uint32_t lane = 0; lane < track->lane_count; lane++)
            json_put_int(json, NULL, trace->lanes.items[track->first_lane + lane].bar_count);
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
}

/* Five numbers each: the gap, the length, the name, the count, and the details or the busy time. */
static void write_bars(const struct trace *trace, struct json_writer *json)
{
    int64_t end = 0, details = 0;

    json_open(json, "bars", '[');
    array_each (bar, &trace->bars) {
        json_put_int(json, NULL, bar->start - end);
        json_put_int(json, NULL, bar->end - bar->start);
        json_put_int(json, NULL, bar->name);
        json_put_int(json, NULL, bar->count);
        json_put_int(json, NULL, bar->count > 1 ? bar->busy : bar->details - details);
        end = bar->end;
        details = bar->count > 1 ? details : bar->details;
    }
    json_close(json, ']');
}

/* Four numbers each: the bar and the time into it, of the start and of the end. */
static void write_arrow(const struct trace *trace, struct json_writer *json,
                        const struct flow_end *const ends[2], int64_t before[2])
{
    uint32_t bars[2];

    for (size_t side = 2; side-- > 0;) {
        bars[side] = trace_find_bar(trace, ends[side]->track, ends[side]->time);
        if (bars[side] == NO_ROW || (side && trace->bars.items[bars[side]].count > 1))
            return;
    }
    for (size_t side = 0; side < 2; side++) {
        json_put_int(json, NULL, bars[side] - before[side]);
        json_put_int(json, NULL, ends[side]->time - trace->bars.items[bars[side]].start);
        before[side] = bars[side];
    }
}

/* An end belongs to the latest start with its id that was played before it, else to the first. */
static void write_arrows(struct trace *trace, struct json_writer *json)
{
    const struct flow_end *start = NULL;
    int64_t before[2] = {0};

    sort_flows(trace->flows.items, trace->flows.count);
    json_open(json, "arrows", '[');
    array_each (flow, &trace->flows) {
        if (flow == trace->flows.items || flow[-1].id != flow->id) {
            start = flow;
            while (start != flow_end && start->id == flow->id && !start->starts)
                start++;
        }
        if (flow->starts)
            start = flow;
        else if (start != flow_end && start->id == flow->id)
            write_arrow(trace, json, (const struct flow_end *[]){start, flow}, before);
    }
    json_close(json, ']');
}

static void write_sample(struct json_writer *json, const struct sample *sample, int64_t *before)
{
    json_put_int(json, NULL, sample->time - *before);
    json_put_real(json, NULL, sample->value);
    *before = sample->time;
}

/* Of each `run` samples, the lowest and the highest stay, so no peak is lost. */
static void write_samples(struct json_writer *json, const struct series *series, size_t run)
{
    int64_t before = 0;

    json_open(json, "samples", '[');
    for (size_t first = 0; first < series->samples.count; first += run) {
        const struct sample *low = &series->samples.items[first], *high = low;

        for (size_t i = first; i < MIN_OF(first + run, series->samples.count); i++) {
            const struct sample *sample = &series->samples.items[i];

            low = sample->value < low->value ? sample : low;
            high = sample->value > high->value ? sample : high;
        }
        write_sample(json, MIN_OF(low, high), &before);
        if (low != high)
            write_sample(json, MAX_OF(low, high), &before);
    }
    json_close(json, ']');
}

static bool write_counters(struct trace *trace, struct json_writer *json)
{
    size_t total = 0, budget = trace->request->budget;
    size_t room = MAX_OF(budget / MAX_OF(trace->series.count, 1), SAMPLES_PER_SERIES_MIN);
    bool thinned = false;

    array_each (series, &trace->series)
        total += series->samples.count;
    json_open(json, "counters", '[');
    array_each (series, &trace->series) {
        size_t count = series->samples.count;
        size_t run = total > budget && count > room ? 2 * count / room + 1 : 1;

        thinned |= run > 1;
        sort_samples(series->samples.items, count);
        json_open(json, NULL, '{');
        json_put_int(json, "group", series->group);
        json_put_int(json, "name", series->name);
        json_put_string(json, "key", pool_get(&trace->labels, series->key).text);
        write_samples(json, series, run);
        json_close(json, '}');
    }
    json_close(json, ']');
    return thinned;
}

bool trace_write_block(struct trace *trace)
{
    struct json_writer *json = page_begin_block(trace->page, "%s-trace", trace->request->name);

    json_open(json, NULL, '{');
    json_put_int(json, "units_per_ns", trace->request->units_per_ns);
    json_put_int(json, "events", trace->span_count);
    json_put_int(json, "grain", trace->grain);
    json_put_int(json, "details_per_block", DETAILS_PER_BLOCK);
    write_names(trace, json);
    write_layout(trace, json);
    write_bars(trace, json);
    write_arrows(trace, json);

    bool thinned = write_counters(trace, json);

    json_put_bool(json, "thinned", thinned);
    json_close(json, '}');
    page_end_block(trace->page);
    return thinned;
}
