#include "client/analyze/groups.h"

#include "client/analyze/units.h"
#include "client/base/sort.h"
#include "common/xalloc.h"

#include <math.h>
#include <stdlib.h>

#define NO_OPERATORS "The capture holds no operator. They are collected unless --task-time=off."
#define NO_STEPS                                                                                   \
    "The capture holds no step. Steps come from the iterations of a graph, or from "               \
    "aclprofGetStepTimestamp in the application."

const struct group_kind group_kinds[] = {
    [GROUP_TYPE] = {"type", "Type", "Core", NO_OPERATORS, false, false},
    [GROUP_NAME] = {"name", "Name", "Core", NO_OPERATORS, false, false},
    [GROUP_SHAPE] = {"shape", "Type", "Input shapes", NO_OPERATORS, false, false},
    [GROUP_STREAM] = {"stream", "Stream", "Device", NO_OPERATORS, false, false},
    [GROUP_API] = {"api", "Call", "Level",
                   "The capture holds no call. Collect with --ascendcl=on or --runtime-api=on.",
                   true, false},
    [GROUP_MARKER] = {"marker", "Range", "Domain",
                      "The capture holds no marker range. Collect with --msproftx=on.", true, true},
    [GROUP_STEP] = {"step", "Step", "Where", NO_STEPS, false, true},
    [GROUP_MODEL] = {"step", "Steps", "Where", NO_STEPS, false, true},
    [GROUP_KERNEL] = {"kernel", "Kernel", "Kind", "No kernel could be read.", false, false},
    [GROUP_PIPE] = {"pipe", "Kernel", "Pipe", "", true, false},
};

DEFINE_SORT(sort_groups, struct group, a->total > b->total)

string_id group_identity(struct pool *names, const char *name, const char *detail)
{
    return pool_format(names, "%zu %s%s", strlen(name), name, detail);
}

uint32_t groups_row(struct group_list *list, const char *name, const char *detail)
{
    uint32_t row = group_identity(&list->names, name, detail);

    if (row == list->groups.count)
        *array_push(&list->groups) =
            (struct group){.name = xstrdup(name), .detail = xstrdup(detail)};
    return row;
}

struct group *groups_count(struct group_list *list, uint32_t row, int64_t duration)
{
    struct group *group = &list->groups.items[row];

    *array_push(&group->durations) = duration;
    group->total = time_sum(group->total, duration);
    return group;
}

/* The lower median, by bisecting the values: no copy, and no input makes it slow. */
static int64_t median_of(const struct group *group)
{
    int64_t low = group->shortest, high = group->longest;

    while (low < high) {
        int64_t middle = low + (high - low) / 2, below = low, above = high;
        size_t at_most = 0;

        array_each (duration, &group->durations) {
            bool is_below = *duration <= middle;

            at_most += is_below;
            below = MAX_OF(below, is_below ? *duration : low);
            above = MIN_OF(above, is_below ? high : *duration);
        }
        if (2 * at_most >= group->durations.count)
            high = below;
        else
            low = above;
    }
    return low;
}

void groups_finish(struct group_list *list)
{
    array_each (group, &list->groups) {
        group->shortest = INT64_MAX;
        array_each (duration, &group->durations) {
            group->shortest = MIN_OF(group->shortest, *duration);
            group->longest = MAX_OF(group->longest, *duration);
        }
        group->median = median_of(group);
    }
    if (list->key != GROUP_STEP)
        sort_groups(list->groups.items, list->groups.count);
    pool_free(&list->names);
}

struct group_list groups_of(const struct parsed *parsed, enum group_key key)
{
    struct group_list list = {.key = key};

    groups_add(&list, parsed);
    groups_finish(&list);
    return list;
}

const char *groups_why_none(const struct group_list *list)
{
    if (list->filtered)
        return "No name matches --name.";
    return list->windowed ? "Nothing of this kind lies in --time-range."
                          : group_kinds[list->key].needs;
}

void groups_write_json(struct json_writer *json, const char *key, const struct group_list *list,
                       size_t limit)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < MIN_OF(limit, list->groups.count); i++) {
        const struct group *group = &list->groups.items[i];

        json_open(json, NULL, '{');
        json_put_string(json, "name", group->name);
        json_put_string(json, "detail", group->detail);
        json_put_int(json, "count", (int64_t)group->durations.count);
        json_put_int(json, "total_ns", group->total);
        json_put_int(json, "mean_ns", llround(group_mean(group)));
        json_put_int(json, "min_ns", group->shortest);
        json_put_int(json, "median_ns", group->median);
        json_put_int(json, "max_ns", group->longest);
        json_put_real(json, "percent", percent_of((double)group->total, (double)list->whole));
        if (group_kinds[list->key].has_contents) {
            json_put_int(json, "operators", (int64_t)group->operators);
            json_put_int(json, "operator_ns", group->operator_time);
        }
        if (list->key == GROUP_STEP)
            json_put_int(json, "idle_ns", group->idle);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void groups_free(struct group_list *list)
{
    array_each (group, &list->groups) {
        free(group->name);
        free(group->detail);
        array_free(&group->durations);
    }
    array_free(&list->groups);
    pool_free(&list->names);
}
