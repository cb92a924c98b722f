/* The rules that judge one kernel at a time, and name the operator types with the most at stake. */
#include "client/analyze/rules.h"

#include "client/analyze/labels.h"
#include "client/base/sort.h"
#include "client/parse/task_pmu.h"
#include "common/text.h"

#include <inttypes.h>
#include <stdio.h>

/* In a shorter kernel, starting and ending outweigh the work, whatever its counters say. */
#define LEAST_KERNEL_NS 20000
#define BUSY_MEMORY_PIPE 0.8
#define BUSY_SCALAR_PIPE 0.6
/* A pipe is the limit only if the others are at most this busy beside it. */
#define LESSER_PIPES 0.6
#define FEW_CORES 0.5

enum pipe_class {
    PIPES_COMPUTE,
    PIPES_MEMORY,
    PIPES_SCALAR,
    PIPE_CLASSES,
};

static const struct {
    const char *name;
    enum pipe_class class;
} pipes[] = {
    {"vec", PIPES_COMPUTE},   {"mac", PIPES_COMPUTE}, {"mte1", PIPES_MEMORY},
    {"mte2", PIPES_MEMORY},   {"mte3", PIPES_MEMORY}, {"fixpipe", PIPES_MEMORY},
    {"scalar", PIPES_SCALAR},
};

static const char *const conversions[] = {"Cast", "TransData", "TransDataRNN", "Transpose",
                                          "TransposeD"};

struct kernel {
    const struct task *task;
    const struct operator_info *op;
    struct label label;
    double time;
};

/* What a rule makes of a kernel, or of a type: then the figures are weighted by time. */
struct judgement {
    double stake;
    double figures[2];
};

struct culprit {
    const char *type;
    uint64_t runs;
    double time;
    struct judgement sum;
};

struct sweep {
    const struct subject *subject;
    struct judgement (*judge)(const struct sweep *sweep, const struct kernel *kernel);
    const char *figure_names[2]; /* what stands before each, or NULL */
    const char *figure_unit;
    const struct metric *pipes[CORE_KIND_COUNT][COUNT_OF(pipes)];
    struct interval_list on_cores;
    struct map core_names; /* of the kernels in on_cores */
};

DEFINE_SORT(sort_culprits, struct culprit, a->sum.stake > b->sum.stake)

static void describe(const struct sweep *sweep, const struct culprit *culprit,
                     struct advice_finding *finding)
{
    char figures[128] = "";

    if (sweep->figure_names[0])
        snprintf(figures, sizeof figures, "; %s %.0f%s%s %.0f%s", sweep->figure_names[0],
                 culprit->sum.figures[0] / culprit->time, sweep->figure_unit,
                 sweep->figure_names[1], culprit->sum.figures[1] / culprit->time,
                 sweep->figure_unit);
    add_evidence(finding, "%s: %" PRIu64 " run%s, %s%s.", culprit->type, culprit->runs,
                 plural(culprit->runs), DURATION(culprit->time), figures);
}

static bool take_kernel(const struct subject *subject, const struct task *task,
                        struct kernel *kernel)
{
    const struct operator_info *op = task_operator(subject->capture, task);

    if (!op || !op->computes || !op->listed)
        return false;
    *kernel = (struct kernel){task, op, label_of_task(subject->capture, task),
                              (double)(task->end - task->start)};
    return true;
}

static void run_sweep(struct sweep *sweep, struct advice_finding *finding)
{
    const struct subject *subject = sweep->subject;
    struct ARRAY_OF(struct culprit) culprits = {0};
    struct pool types = {0};
    struct interval_list guilty = {0};
    struct kernel kernel;
    double time = 0;

    for (int kind = 0; kind < CORE_KIND_COUNT; kind++)
        for (size_t i = 0; i < COUNT_OF(pipes); i++)
            sweep->pipes[kind][i] = metrics_find(&subject->device->metrics[kind], pipes[i].name);
    array_each (task, &subject->device->tasks) {
        if (!take_kernel(subject, task, &kernel))
            continue;
        struct judgement judgement = sweep->judge(sweep, &kernel);
        if (judgement.stake <= 0)
            continue;
        uint32_t row = pool_add_cstr(&types, kernel.label.type);
        if (row == culprits.count)
            *array_push(&culprits) = (struct culprit){.type = kernel.label.type};

        struct culprit *culprit = &culprits.items[row];
        culprit->runs++;
        culprit->time += kernel.time;
        culprit->sum.stake += judgement.stake;
        for (size_t i = 0; i < COUNT_OF(judgement.figures); i++)
            culprit->sum.figures[i] += judgement.figures[i] * kernel.time;
        finding->stake += judgement.stake;
        time += kernel.time;
        intervals_unite(&guilty, task->start, task->end);
    }
    /* Kernels that run side by side cannot each give back all of their time. */
    if (time > 0)
        finding->stake *= (double)intervals_within(&guilty, 0, TIME_LIMIT) / time;
    sort_culprits(culprits.items, culprits.count);
    for (size_t i = 0; i < MIN_OF(culprits.count, MOST_CULPRITS); i++)
        describe(sweep, &culprits.items[i], finding);
    if (culprits.count > MOST_CULPRITS)
        add_evidence(finding, "And %zu more type%s.", culprits.count - MOST_CULPRITS,
                     plural(culprits.count - MOST_CULPRITS));
    array_free(&culprits);
    array_free(&guilty);
    pool_free(&types);
}

/* GetNext waits for input data; no other core could do that faster. */
static struct judgement judge_ai_cpu(const struct sweep *sweep, const struct kernel *kernel)
{
    if (!label_runs_on(kernel->label, OP_TASK_AI_CPU) || text_equal(kernel->label.type, "GetNext"))
        return (struct judgement){0};

    int64_t hidden = intervals_within(&sweep->on_cores, kernel->task->start, kernel->task->end);

    /* Beside a namesake on the AI Cores, it is the part of that operator which hands out the work.
     */
    if (hidden && map_get(&sweep->core_names, kernel->op->name) != NO_ROW)
        return (struct judgement){0};
    return (struct judgement){.stake = kernel->time - (double)hidden};
}

void check_ai_cpu(const struct subject *subject, struct advice_finding *finding)
{
    struct sweep sweep = {.subject = subject, .judge = judge_ai_cpu};
    struct kernel kernel;

    array_each (task, &subject->device->tasks) {
        if (!take_kernel(subject, task, &kernel) || label_runs_on(kernel.label, OP_TASK_AI_CPU))
            continue;
        intervals_unite(&sweep.on_cores, task->start, task->end);
        map_put(&sweep.core_names, kernel.op->name, 0);
    }
    run_sweep(&sweep, finding);
    array_free(&sweep.on_cores);
    map_free(&sweep.core_names);
}

static bool is_measured(const struct device *device)
{
    return device->pmu_mode == PMU_PER_TASK && device->pmu.count;
}

const char *lacks_pipes(const struct subject *subject)
{
    const struct metric_set *sets = subject->device->metrics;

    return is_measured(subject->device) && (metrics_find(&sets[CORE_CUBE], "mte2") ||
                                            metrics_find(&sets[CORE_VECTOR], "mte2"))
               ? NULL
               : "pipe counters, which --ai-core=on --aic-mode=task-based "
                 "--aic-metrics=PipeUtilization collects";
}

/* The busiest pipe of each class, on either kind of core. False if the kernel cannot be judged. */
static bool measure_pipes(const struct sweep *sweep, const struct kernel *kernel,
                          double busy[PIPE_CLASSES])
{
    if (!kernel->task->measured || kernel->time < LEAST_KERNEL_NS)
        return false;
    for (int kind = 0; kind < CORE_KIND_COUNT; kind++) {
        const struct pmu_reading *reading = task_pmu(sweep->subject->device, kernel->task, kind);

        for (size_t i = 0; i < COUNT_OF(pipes); i++) {
            const struct metric *pipe = sweep->pipes[kind][i];
            double ratio = pipe && !pipe->unsupported
                               ? metric_value(pipe, reading->counters, reading->cycles, 0)
                               : 0;

            busy[pipes[i].class] = fmax(busy[pipes[i].class], fmin(ratio, 1));
        }
    }
    return true;
}

/* At best, the limiting pipe comes down to the next busiest. */
static struct judgement judge_limit(const struct kernel *kernel, double limit, double least,
                                    double next)
{
    if (limit < least || next > LESSER_PIPES * limit)
        return (struct judgement){0};
    return (struct judgement){kernel->time * (limit - next), {PERCENT * limit, PERCENT * next}};
}

static struct judgement judge_memory(const struct sweep *sweep, const struct kernel *kernel)
{
    double busy[PIPE_CLASSES] = {0};

    if (!measure_pipes(sweep, kernel, busy))
        return (struct judgement){0};
    return judge_limit(kernel, busy[PIPES_MEMORY], BUSY_MEMORY_PIPE, busy[PIPES_COMPUTE]);
}

static struct judgement judge_scalar(const struct sweep *sweep, const struct kernel *kernel)
{
    double busy[PIPE_CLASSES] = {0};

    if (!measure_pipes(sweep, kernel, busy))
        return (struct judgement){0};
    return judge_limit(kernel, busy[PIPES_SCALAR], BUSY_SCALAR_PIPE,
                       fmax(busy[PIPES_COMPUTE], busy[PIPES_MEMORY]));
}

void check_memory_bound(const struct subject *subject, struct advice_finding *finding)
{
    run_sweep(&(struct sweep){.subject = subject,
                              .judge = judge_memory,
                              .figure_names = {"transfer pipe busy", ", vector or cube unit"},
                              .figure_unit = "%"},
              finding);
}

void check_scalar_bound(const struct subject *subject, struct advice_finding *finding)
{
    run_sweep(&(struct sweep){.subject = subject,
                              .judge = judge_scalar,
                              .figure_names = {"scalar unit busy", ", the next busiest pipe"},
                              .figure_unit = "%"},
              finding);
}

const char *lacks_blocks(const struct subject *subject)
{
    array_each (op, &subject->capture->operators)
        if (op->blocks)
            return NULL;
    return is_measured(subject->device) ? NULL : "block counts, which --task-time=l1 collects";
}

static uint32_t megahertz_at(const struct subject *subject, enum core_kind kind, int64_t time)
{
    const struct level_list *clock = &subject->parsed->system.levels[LEVEL_CORE_MEGAHERTZ];
    int id = subject->device->id;
    size_t after = array_partition(step, clock,
                                   step->device < id || (step->device == id && step->time <= time));

    return after && clock->items[after - 1].device == id ? clock->items[after - 1].value
                                                         : subject->device->megahertz[kind];
}

/* Without a block count, the cycles of all cores tell how many were busy on average. */
static double busy_cores(const struct subject *subject, const struct kernel *kernel,
                         enum core_kind kind)
{
    const struct pmu_reading *reading = task_pmu(subject->device, kernel->task, kind);
    double cycles_of_one =
        megahertz_at(subject, kind, kernel->task->start) * kernel->time / NS_PER_US;

    if (kernel->op->blocks)
        return kernel->op->blocks;
    return reading && cycles_of_one > 0 ? (double)reading->cycles / cycles_of_one : 0;
}

static struct judgement judge_blocks(const struct sweep *sweep, const struct kernel *kernel)
{
    const struct subject *subject = sweep->subject;
    struct label label = kernel->label;
    bool on_vector =
        label_runs_on(label, OP_TASK_VECTOR_CORE) || label_runs_on(label, OP_TASK_MIX_AIV);
    bool on_cube = label_runs_on(label, OP_TASK_AI_CORE) || label_runs_on(label, OP_TASK_MIX_AIC);

    if (kernel->time < LEAST_KERNEL_NS || !(on_vector || on_cube))
        return (struct judgement){0};

    enum core_kind kind =
        on_vector && subject->capture->chip->split_cores ? CORE_VECTOR : CORE_CUBE;
    double used = busy_cores(subject, kernel, kind), cores = subject->device->cores[kind];

    if (used <= 0 || fmax(used, 1) > FEW_CORES * cores)
        return (struct judgement){0};
    return (struct judgement){kernel->time * (1 - fmax(used, 1) / cores), {fmax(used, 1), cores}};
}

void check_blocks(const struct subject *subject, struct advice_finding *finding)
{
    run_sweep(&(struct sweep){.subject = subject,
                              .judge = judge_blocks,
                              .figure_names = {"busy cores on average:", " of"},
                              .figure_unit = ""},
              finding);
}

/* The library's own names give the type away; a graph's do not. */
const char *lacks_types(const struct subject *subject)
{
    if (!subject->capture->level0)
        return NULL;
    array_each (op, &subject->capture->operators)
        if (text_starts_with(capture_cstr(subject->capture, op->name), "aclnn"))
            return NULL;
    return "operator types, which --task-time=l1 collects";
}

static struct judgement judge_conversion(const struct sweep *sweep UNUSED,
                                         const struct kernel *kernel)
{
    for (size_t i = 0; i < COUNT_OF(conversions); i++)
        if (text_equal(kernel->label.type, conversions[i]))
            return (struct judgement){.stake = kernel->time};
    return (struct judgement){0};
}

void check_conversions(const struct subject *subject, struct advice_finding *finding)
{
    run_sweep(&(struct sweep){.subject = subject, .judge = judge_conversion}, finding);
}
