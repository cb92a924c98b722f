#include "client/analyze/ledger.h"

#include "client/analyze/labels.h"
#include "client/analyze/units.h"
#include "client/base/sort.h"

/* The upper half of an account. */
enum {
    BY_DEVICE,
    BY_THREAD,
    BY_ANY_THREAD,
    BY_GRAPH, /* launched once, when the graph was loaded: these count when they run */
};

#define BEFORE(entry, other_account, other_time)                                                   \
    ((entry)->account != (other_account) ? (entry)->account < (other_account)                      \
                                         : (entry)->time < (other_time))

DEFINE_SORT(sort_entries, struct ledger_entry, BEFORE(a, b->account, b->time))

static void enter(struct ledger *ledger, uint32_t kind, uint32_t owner, int64_t time,
                  const struct operator_row *row)
{
    *array_push(ledger) = (struct ledger_entry){map_key(kind, owner), time, row->end - row->start};
}

static void enter_launch(struct ledger *ledger, const struct operator_rows *rows,
                         const struct operator_row *row)
{
    const struct capture *capture = rows->capture;
    const struct launch *launch =
        row->task ? task_launch(capture, row->task)
                  : collective_launch(capture, rows->device, operator_rows_collective(rows));

    if (!launch || row->model != NO_MODEL) {
        enter(ledger, BY_GRAPH, 0, row->start, row);
        return;
    }
    const struct api *call = launch_call(capture, launch);

    enter(ledger, BY_ANY_THREAD, 0, launch->time, row);
    if (call)
        enter(ledger, BY_THREAD, call->thread, launch->time, row);
}

static void enter_rows(struct ledger *ledger, const struct capture *capture,
                       const struct device *device, const char *pattern)
{
    struct operator_rows rows = {.capture = capture, .device = device};

    for (const struct operator_row *row; (row = operator_rows_next(&rows));) {
        if (pattern && !label_chosen(pattern, label_of_row(&rows, row)))
            continue;
        if (device) {
            enter(ledger, BY_DEVICE, (uint32_t)device->id, row->start, row);
            enter_launch(ledger, &rows, row);
        } else {
            enter(ledger, BY_THREAD, row->on_host->thread, row->start, row);
        }
    }
}

struct ledger ledger_of(const struct capture *capture, const char *pattern)
{
    struct ledger ledger = {0};
    int64_t total = 0;

    array_each (device, &capture->devices)
        enter_rows(&ledger, capture, device, pattern);
    enter_rows(&ledger, capture, NULL, pattern);
    sort_entries(ledger.items, ledger.count);
    array_each (entry, &ledger)
        entry->running_total = total = time_sum(total, entry->running_total);
    return ledger;
}

static size_t place_of(const struct ledger *ledger, uint64_t account, int64_t time)
{
    return array_partition(entry, ledger, BEFORE(entry, account, time));
}

static void add(const struct ledger *ledger, uint64_t account, struct interval range,
                struct group *group)
{
    size_t first = place_of(ledger, account, range.start);
    size_t end = place_of(ledger, account, range.end);

    if (end <= first)
        return;
    group->operators += end - first;
    group->operator_time =
        time_sum(group->operator_time, ledger->items[end - 1].running_total -
                                           (first ? ledger->items[first - 1].running_total : 0));
}

void ledger_add_run(const struct ledger *ledger, int device, struct interval range,
                    struct group *group)
{
    add(ledger, map_key(BY_DEVICE, (uint32_t)device), range, group);
}

void ledger_add_launched(const struct ledger *ledger, uint32_t thread, struct interval range,
                         struct group *group)
{
    uint64_t own = map_key(BY_THREAD, thread);
    bool launches = place_of(ledger, own, INT64_MIN) < place_of(ledger, own, INT64_MAX);

    add(ledger, launches ? own : map_key(BY_ANY_THREAD, 0), range, group);
    add(ledger, map_key(BY_GRAPH, 0), range, group);
}
