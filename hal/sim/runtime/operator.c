#include "hal/sim/runtime/operator.h"

#include "common/ascend/enums.h"
#include "common/ascend/graph_records.h"
#include "common/ascend/sample_layouts.h"
#include "hal/sim/runtime/device.h"
#include "hal/sim/runtime/kernels.h"
#include "hal/sim/runtime/memory.h"

#include <string.h>

_Static_assert((int)SIM_MAX_DIMENSIONS == HOST_TENSOR_DIMENSIONS, "shapes are copied whole");

struct node {
    const struct sim_operator *op;
    uint64_t name;
    uint64_t time;
    enum aging aging;
};

static void report_basic_info(const struct node *node)
{
    static const enum op_task_type task_types[UNIT_COUNT] = {
        [UNIT_NONE] = OP_TASK_INVALID,
        [UNIT_CUBE] = OP_TASK_AI_CORE,
        [UNIT_VECTOR] = OP_TASK_VECTOR_CORE,
        [UNIT_AI_CPU] = OP_TASK_AI_CPU,
    };
    const struct sim_kernel *kernel = kernels_find(OBJECT_FUNCTION, node->op->kernel);
    struct host_node_basic_info record = {
        reporting_info(HOST_LEVEL_NODE, HOST_NODE_BASIC_INFO, node->time),
        .name = node->name,
        .task_type = task_types[kernel ? core_unit_of(runtime.chip, kernel) : UNIT_NONE],
        .op_type = reporting_hash(node->op->type),
        .block_dim = node->op->blocks,
    };

    reporting_compact(&record, sizeof(record), node->aging);
}

static void report_tensors(const struct node *node)
{
    const struct sim_operator *op = node->op;
    uint32_t total = op->input_count + op->output_count;

    for (uint32_t first = 0; first < total; first += HOST_TENSORS_PER_RECORD) {
        struct host_tensor_info record = {
            reporting_info(HOST_LEVEL_NODE, HOST_NODE_TENSOR_INFO, node->time),
            .name = node->name,
            .count = MIN_OF(total - first, HOST_TENSORS_PER_RECORD),
        };

        for (uint32_t i = 0; i < record.count; i++) {
            const struct sim_tensor *tensor = &op->tensors[first + i];

            record.tensors[i] = (struct host_tensor){
                first + i >= op->input_count, tensor->format, tensor->type, {0}};
            memcpy(record.tensors[i].shape, tensor->shape, sizeof(tensor->shape));
        }
        reporting_additional(&record, sizeof(record), node->aging);
    }
}

static void report_attributes(const struct node *node)
{
    struct host_node_attr_info record = {
        reporting_info(HOST_LEVEL_NODE, HOST_NODE_ATTR_INFO, node->time),
        .name = node->name,
        .attributes = reporting_hash(node->op->attributes),
    };

    reporting_compact(&record, sizeof(record), node->aging);
}

bool operator_is_valid(const struct sim_operator *op)
{
    return op && op->name && op->type &&
           (uint64_t)op->input_count + op->output_count <= SIM_MAX_TENSORS;
}

struct node_trace operator_node_begins(void)
{
    uint64_t begin = reporting_time_if(SWITCH_NODE_LAUNCH);

    return (struct node_trace){begin, begin ? reporting_time_if(SWITCH_NODE_INFO) : 0};
}

void operator_node_ends(const struct node_trace *trace, const struct sim_operator *op,
                        enum aging aging)
{
    if (trace->begin == 0)
        return;
    struct node node = {op, reporting_hash(op->name), trace->info_time, aging};

    if (trace->info_time) {
        report_basic_info(&node);
        report_tensors(&node);
        if (op->attributes && switch_is_on(SWITCH_NODE_ATTRIBUTES))
            report_attributes(&node);
    }
    reporting_api(HOST_LEVEL_NODE, HOST_NODE_LAUNCH, trace->begin, node.name, aging);
}

/* Shapes and blocks come ready-made here, so these stages of the graph engine take no work. */
static void report_stage(enum record_switch which, uint32_t type, const struct sim_operator *op)
{
    uint64_t begin = reporting_time_if(which);

    if (begin)
        reporting_api(HOST_LEVEL_NODE, type, begin, reporting_hash(op->name), AGING);
}

aclError sim_launch_operator(const struct sim_operator *op, void *arguments, size_t size,
                             aclrtStream stream)
{
    if (!operator_is_valid(op))
        return ACL_ERROR_INVALID_PARAM;
    report_stage(SWITCH_GRAPH_API, NODE_INFER_SHAPE, op);
    report_stage(SWITCH_GRAPH_API_DETAIL, NODE_TILING, op);

    struct node_trace trace = operator_node_begins();
    aclError error = aclrtLaunchKernelWithHostArgs(op->kernel, op->blocks, stream, NULL, arguments,
                                                   size, NULL, 0);
    if (error == ACL_SUCCESS)
        operator_node_ends(&trace, op, AGING);
    return error;
}

static void account(const struct sim_operator *op, struct device *device, uintptr_t address,
                    int64_t change)
{
    struct allocation_record record = {.address = address, .change = change, .device = device->id};

    pthread_mutex_lock(&runtime.lock);
    record.total_allocated = device->operator_bytes += change;
    record.total_reserved = device->allocated_bytes;
    pthread_mutex_unlock(&runtime.lock);
    if (!switch_is_on(SWITCH_NODE_MEMORY))
        return;
    record.info = reporting_info(HOST_LEVEL_NODE, HOST_NODE_TASK_MEMORY_INFO, reporting_time(0));
    record.name = reporting_hash(op->name);
    reporting_additional(&record, sizeof(record), AGING);
}

aclError sim_operator_malloc(const struct sim_operator *op, void **address, size_t size)
{
    aclError error = operator_is_valid(op) ? aclrtMalloc(address, size, ACL_MEM_MALLOC_HUGE_FIRST)
                                           : ACL_ERROR_INVALID_PARAM;

    if (error == ACL_SUCCESS)
        account(op, device_current(), (uintptr_t)*address, (int64_t)size);
    return error;
}

aclError sim_operator_free(const struct sim_operator *op, void *address)
{
    struct device *device = device_current();

    if (!operator_is_valid(op) || !device)
        return ACL_ERROR_INVALID_PARAM;
    struct address_range range = memory_find_allocation(device, address).range;
    aclError error = range.size ? aclrtFree(address) : ACL_ERROR_RT_PARAM_INVALID;

    if (error == ACL_SUCCESS)
        account(op, device, range.start, -(int64_t)range.size);
    return error;
}
