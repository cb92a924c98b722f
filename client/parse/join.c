/* Sets a device's tasks against the host's launches. */
#include "client/parse/stages.h"

#include "client/parse/key_index.h"

/* How much earlier than its launch a task may seem to run: the clocks' offset, and their drift. */
#define CLOCK_SLACK_NS 1000000
#define CLOCK_DRIFT_DIVISOR 10000

static const struct finding_kind out_of_step = {
    "unequal_batches", "streams", "matched by time, as host and device logged unequal id wraps",
    false};

struct joiner {
    struct capture *capture;
    struct device *device;
    bool streamless;          /* the device's records do not say the stream */
    struct map timed_streams; /* those whose batches cannot be trusted */
    struct key_index index;
    struct map block_dims;
    struct map resized; /* operator row and block dim, to the row with those blocks */
};

static bool is_timed(const struct joiner *joiner, uint32_t stream)
{
    return map_get(&joiner->timed_streams, stream) != NO_ROW;
}

/* The part of a key that both sides agree on. */
static struct task_key common_key(const struct joiner *joiner, struct task_key key)
{
    key.batch = is_timed(joiner, key.stream) ? 0 : key.batch;
    key.stream = joiner->streamless ? 0 : key.stream;
    return key;
}

/* After a flip that one side lacks, a batch would give each task the name of another. */
static void find_timed_streams(struct joiner *joiner)
{
    struct last_batches {
        uint32_t stream, launched, ran;
    };
    struct ARRAY_OF(struct last_batches) streams = {0};
    struct map rows = {0};

    array_each (launch, &joiner->capture->launches)
        if (launch->key.batch && launch->device == joiner->device->id)
            map_item(&rows, launch->key.stream, &streams, launch->key.stream, 0, 0)->launched =
                launch->key.batch;
    array_each (task, &joiner->device->tasks)
        if (task->key.batch)
            map_item(&rows, task->key.stream, &streams, task->key.stream, 0, 0)->ran =
                task->key.batch;
    array_each (stream, &streams)
        if (stream->launched != stream->ran)
            map_put(&joiner->timed_streams, stream->stream, 0);
    findings_add(&joiner->capture->findings, &out_of_step, joiner->timed_streams.used, "%s",
                 joiner->device->directory.name);
    array_free(&streams);
    map_free(&rows);
}

static uint32_t *find_link(const struct joiner *joiner, uint32_t *link, struct task_key key)
{
    const struct launch *launches = joiner->capture->launches.items;

    while (*link != NO_ROW && !task_keys_equal(common_key(joiner, launches[*link].key), key))
        link = key_index_next(&joiner->index, *link);
    return link;
}

/* Launches with one key take turns. The last stays, since a graph's tasks run many times. */
static uint32_t take_launch(const struct joiner *joiner, struct task_key key)
{
    uint32_t *link = find_link(joiner, key_index_first(&joiner->index, key), key);
    uint32_t row = *link;

    if (row != NO_ROW && *find_link(joiner, key_index_next(&joiner->index, row), key) != NO_ROW)
        *link = *key_index_next(&joiner->index, row);
    return row;
}

/* The latest launch before the task, if it is still to run; else one just after the task. */
static uint32_t take_launch_by_time(const struct joiner *joiner, const struct task *task)
{
    const struct launch *launches = joiner->capture->launches.items;
    struct task_key key = common_key(joiner, task->key);
    int64_t latest = task->start + CLOCK_SLACK_NS +
                     (task->start - joiner->device->directory.begin) / CLOCK_DRIFT_DIVISOR;

    for (uint32_t *link = key_index_first(&joiner->index, key);
         *(link = find_link(joiner, link, key)) != NO_ROW;
         *link = *key_index_next(&joiner->index, *link)) {
        const struct launch *launch = &launches[*link];
        uint32_t next = *find_link(joiner, key_index_next(&joiner->index, *link), key);
        bool spent = launch->flags & LAUNCH_RAN && launch->model == NO_MODEL;

        if (!spent && (next == NO_ROW || launches[next].time > task->start))
            return launch->time <= latest ? *link : NO_ROW;
    }
    return NO_ROW;
}

static uint64_t block_key(struct task_key key)
{
    return map_key(key.batch, key.stream << 16 | (key.id & UINT16_MAX));
}

/* Some kernels decide on the device how many blocks they take. */
static void apply_device_blocks(struct joiner *joiner, const struct task *task,
                                struct launch *launch)
{
    struct capture *capture = joiner->capture;
    uint32_t block_dim = map_get(&joiner->block_dims, block_key(task->key));

    if (block_dim == NO_ROW || launch->op == NO_ROW || launch->flags & LAUNCH_RAN)
        return;
    struct operator_info op = capture->operators.items[launch->op];
    struct operator_info *resized =
        map_item(&joiner->resized, map_key(launch->op, block_dim), &capture->operators, 0);
    operator_set_blocks(&op, block_dim);
    *resized = op;
    launch->op = (uint32_t)(resized - capture->operators.items);
}

/* Blocks run in waves of as many as there are cores, and the cycles are summed over all blocks. */
static void scale_pmu_times(const struct joiner *joiner, struct task *task)
{
    const struct operator_info *op = task_operator(joiner->capture, task);
    struct device *device = joiner->device;

    for (int kind = 0; kind < CORE_KIND_COUNT; kind++) {
        if (task->pmu[kind] == NO_ROW)
            continue;
        bool leads = task->vector_leads == (kind == CORE_VECTOR);
        uint64_t blocks = !op ? 0 : leads ? op->blocks : op->mix_blocks;
        uint64_t cores = device->cores[kind];
        uint64_t waves = cores ? (blocks + cores - 1) / cores : 0;

        device->pmu.items[task->pmu[kind]].time_ns *= blocks ? (double)waves / (double)blocks : 0;
        if (!leads && !blocks)
            task->pmu[kind] = NO_ROW;
    }
}

static void join_task(struct joiner *joiner, struct task *task)
{
    task->launch = is_timed(joiner, task->key.stream) ? take_launch_by_time(joiner, task)
                                                      : take_launch(joiner, task->key);
    if (task->launch != NO_ROW) {
        struct launch *launch = &joiner->capture->launches.items[task->launch];

        task->key.stream = launch->key.stream;
        apply_device_blocks(joiner, task, launch);
        launch->flags |= LAUNCH_RAN;
    }
    if (joiner->capture->chip->family != CHIP_FAMILY_V6)
        scale_pmu_times(joiner, task);
}

void join_launches(struct capture *capture, const struct device_parser *parser)
{
    struct device *device = parser->device;
    struct joiner joiner = {
        .capture = capture,
        .device = device,
        .streamless = capture->chip->family == CHIP_FAMILY_V6,
        .index = key_index_make(capture->launches.count),
    };

    find_timed_streams(&joiner);
    for (size_t row = capture->launches.count; row-- > 0;)
        if (capture->launches.items[row].device == device->id)
            key_index_add(&joiner.index, common_key(&joiner, capture->launches.items[row].key),
                          (uint32_t)row);
    array_each (count, &parser->block_counts)
        if (count->block_dim != NO_ROW)
            map_put(&joiner.block_dims, block_key(count->key), count->block_dim);
    array_each (task, &device->tasks)
        join_task(&joiner, task);
    key_index_free(&joiner.index);
    map_free(&joiner.timed_streams);
    map_free(&joiner.block_dims);
    map_free(&joiner.resized);

    if (device->tasks.count > 0 && device->tasks.items[0].start < device->directory.begin)
        array_keep(task, &device->tasks, task->end >= device->directory.begin);
}
