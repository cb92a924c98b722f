/* The operator library: tensors, scalars and aclnnAdd. */
#include "aclnnop/aclnn_add.h"

#include "hal/sim/machine/complaint.h"
#include "hal/sim/runtime/kernels.h"
#include "hal/sim/runtime/switches.h"
#include "sim/operator.h"

#include <stdlib.h>
#include <string.h>

#define ADD_NAME "aclnnAdd_AxpyAiCore_Axpy"

enum {
    TILE = 2048,
    MOST_BLOCKS = 8,
};

struct aclTensor {
    struct sim_tensor description;
    size_t count;
    bool is_dense;
    void *data;
    int64_t offset;
};

struct aclScalar {
    float value;
};

struct aclOpExecutor {
    struct sim_tensor description;
    struct axpy {
        const float *a;
        const float *b;
        float *out;
        size_t count;
        float alpha;
    } arguments;
};

aclTensor *aclCreateTensor(const int64_t *shape, uint64_t dimensions, aclDataType type,
                           const int64_t *strides, int64_t offset, aclFormat format,
                           UNUSED const int64_t *storage_shape, UNUSED uint64_t storage_dimensions,
                           void *data)
{
    aclTensor made = {{.type = type, .format = format}, 1, true, data, offset};

    if (dimensions > SIM_MAX_DIMENSIONS || (dimensions && !shape) || offset < 0)
        return NULL;
    for (size_t i = dimensions; i-- > 0;) {
        made.is_dense &= !strides || shape[i] == 1 || (size_t)strides[i] == made.count;
        if ((uint64_t)shape[i] > UINT32_MAX ||
            __builtin_mul_overflow(made.count, shape[i], &made.count))
            return NULL;
        made.description.shape[i] = (uint32_t)shape[i];
    }
    aclTensor *tensor = malloc(sizeof(*tensor));
    if (tensor)
        *tensor = made;
    return tensor;
}

aclnnStatus aclDestroyTensor(const aclTensor *tensor)
{
    free((void *)tensor);
    return ACLNN_SUCCESS;
}

aclScalar *aclCreateScalar(void *value, aclDataType type)
{
    aclScalar *scalar =
        value && (type == ACL_FLOAT || type == ACL_INT32) ? malloc(sizeof(*scalar)) : NULL;

    if (scalar)
        scalar->value = type == ACL_FLOAT ? *(float *)value : (float)*(int32_t *)value;
    return scalar;
}

aclnnStatus aclDestroyScalar(const aclScalar *scalar)
{
    free((void *)scalar);
    return ACLNN_SUCCESS;
}

static void pass_on(struct sim_core *core, enum sim_pipe from, enum sim_pipe to)
{
    sim_set_flag(core, from, to, 0);
    sim_wait_flag(core, from, to, 0);
}

static void run_axpy_block(struct sim_core *core, const void *arguments)
{
    const struct axpy *all = arguments;
    size_t room = MIN_OF(all->count, TILE);
    float *a = sim_alloc(core, SIM_UB, room);
    float *b = sim_alloc(core, SIM_UB, room);
    float *alpha = sim_alloc(core, SIM_UB, room);

    for (size_t i = 0; i < room; i++)
        alpha[i] = all->alpha;
    sim_scalar(core, room);
    for (size_t at = sim_block_index(core) * TILE; at < all->count;
         at += sim_block_count(core) * TILE) {
        size_t count = MIN_OF(all->count - at, TILE);

        sim_copy(core, a, all->a + at, count);
        sim_copy(core, b, all->b + at, count);
        pass_on(core, SIM_PIPE_MTE2, SIM_PIPE_VECTOR);
        sim_mul(core, b, b, alpha, count);
        sim_add(core, a, a, b, count);
        pass_on(core, SIM_PIPE_VECTOR, SIM_PIPE_MTE3);
        sim_copy(core, all->out + at, a, count);
        pass_on(core, SIM_PIPE_MTE3, SIM_PIPE_MTE2);
    }
}

static aclrtFuncHandle axpy_function;

static void load_kernel(void)
{
    static const struct sim_kernel kernel = {
        .name = ADD_NAME, .core_type = SIM_VECTOR_CORE, .run_block = run_axpy_block};
    aclrtBinHandle binary;

    switches_register(PROFAPI_MODULE_GE);
    if (kernels_load(&kernel, sizeof(kernel), &binary) == ACL_SUCCESS)
        (void)kernels_get_function(binary, ADD_NAME, &axpy_function);
}

static bool can_add(const aclTensor *tensor, const aclTensor *out)
{
    return tensor->is_dense && tensor->description.type == ACL_FLOAT &&
           memcmp(tensor->description.shape, out->description.shape,
                  sizeof(out->description.shape)) == 0;
}

static float *values_of(const aclTensor *tensor)
{
    return tensor->data ? (float *)tensor->data + tensor->offset : NULL;
}

aclnnStatus aclnnAddGetWorkspaceSize(const aclTensor *a, const aclTensor *b, const aclScalar *alpha,
                                     aclTensor *out, uint64_t *workspace_size,
                                     aclOpExecutor **executor)
{
    if (!a || !b || !alpha || !out || !workspace_size || !executor)
        return ACLNN_ERR_PARAM_NULLPTR;
    if (!can_add(a, out) || !can_add(b, out) || !can_add(out, out)) {
        sim_complain("aclnnAdd takes dense ACL_FLOAT tensors of one shape.");
        return ACLNN_ERR_PARAM_INVALID;
    }
    *workspace_size = 0;
    *executor = malloc(sizeof(**executor));
    if (!*executor)
        return ACLNN_ERR_RUNTIME_ERROR;
    **executor = (aclOpExecutor){
        out->description, {values_of(a), values_of(b), values_of(out), out->count, alpha->value}};
    return ACLNN_SUCCESS;
}

aclnnStatus aclnnAdd(UNUSED void *workspace, UNUSED uint64_t workspace_size,
                     aclOpExecutor *executor, aclrtStream stream)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (!executor)
        return ACLNN_ERR_PARAM_NULLPTR;
    struct axpy *arguments = &executor->arguments;
    aclError error = runtime_enter();

    if (error == ACL_SUCCESS && arguments->count > 0) {
        pthread_once(&once, load_kernel);
        struct sim_operator add = {
            .name = ADD_NAME,
            .type = "Axpy",
            .kernel = axpy_function,
            .blocks = (uint32_t)MIN_OF((arguments->count - 1) / TILE + 1, MOST_BLOCKS),
            .input_count = 2,
            .output_count = 1,
            .tensors = {executor->description, executor->description, executor->description},
        };

        error = sim_launch_operator(&add, arguments, sizeof(*arguments), stream);
    }
    free(executor);
    return error ? ACLNN_ERR_RUNTIME_ERROR : ACLNN_SUCCESS;
}
