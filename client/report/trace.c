#include "client/report/trace_tables.h"
#include "common/json_read.h"

#include <stdlib.h>

/* Differences of such times are still exact in the browser's doubles. */
#define EXACT_TIME_LIMIT (INT64_C(1) << 52)

static int64_t since_origin(const struct trace *trace, int64_t time)
{
    __int128 since = (__int128)time - trace->request->origin;

    return (int64_t)MAX_OF(-EXACT_TIME_LIMIT, MIN_OF(since, EXACT_TIME_LIMIT));
}

bool trace_wants_all(const struct trace *trace)
{
    return !trace->describing;
}

struct trace_heading *trace_group_heading(struct trace *trace, uint32_t group)
{
    return map_item(&trace->group_rows, group, &trace->groups, .place = group);
}

static uint32_t group_row(struct trace *trace, uint32_t group)
{
    const struct trace_heading *heading = trace_group_heading(trace, group);

    return (uint32_t)(heading - trace->groups.items);
}

static struct track *track_of(struct trace *trace, uint32_t group, uint32_t number)
{
    return map_item(&trace->track_rows, map_key(group, number), &trace->tracks,
                    .group = group_row(trace, group), .heading.place = number);
}

struct trace_heading *trace_track_heading(struct trace *trace, uint32_t group, uint32_t track)
{
    return &track_of(trace, group, track)->heading;
}

string_id trace_label(struct trace *trace, const char *text)
{
    return pool_add_cstr(&trace->labels, text);
}

static struct bar *next_bar(const struct trace *trace)
{
    return &trace->bars.items[trace->by_serial.items[trace->described]];
}

bool trace_span(struct trace *trace, uint32_t group, uint32_t track, int64_t start, int64_t end)
{
    if (trace->describing)
        return trace->described < trace->bars.count &&
               next_bar(trace)->serial == trace->next_serial++;

    struct track *owner = track_of(trace, group, track);

    *array_push(&owner->spans) =
        (struct span){since_origin(trace, start), since_origin(trace, MAX_OF(start, end)),
                      trace->span_count++, 0};
    return false;
}

static void end_details(struct trace *trace)
{
    if (!trace->details)
        return;
    out_literal(trace->details->out, "]");
    page_end_block(trace->page);
}

void trace_describe(struct trace *trace, struct string name, struct string args)
{
    struct bar *bar = next_bar(trace);
    bool first = trace->detail_count % DETAILS_PER_BLOCK == 0;

    trace->described++;
    bar->name = pool_add(&trace->names, name.text, name.length);
    if (bar->count > 1)
        return;
    if (first) {
        end_details(trace);
        trace->details = page_begin_block(trace->page, "%s-details-%u", trace->request->name,
                                          trace->detail_count / DETAILS_PER_BLOCK);
    }
    out_literal(trace->details->out, first ? "[" : ",");
    out_write(trace->details->out, args.text, args.length);
    bar->details = trace->detail_count++;
}

void trace_flow(struct trace *trace, uint32_t group, uint32_t track, int64_t time, uint64_t id,
                bool starts)
{
    if (trace->describing)
        return;

    const struct track *owner = track_of(trace, group, track);

    *array_push(&trace->flows) = (struct flow_end){id, since_origin(trace, time),
                                                   (uint32_t)(owner - trace->tracks.items), starts};
}

void trace_counter(struct trace *trace, uint32_t group, struct string name, int64_t time,
                   struct string args)
{
    if (trace->describing)
        return;

    cJSON *values = cJSON_ParseWithLength(args.text, args.length);
    const cJSON *value;

    cJSON_ArrayForEach (value, values) {
        if (!cJSON_IsNumber(value) || !value->string)
            continue;

        uint32_t identity[] = {group_row(trace, group),
                               pool_add(&trace->names, name.text, name.length),
                               trace_label(trace, value->string)};
        struct series *series =
            map_item(&trace->series_rows, pool_add(&trace->labels, identity, sizeof(identity)),
                     &trace->series, .group = identity[0], .name = identity[1], .key = identity[2]);

        *array_push(&series->samples) =
            (struct sample){since_origin(trace, time), value->valuedouble};
    }
    cJSON_Delete(values);
}

static int compare_serials(const void *left, const void *right, void *bars)
{
    uint32_t a = ((struct bar *)bars)[*(const uint32_t *)left].serial;
    uint32_t b = ((struct bar *)bars)[*(const uint32_t *)right].serial;

    return (a > b) - (a < b);
}

static void describe_bars(struct trace *trace)
{
    if (!trace->bars.count)
        return;
    for (uint32_t bar = 0; bar < trace->bars.count; bar++)
        *array_push(&trace->by_serial) = bar;
    qsort_r(trace->by_serial.items, trace->by_serial.count, sizeof(uint32_t), compare_serials,
            trace->bars.items);
    trace->describing = true;
    trace->request->play(trace->request->source, trace);
    end_details(trace);
}

static void free_trace(struct trace *trace)
{
    array_each (series, &trace->series)
        array_free(&series->samples);
    pool_free(&trace->names);
    pool_free(&trace->labels);
    map_free(&trace->group_rows);
    map_free(&trace->track_rows);
    map_free(&trace->series_rows);
    array_free(&trace->groups);
    array_free(&trace->tracks);
    array_free(&trace->flows);
    array_free(&trace->series);
    array_free(&trace->lanes);
    array_free(&trace->bars);
    array_free(&trace->by_serial);
}

struct trace_outcome trace_write(struct page *page, const struct trace_request *request)
{
    struct trace trace = {.request = request, .page = page};

    /* The name of whatever gets none. */
    pool_add_cstr(&trace.names, "");
    pool_add_cstr(&trace.labels, "");
    request->play(request->source, &trace);
    trace_make_bars(&trace);
    describe_bars(&trace);

    bool thinned = trace_write_block(&trace);
    struct trace_outcome outcome = {.merged = thinned || trace.bars.count != trace.span_count,
                                    .has_counters = trace.series.count > 0};

    free_trace(&trace);
    return outcome;
}
