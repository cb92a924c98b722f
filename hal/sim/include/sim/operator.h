/*
 * Operators for msprof's software device. On a real card the operator library, or the launch stub
 * that the Ascend C compiler writes, tells the profiler an operator's name, type and tensors. This
 * call has that part here.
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
};

/* Launches the kernel with a copy of the arguments. Nothing passed has to outlive the call. */
aclError sim_launch_operator(const struct sim_operator *op, void *arguments, size_t size,
                             aclrtStream stream);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
