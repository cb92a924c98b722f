#include "client/mspti/tasks.h"

#include "client/mspti/buffers.h"
#include "client/mspti/epoch.h"
#include "client/probe/keyed.h"
#include "common/clock.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

/* How far a device's clock, as we read it, may be off. */
#define CLOCK_SLACK_NS (10 * NS_PER_MS)

enum {
    MOST_SPARE_WITH_ONE_KEY = 8
};

enum shelf {
    SHELF_AWAITED,
    SHELF_REPEATING,
    /* Logged but not launched, as other processes' are; or ended, and perhaps a collective's. */
    SHELF_SPARE,
    SHELF_COUNT
};

static const size_t shelf_limits[SHELF_COUNT] = {1 << 18, 1 << 20, 1 << 14};

/* In ticks; 0 is not yet. */
struct span {
    uint64_t start;
    uint64_t end;
};

struct collective {
    msptiActivityCommunication record;
    struct task *first; /* NULL once that has gone; `start` then stands for it */
    struct task *last;
    uint64_t start;
};

struct task {
    struct keyed_item item;
    TAILQ_ENTRY(task) link;
    enum shelf shelf;
    bool is_launched;
    bool is_running;
    struct launch launch;
    struct span whole;
    struct span parts; /* of its sub-tasks, without the wait before the first */
    struct collective *collective;
};

TAILQ_HEAD(task_list, task);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct keyed tasks;
static struct task_list shelves[SHELF_COUNT];
static size_t shelf_counts[SHELF_COUNT];
static struct tap_device devices[HAL_MAX_DEVICES];

static int64_t raw_time(uint64_t key, uint64_t ticks)
{
    return epoch_raw_from_ticks(&devices[launch_key_device(key)], ticks);
}

static struct span span_of_work(const struct task *task)
{
    return task->parts.start && task->parts.end ? task->parts : task->whole;
}

static void leave_collective(struct task *task)
{
    struct collective *collective = task->collective;

    task->collective = NULL;
    if (collective && collective->last != task) {
        collective->start = span_of_work(task).start;
        collective->first = NULL;
    } else if (collective) {
        if (collective->first)
            collective->first->collective = NULL;
        free(collective);
    }
}

static void take_off_shelf(struct task *task)
{
    TAILQ_REMOVE(&shelves[task->shelf], task, link);
    shelf_counts[task->shelf]--;
}

static void discard(struct task *task)
{
    if (task->shelf == SHELF_AWAITED && !task->whole.end)
        activity_drop(DROP_UNREPORTED, (task->launch.type && activity_wants(KIND_BIT(KERNEL))) +
                                           (task->collective && task->collective->last == task &&
                                            activity_wants(KIND_BIT(COMMUNICATION))));
    leave_collective(task);
    take_off_shelf(task);
    keyed_remove(&tasks, &task->item);
    free(task);
}

static void put_on_shelf(struct task *task, enum shelf shelf)
{
    if (shelf_counts[shelf] == 0)
        TAILQ_INIT(&shelves[shelf]);
    else if (shelf_counts[shelf] == shelf_limits[shelf])
        discard(TAILQ_FIRST(&shelves[shelf]));
    task->shelf = shelf;
    TAILQ_INSERT_TAIL(&shelves[shelf], task, link);
    shelf_counts[shelf]++;
}

static void move(struct task *task, enum shelf shelf)
{
    take_off_shelf(task);
    put_on_shelf(task, shelf);
}

/* NULL if memory is short. A key that keeps coming back must not make a long chain. */
static struct task *create(uint64_t key, enum shelf shelf)
{
    struct task *oldest = NULL;
    size_t spare = 0;

    for (struct task *task = keyed_find(&tasks, key); task; task = keyed_next(&task->item)) {
        if (task->shelf == SHELF_SPARE && spare++ == 0)
            oldest = task;
    }
    if (spare >= MOST_SPARE_WITH_ONE_KEY)
        discard(oldest);

    struct task *task = malloc(sizeof(*task));
    if (task)
        *task = (struct task){.item.key = key};
    if (!task || !keyed_add(&tasks, &task->item)) {
        free(task);
        return NULL;
    }
    put_on_shelf(task, shelf);
    return task;
}

static void report_kernel(const struct task *task)
{
    uint64_t key = task->item.key;
    int64_t start = raw_time(key, task->whole.start);
    msptiActivityKernel record = {
        .kind = MSPTI_ACTIVITY_KIND_KERNEL,
        .start = epoch_from_raw(start),
        .ds = {launch_key_device(key), task->launch.stream},
        .correlationId = task->launch.correlation,
        .type = task->launch.type,
        .name = task->launch.kernel,
    };

    record.end = record.start + (uint64_t)(raw_time(key, task->whole.end) - start);
    if (activity_wants(KIND_BIT(KERNEL)))
        buffers_put_quietly(&record, sizeof(record));
}

static void report_collective(const struct task *last)
{
    struct collective *collective = last->collective;
    msptiActivityCommunication *record = &collective->record;
    uint64_t key = last->item.key;
    uint64_t first = collective->first ? span_of_work(collective->first).start : collective->start;
    struct span span = span_of_work(last);
    int64_t start = raw_time(key, first ? MIN_OF(first, span.start) : span.start);

    record->ds.deviceId = launch_key_device(key);
    record->ds.streamId = last->launch.stream;
    record->start = epoch_from_raw(start);
    record->end = record->start + (uint64_t)(raw_time(key, span.end) - start);
    if (activity_wants(KIND_BIT(COMMUNICATION)))
        buffers_put_quietly(record, sizeof(*record));
}

static void finish(struct task *task)
{
    if (task->launch.type)
        report_kernel(task);
    if (task->collective && task->collective->last == task)
        report_collective(task);
    if (task->shelf == SHELF_REPEATING)
        return;
    if (!task->collective && activity_wants(KIND_BIT(COMMUNICATION)))
        move(task, SHELF_SPARE);
    else
        discard(task);
}

static void join_launch(const struct launch *launch)
{
    enum shelf shelf = launch->repeats ? SHELF_REPEATING : SHELF_AWAITED;
    uint64_t key = launch->name.key;
    struct task *task = keyed_find(&tasks, key);

    while (task && (task->is_launched ||
                    raw_time(key, task->whole.start) < launch->name.launched_ns - CLOCK_SLACK_NS))
        task = keyed_next(&task->item);
    if (task) {
        move(task, shelf);
    } else if (!(task = create(key, shelf))) {
        activity_drop(DROP_NO_MEMORY, launch->type != NULL);
        return;
    }
    task->is_launched = true;
    task->launch = *launch;
    if (task->whole.end)
        finish(task);
}

static void join_launches(void)
{
    size_t count;
    const struct launch *launches = launches_take(&count);

    for (size_t i = 0; i < count; i++)
        join_launch(&launches[i]);
}

static struct task *next_expected(struct task *task)
{
    while (task && task->shelf == SHELF_SPARE)
        task = keyed_next(&task->item);
    return task;
}

/*
 * The oldest launch with the key, unless the device has passed it over. A key is used again only
 * after its task has run, so a start that follows a later launch is not the earlier one's.
 */
static struct task *find_starting(uint64_t key, uint64_t ticks)
{
    struct task *task = next_expected(keyed_find(&tasks, key));

    while (task) {
        struct task *later = next_expected(keyed_next(&task->item));
        bool surely_logged = task->launch.type && task->shelf == SHELF_AWAITED;
        bool lost_its_end = task->is_running && task->shelf == SHELF_AWAITED;

        if (!lost_its_end &&
            (!later || raw_time(key, ticks) <
                           later->launch.name.launched_ns + (surely_logged ? CLOCK_SLACK_NS : 0)))
            return task;
        discard(task);
        task = later;
    }
    return create(key, SHELF_SPARE);
}

static struct task *find_running(uint64_t key)
{
    struct task *latest = NULL;

    for (struct task *task = keyed_find(&tasks, key); task; task = keyed_next(&task->item)) {
        if (task->is_running && (!latest || task->whole.start >= latest->whole.start))
            latest = task;
    }
    return latest;
}

static void join_edge(uint32_t device, const struct device_edge *edge)
{
    uint64_t key = launch_key(device, edge->ids.stream, edge->ids.task);
    bool is_part = edge->context != DEVICE_NO_CONTEXT;
    struct task *task =
        is_part || edge->is_end ? find_running(key) : find_starting(key, edge->ticks);

    if (!task)
        return;
    if (is_part && edge->is_end) {
        task->parts.end = MAX_OF(task->parts.end, edge->ticks);
    } else if (is_part) {
        task->parts.start =
            task->parts.start ? MIN_OF(task->parts.start, edge->ticks) : edge->ticks;
    } else if (!edge->is_end) {
        task->is_running = true;
        task->whole = (struct span){.start = edge->ticks};
        task->parts = (struct span){0};
    } else {
        task->is_running = false;
        task->whole.end = MAX_OF(edge->ticks, task->whole.start);
        if (task->is_launched)
            finish(task);
    }
}

void tasks_add_edges(const struct tap_device *device, const struct device_edge *edges, size_t count)
{
    pthread_mutex_lock(&lock);
    devices[device->facts.index] = *device;
    join_launches();
    for (size_t i = 0; i < count; i++)
        join_edge(device->facts.index, &edges[i]);
    pthread_mutex_unlock(&lock);
}

void tasks_settle(void)
{
    pthread_mutex_lock(&lock);
    join_launches();
    pthread_mutex_unlock(&lock);
}

void tasks_add_launch(const struct launch *launch)
{
    while (!launches_add(launch))
        tasks_settle();
}

static struct task *find_named(struct task_name name)
{
    struct task *task = keyed_find(&tasks, name.key);

    while (task && (!task->is_launched || task->launch.name.launched_ns != name.launched_ns))
        task = keyed_next(&task->item);
    return task;
}

static void join_collective(const msptiActivityCommunication *record, struct task *first,
                            struct task *last)
{
    bool is_known = first && last && !first->collective && !last->collective;
    struct collective *collective = is_known ? malloc(sizeof(*collective)) : NULL;

    if (!collective) {
        activity_drop(is_known ? DROP_NO_MEMORY : DROP_UNREPORTED, 1);
        return;
    }
    *collective = (struct collective){*record, first, last, 0};
    first->collective = last->collective = collective;
    if (!last->whole.end)
        return;
    report_collective(last);
    if (last->shelf != SHELF_REPEATING)
        discard(last);
}

void tasks_add_collective(const msptiActivityCommunication *record, struct task_name first,
                          struct task_name last)
{
    pthread_mutex_lock(&lock);
    join_launches();
    join_collective(record, find_named(first), find_named(last));
    pthread_mutex_unlock(&lock);
}

void tasks_end_device(uint32_t index)
{
    pthread_mutex_lock(&lock);
    join_launches();
    for (enum shelf shelf = 0; shelf < SHELF_COUNT; shelf++) {
        for (struct task *task = TAILQ_FIRST(&shelves[shelf]), *next; task; task = next) {
            next = TAILQ_NEXT(task, link);
            if (launch_key_device(task->item.key) == index)
                discard(task);
        }
    }
    pthread_mutex_unlock(&lock);
}

void tasks_forget(void)
{
    pthread_mutex_init(&lock, NULL);
    launches_forget();
    tasks = (struct keyed){0};
    for (enum shelf shelf = 0; shelf < SHELF_COUNT; shelf++) {
        TAILQ_INIT(&shelves[shelf]);
        shelf_counts[shelf] = 0;
    }
}
