#include "client/analyze/split.h"

struct split split_between(const struct device *device, int64_t from, int64_t to)
{
    struct split split = {
        .device = device->id,
        .start = from,
        .span = to - from,
        .computing = intervals_within(&device->overlap[OVERLAP_COMPUTING], from, to),
        .communication = intervals_within(&device->overlap[OVERLAP_COMMUNICATION], from, to),
        .exposed = intervals_within(&device->overlap[OVERLAP_EXPOSED], from, to),
    };

    split.idle = split.span - split.computing - split.exposed;
    return split;
}

static struct split split_over(const struct device *device, enum overlap_kind last_kind)
{
    struct interval all = {INT64_MAX, 0};

    for (unsigned kind = 0; kind <= last_kind; kind++) {
        const struct interval_list *list = &device->overlap[kind];

        if (list->count)
            interval_widen(&all, list->items[0].start, list->items[list->count - 1].end);
    }
    return split_between(device, MIN_OF(all.start, all.end), all.end);
}

struct split split_of(const struct device *device)
{
    return split_over(device, OVERLAP_FREE);
}

struct split split_at_work(const struct device *device)
{
    return split_over(device, OVERLAP_COMMUNICATION);
}

void split_put_json(struct json_writer *json, const struct split *split)
{
    json_put_int(json, "device", split->device);
    json_put_int(json, "span_ns", split->span);
    json_put_int(json, "computing_ns", split->computing);
    json_put_int(json, "communication_ns", split->communication);
    json_put_int(json, "exposed_ns", split->exposed);
    json_put_int(json, "idle_ns", split->idle);
}
