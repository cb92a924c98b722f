/* Graph mode. A graph's tasks have the ids of a stream of its own, and run on the caller's. */
#include "common/ascend/device_records.h"
#include "common/ascend/graph_records.h"
#include "hal/sim/runtime/device.h"
#include "hal/sim/runtime/kernels.h"
#include "hal/sim/runtime/operator.h"
#include "hal/sim/runtime/stream.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    TRACE_STEPS = 3 /* forward start, backward end and iteration end */
};

struct step {
    struct task *task; /* each run submits a copy */
    struct sim_operator op;
};

struct sim_graph {
    const char *name;
    struct device *device;
    aclrtStream stream;
    uint32_t model;
    uint32_t iterations;
    unsigned described_in; /* the profiler's start that has heard of it */
    size_t step_count;
    struct step steps[];
};

/* The graph engine reports a call as two events, one at each end. */
static void report_event(const struct sim_graph *graph, enum host_model_type type, uint32_t request,
                         enum aging aging)
{
    struct host_api event = {reporting_header(HOST_LEVEL_MODEL, type), request, reporting_time(0),
                             UINT64_MAX, graph->model};

    MsprofReportEvent(aging, &event);
}

static void describe_step(const struct sim_graph *graph, const struct step *step)
{
    const struct sim_kernel *kernel = step->task->launch.kernel;
    struct node_trace trace = kernel ? operator_node_begins() : (struct node_trace){0};

    if (switch_is_on(SWITCH_TASK_TRACK)) {
        struct host_task_track track = task_track_of(graph->device, step->task, reporting_time(0));

        reporting_task(&track, kernel ? kernel->name : NULL, UNAGING);
    }
    operator_node_ends(&trace, &step->op, UNAGING);
}

/* A profiler that starts after the load hears of the graph before its next run. */
static void describe_once(struct sim_graph *graph)
{
    unsigned start = switch_starts(SWITCH_NODE_LAUNCH);

    if (!switch_is_on(SWITCH_NODE_LAUNCH) || graph->described_in == start)
        return;
    graph->described_in = start;
    report_event(graph, HOST_MODEL_LOAD, 0, UNAGING);

    struct host_graph_id_map map = {
        reporting_info(HOST_LEVEL_MODEL, HOST_MODEL_GRAPH_ID_MAP, reporting_time(0)),
        reporting_hash(graph->name), graph->model, graph->model};
    reporting_additional(&map, sizeof(map), UNAGING);
    for (size_t i = 0; i < graph->step_count; i++)
        describe_step(graph, &graph->steps[i]);
    report_event(graph, HOST_MODEL_LOAD, 0, UNAGING);
}

static aclError add_step(struct sim_graph *graph, struct step step)
{
    if (!step.task)
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    graph->steps[graph->step_count++] = step;
    return stream_lend_ids(graph->device, graph->stream, step.task);
}

static aclError add_trace(struct sim_graph *graph, enum device_step_point point)
{
    return add_step(graph, (struct step){.task = task_new_trace(0, graph->model, point)});
}

static aclError add_node(struct sim_graph *graph, const struct sim_node *node)
{
    struct task *task;

    if (!operator_is_valid(node->op))
        return ACL_ERROR_INVALID_PARAM;
    aclError error = kernels_make_task(kernels_find(OBJECT_FUNCTION, node->op->kernel),
                                       node->op->blocks, node->arguments, node->size, &task);
    return error ? error : add_step(graph, (struct step){task, *node->op});
}

static aclError build(struct sim_graph *graph, const struct sim_node *nodes, size_t count)
{
    aclError error = stream_create(graph->device, &graph->stream);

    error = error ? error : add_trace(graph, DEVICE_POINT_FORWARD_START);
    for (size_t i = 0; i < count && !error; i++)
        error = add_node(graph, &nodes[i]);
    error = error ? error : add_trace(graph, DEVICE_POINT_BACKWARD_END);
    return error ? error : add_trace(graph, DEVICE_POINT_ITERATION_END);
}

static void free_graph(struct sim_graph *graph)
{
    if (graph->stream)
        (void)stream_destroy(graph->device, graph->stream);
    for (size_t i = 0; i < graph->step_count; i++)
        free(graph->steps[i].task);
    free(graph);
}

aclError sim_graph_load(const char *name, const struct sim_node *nodes, size_t count,
                        struct sim_graph **graph)
{
    static atomic_uint last_model;
    aclError error = runtime_enter();

    if (error != ACL_SUCCESS)
        return error;
    if (!name || !nodes || !graph || count == 0 || count > SIM_MAX_NODES)
        return ACL_ERROR_INVALID_PARAM;
    *graph = malloc(sizeof(**graph) + (count + TRACE_STEPS) * sizeof(struct step));
    if (!*graph)
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    **graph =
        (struct sim_graph){name, device_current(), .model = atomic_fetch_add(&last_model, 1) + 1};

    error = build(*graph, nodes, count);
    if (error == ACL_SUCCESS) {
        describe_once(*graph);
    } else {
        free_graph(*graph);
        *graph = NULL;
    }
    return error;
}

static aclError run_step(const struct sim_graph *graph, const struct task *original,
                         aclrtStream stream)
{
    size_t size = sizeof(*original) + original->launch.argument_size;
    struct task *task = malloc(size);

    if (task) {
        memcpy(task, original, size);
        task->launch.arguments = task->arguments;
        task->report.index = graph->iterations;
    }
    return stream_submit(graph->device, stream, task, NULL);
}

static aclError trace_model(const struct sim_graph *graph, enum device_step_point point,
                            aclrtStream stream)
{
    uint64_t begin = reporting_time(0);
    aclError error = stream_submit(graph->device, stream,
                                   task_new_trace(graph->iterations, graph->model, point), NULL);

    reporting_api(HOST_LEVEL_NODE, HOST_NODE_STEP_INFO, begin, point, AGING);
    return error;
}

static aclError run_steps(const struct sim_graph *graph, aclrtStream stream)
{
    aclError error =
        stream_submit(graph->device, stream, task_new(HOST_TASK_MODEL_EXECUTE, 0), NULL);

    for (size_t i = 0; i < graph->step_count && !error; i++)
        error = run_step(graph, graph->steps[i].task, stream);
    return error;
}

aclError sim_graph_execute(struct sim_graph *graph, aclrtStream stream)
{
    aclError error = graph ? runtime_enter() : ACL_ERROR_INVALID_PARAM;

    if (error != ACL_SUCCESS)
        return error;
    graph->iterations++;
    if (!switch_is_on(SWITCH_NODE_LAUNCH))
        return run_steps(graph, stream);

    describe_once(graph);
    report_event(graph, HOST_MODEL_EXECUTE, graph->iterations, AGING);
    error = trace_model(graph, DEVICE_POINT_MODEL_START, stream);
    error = error ? error : run_steps(graph, stream);
    error = error ? error : trace_model(graph, DEVICE_POINT_MODEL_END, stream);
    report_event(graph, HOST_MODEL_EXECUTE, graph->iterations, AGING);
    return error;
}

aclError sim_graph_unload(struct sim_graph *graph)
{
    aclError error = graph ? runtime_enter() : ACL_ERROR_INVALID_PARAM;

    if (error != ACL_SUCCESS)
        return error;
    error = stream_synchronize_all(graph->device);
    free_graph(graph);
    return error;
}
