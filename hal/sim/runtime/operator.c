/* The operator layer: wraps a launch in the node records that name it. */
#include "sim/operator.h"

#include "common/ascend/enums.h"
#include "hal/sim/runtime/kernels.h"
#include "hal/sim/runtime/reporting.h"
#include "hal/sim/runtime/switches.h"

#include <string.h>

_Static_assert((int)SIM_MAX_DIMENSIONS == HOST_TENSOR_DIMENSIONS, "shapes are copied whole");

static void report_basic_info(const struct sim_operator *op, enum sim_core_type core_type,
                              uint64_t name, uint64_t time)
{
    static const enum op_task_type task_types[] = {
        [SIM_CUBE_CORE] = OP_TASK_AI_CORE,
        [SIM_VECTOR_CORE] = OP_TASK_VECTOR_CORE,
        [SIM_AI_CPU] = OP_TASK_AI_CPU,
    };
    /* Real components leave the data length 0 too. */
    struct host_node_basic_info record = {
        {reporting_header(HOST_LEVEL_NODE, HOST_NODE_BASIC_INFO), 0, time},
        .name = name,
        .task_type = task_types[core_type],
        .op_type = reporting_hash(op->type),
        .block_dim = op->blocks,
    };

    MsprofReportCompactInfo(AGING, &record, sizeof(record));
}

static void report_tensors(const struct sim_operator *op, uint64_t name, uint64_t time)
{
    uint32_t total = op->input_count + op->output_count;

    for (uint32_t first = 0; first < total; first += HOST_TENSORS_PER_RECORD) {
        struct host_tensor_info record = {
            {reporting_header(HOST_LEVEL_NODE, HOST_NODE_TENSOR_INFO), 0, time},
            .name = name,
            .count = MIN_OF(total - first, HOST_TENSORS_PER_RECORD),
        };

        for (uint32_t i = 0; i < record.count; i++) {
            const struct sim_tensor *tensor = &op->tensors[first + i];

            record.tensors[i] = (struct host_tensor){
                first + i >= op->input_count, tensor->format, tensor->type, {0}};
            memcpy(record.tensors[i].shape, tensor->shape, sizeof(tensor->shape));
        }
        MsprofReportAdditionalInfo(AGING, &record, sizeof(record));
    }
}

aclError sim_launch_operator(const struct sim_operator *op, void *arguments, size_t size,
                             aclrtStream stream)
{
    if (!op || !op->name || !op->type ||
        (uint64_t)op->input_count + op->output_count > SIM_MAX_TENSORS)
        return ACL_ERROR_INVALID_PARAM;

    uint64_t begin = switch_is_on(SWITCH_NODE_LAUNCH) ? reporting_time(0) : 0;
    uint64_t info_time = begin && switch_is_on(SWITCH_NODE_INFO) ? reporting_time(0) : 0;
    aclError error = aclrtLaunchKernelWithHostArgs(op->kernel, op->blocks, stream, NULL, arguments,
                                                   size, NULL, 0);
    if (error != ACL_SUCCESS || begin == 0)
        return error;

    const struct sim_kernel *kernel = kernels_find(OBJECT_FUNCTION, op->kernel);
    uint64_t name = reporting_hash(op->name);
    if (info_time && kernel) {
        report_basic_info(op, kernel->core_type, name, info_time);
        report_tensors(op, name, info_time);
    }
    reporting_api(HOST_LEVEL_NODE, HOST_NODE_LAUNCH, begin, name);
    return ACL_SUCCESS;
}
