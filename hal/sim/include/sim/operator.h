/*
 * Operators for msprof's software device. On a real card the operator library, or the launch stub
 * that the Ascend C compiler writes, tells the profiler an operator's name, type and tensors. These
 * calls have that part here, and the graph engine's.
 */
#ifndef SIM_OPERATOR_H
#define SIM_OPERATOR_H

#include "acl/acl.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum {
    SIM_MAX_DIMENSIONS = 8,
    SIM_MAX_TENSORS = 8
};

struct sim_tensor {
    aclDataType type;
    aclFormat format;
    uint32_t shape[SIM_MAX_DIMENSIONS]; /* ends at the first 0 */
};

struct sim_operator {
    const char *name;
    const char *type;
    aclrtFuncHandle kernel;
    uint32_t blocks;
    uint32_t input_count;
    uint32_t output_count;
    struct sim_tensor tensors[SIM_MAX_TENSORS]; /* the inputs, then the outputs */
    const char *attributes;                     /* such as "transpose:false"; may be NULL */
};

/* Launches the kernel with a copy of the arguments. Nothing passed has to outlive the call. */
aclError sim_launch_operator(const struct sim_operator *op, void *arguments, size_t size,
                             aclrtStream stream);

/* Device memory that a profiler shows as the operator's. */
aclError sim_operator_malloc(const struct sim_operator *op, void **address, size_t size);
aclError sim_operator_free(const struct sim_operator *op, void *address);

/* A graph is described to a profiler once, and then runs with the same task ids each time. */
struct sim_graph;

struct sim_node {
    const struct sim_operator *op;
    void *arguments;
    size_t size;
};

enum {
    SIM_MAX_NODES = 4096
};

/*
 * Loads onto the calling thread's device. Only the strings have to outlive the call. One thread at
 * a time may use a graph, and it is unloaded before its device is reset.
 */
aclError sim_graph_load(const char *name, const struct sim_node *nodes, size_t count,
                        struct sim_graph **graph);
/* Queues one iteration: the nodes in order. */
aclError sim_graph_execute(struct sim_graph *graph, aclrtStream stream);
/* Waits for the device first. */
aclError sim_graph_unload(struct sim_graph *graph);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
