/* Sorts a capture's operators, calls, ranges or steps into groups. */
#include "client/analyze/groups.h"

#include "client/analyze/labels.h"
#include "client/analyze/ledger.h"
#include "client/analyze/split.h"
#include "client/analyze/units.h"

#include <inttypes.h>
#include <stdio.h>

/* In place of a group's row, for what the pattern leaves out. */
#define LEFT_OUT (NO_ROW - 1)

enum {
    TEXT_SIZE = 64
};

static uint32_t leave_out(struct group_list *list)
{
    list->filtered = true;
    return LEFT_OUT;
}

static uint32_t timed(struct group_list *list, uint32_t row, enum timing timing)
{
    list->groups.items[row].timing = timing;
    return row;
}

static uint32_t stream_row(struct group_list *list, const struct operator_rows *rows,
                           const struct operator_row *row)
{
    char name[TEXT_SIZE] = "collectives", where[TEXT_SIZE] = "host";

    if (row->on_host)
        snprintf(name, sizeof name, "thread %" PRIu32, row->on_host->thread);
    else if (row->task)
        snprintf(name, sizeof name, "%" PRIu32, row->task->key.stream);
    if (rows->device)
        snprintf(where, sizeof where, "%d", rows->device->id);
    return groups_row(list, name, where);
}

static uint32_t operator_group(struct group_list *list, const struct operator_rows *rows,
                               const struct operator_row *row)
{
    struct label label = label_of_row(rows, row);

    if (!label_chosen(list->pattern, label))
        return leave_out(list);

    uint32_t group;

    if (list->key == GROUP_STREAM)
        group = stream_row(list, rows, row);
    else if (list->key == GROUP_SHAPE)
        group = groups_row(list, label.type, capture_cstr(rows->capture, row->op->inputs.shapes));
    else
        group = groups_row(list, list->key == GROUP_NAME ? label.name : label.type, label.core);
    if (row->on_host)
        return timed(list, group, TIMING_HOST);
    return !row->task || label_runs_on(label, OP_TASK_AI_CPU) ? timed(list, group, TIMING_WAITS)
                                                              : group;
}

/* Rows with the same key go to the same group. */
static uint64_t likeness(enum group_key key, const struct capture *capture,
                         const struct operator_row *row)
{
    if (row->on_host)
        return map_key(row->on_host->info, row->on_host->thread);

    const struct launch *launch = task_launch(capture, row->task);

    return map_key(launch->op, key == GROUP_STREAM ? row->task->key.stream : launch->type);
}

static void add_operators(struct group_list *list, const struct capture *capture,
                          const struct device *device)
{
    struct operator_rows rows = {.capture = capture, .device = device};
    struct map known = {0};

    for (const struct operator_row *row; (row = operator_rows_next(&rows));) {
        bool is_collective = !row->task && !row->on_host;
        uint64_t key = is_collective ? 0 : likeness(list->key, capture, row);
        uint32_t group = is_collective ? operator_group(list, &rows, row) : map_get(&known, key);

        if (group == NO_ROW)
            map_put(&known, key, group = operator_group(list, &rows, row));
        if (group != LEFT_OUT)
            groups_count(list, group, row->end - row->start);
        list->whole = time_sum(list->whole, row->end - row->start);
    }
    map_free(&known);
}

static uint32_t named_group(struct group_list *list, const char *name, const char *detail)
{
    return label_matches(list->pattern, name)
               ? timed(list, groups_row(list, name, detail), TIMING_HOST)
               : leave_out(list);
}

/* The whole is the time that threads spent in any call, nested ones counted once. */
static void add_calls(struct group_list *list, const struct capture *capture)
{
    struct map known = {0}, threads = {0};
    struct ARRAY_OF(int64_t) busy_until = {0};

    array_each (api, &capture->apis) {
        string_id name = api_name(capture, api), level = api_kind(capture, api)->level_name;
        uint32_t group = map_get(&known, map_key(name, level));
        int64_t *until = map_item(&threads, api->thread, &busy_until, 0);

        if (group == NO_ROW) {
            group = named_group(list, capture_cstr(capture, name), capture_cstr(capture, level));
            map_put(&known, map_key(name, level), group);
        }
        if (group != LEFT_OUT)
            groups_count(list, group, api->end - api->start);
        if (api->end > *until) {
            list->whole = time_sum(list->whole, api->end - MAX_OF(api->start, *until));
            *until = api->end;
        }
    }
    map_free(&known);
    map_free(&threads);
    array_free(&busy_until);
}

/* NULL if the pattern leaves the range out. */
static struct group *count_range(struct group_list *list, const char *name, const char *domain,
                                 struct interval range)
{
    uint32_t row = named_group(list, name, domain);

    return row == LEFT_OUT ? NULL : groups_count(list, row, range.end - range.start);
}

static const struct device_mark *on_stream(const struct system_data *system,
                                           const struct mark *mark)
{
    size_t row = array_partition(other, &system->device_marks, other->id < mark->id);

    if (mark->is_stamp || row == system->device_marks.count)
        return NULL;

    const struct device_mark *found = &system->device_marks.items[row];

    return found->id == mark->id && found->end > found->start ? found : NULL;
}

static void add_mark(struct group_list *list, const struct parsed *parsed,
                     const struct ledger *ledger, const struct mark *mark)
{
    const struct device_mark *queued = on_stream(&parsed->system, mark);
    struct interval range = {mark->start, mark->end};
    struct group *group = count_range(
        list, capture_cstr(parsed->capture, mark->message),
        mark->is_stamp ? "msproftx" : capture_cstr(parsed->capture, mark->domain), range);

    if (group && queued)
        ledger_add_run(ledger, queued->device, (struct interval){queued->start, queued->end},
                       group);
    else if (group)
        ledger_add_launched(ledger, mark->thread, range, group);
}

static void add_ranges(struct group_list *list, const struct parsed *parsed)
{
    const struct directory *main = capture_main_directory(parsed->capture);
    struct ledger ledger = ledger_of(parsed->capture, NULL);
    bool any = false;

    array_each (mark, &parsed->system.marks) {
        if (mark->end <= mark->start)
            continue;
        add_mark(list, parsed, &ledger, mark);
        any = true;
    }
    array_each (call, &parsed->framework.calls) {
        const struct framework_signature *scope = framework_signature(&parsed->framework, call);
        struct interval range = {call->start, call->end};

        if (scope->role != ROLE_SCOPE || !interval_touches(parsed->kept, range.start, range.end))
            continue;
        struct group *group =
            count_range(list, capture_cstr(parsed->capture, scope->name), "PyTorch", range);
        if (group)
            ledger_add_launched(&ledger, call->thread, range, group);
        any = true;
    }
    list->captures += any;
    list->whole = time_sum(list->whole, MAX_OF(0, MIN_OF(main->end, parsed->kept.end) -
                                                      MAX_OF(main->begin, parsed->kept.start)));
    array_free(&ledger);
}

static uint32_t step_group(struct group_list *list, const struct device *device,
                           const struct iteration *step)
{
    char name[TEXT_SIZE] = "all", where[TEXT_SIZE];
    int used = snprintf(where, sizeof where, "device %d", device->id);

    if (step->model != NO_MODEL)
        snprintf(where + used, sizeof where - (size_t)used, ", model %" PRIu32, step->model);
    if (list->key == GROUP_STEP)
        snprintf(name, sizeof name, "%" PRIu32, step->number);
    return timed(list, groups_row(list, name, where), TIMING_WAITS);
}

static void add_steps(struct group_list *list, const struct capture *capture)
{
    struct ledger ledger = ledger_of(capture, list->pattern);
    bool any = false;

    array_each (device, &capture->devices) {
        array_each (step, &device->iterations) {
            if (!step->start || step->end < step->start)
                continue;
            struct split split = split_between(device, step->start, step->end);
            struct group *group = groups_count(list, step_group(list, device, step), split.span);

            ledger_add_run(&ledger, device->id, (struct interval){step->start, step->end}, group);
            group->idle = time_sum(group->idle, split.idle);
            list->whole = time_sum(list->whole, split.span);
            any = true;
        }
    }
    list->captures += any;
    array_free(&ledger);
}

static bool has_operators(const struct capture *capture, const struct device *device)
{
    return operator_rows_next(&(struct operator_rows){.capture = capture, .device = device});
}

/* The CPU time of a data loader's workers would bury the operators of the NPU that they feed. */
static void add_process(struct group_list *list, const struct capture *capture)
{
    bool on_npu = false;

    array_each (device, &capture->devices)
        on_npu |= has_operators(capture, device);
    if (on_npu && !list->on_npu) {
        groups_free(list);
        *list = (struct group_list){list->key, list->pattern, .helpers = list->captures,
                                    .on_npu = true};
    }
    if (list->on_npu && !on_npu) {
        list->helpers += has_operators(capture, NULL);
        return;
    }
    array_each (device, &capture->devices)
        add_operators(list, capture, device);
    add_operators(list, capture, NULL);
    list->captures += on_npu || has_operators(capture, NULL);
}

void groups_add(struct group_list *list, const struct parsed *parsed)
{
    if (list->key == GROUP_API) {
        add_calls(list, parsed->capture);
        list->captures += parsed->capture->apis.count > 0;
    } else if (list->key == GROUP_MARKER) {
        add_ranges(list, parsed);
    } else if (list->key == GROUP_STEP || list->key == GROUP_MODEL) {
        add_steps(list, parsed->capture);
    } else {
        add_process(list, parsed->capture);
    }
    list->windowed = parsed->kept.end != INT64_MAX;
}
