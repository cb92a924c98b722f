#include "hal/sim/runtime/kernels.h"

#include "common/bytes.h"
#include "common/text.h"
#include "hal/sim/runtime/device.h"
#include "hal/sim/runtime/instrumenter.h"
#include "hal/sim/runtime/kernel_object.h"
#include "hal/sim/runtime/stream.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct function {
    struct object object;
    const struct sim_kernel *kernel;
    struct function *next;
};

struct binary {
    struct object object;
    const struct sim_kernel *kernels;
    size_t count;
    struct function *functions;
};

static bool are_kernels(const struct sim_kernel *kernels, size_t size)
{
    if (!kernels || size == 0 || size % sizeof(*kernels) != 0)
        return false;
    for (size_t i = 0; i < size / sizeof(*kernels); i++) {
        if (core_unit_of(runtime.chip, &kernels[i]) == UNIT_NONE || !kernels[i].name ||
            !kernels[i].run_block)
            return false;
    }
    return true;
}

aclError kernels_load(const void *data, size_t size, aclrtBinHandle *handle)
{
    aclError error = kernel_object_is_elf(data, size) ? kernel_object_load(&data, &size) : 0;

    if (error != ACL_SUCCESS)
        return error;
    if (!handle || !are_kernels(data, size))
        return ACL_ERROR_INVALID_PARAM;
    RUNTIME_LOCKED();
    struct binary *binary = runtime_new_object(OBJECT_BINARY, NULL, sizeof(*binary));
    if (!binary)
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    binary->kernels = data;
    binary->count = size / sizeof(struct sim_kernel);
    *handle = binary->object.handle;
    return ACL_SUCCESS;
}

aclError kernels_unload(aclrtBinHandle handle)
{
    RUNTIME_LOCKED();
    /* Queued tasks point into the caller's array, which may go once this returns. */
    for (unsigned i = 0; i < runtime.visible_count; i++)
        stream_drain_all(&runtime.devices[runtime.visible[i]]);

    struct binary *binary = runtime_find_object(OBJECT_BINARY, handle);
    if (!binary)
        return ACL_ERROR_RT_INVALID_HANDLE;
    while (binary->functions) {
        struct function *function = binary->functions;

        binary->functions = function->next;
        runtime_free_object(&function->object);
    }
    runtime_free_object(&binary->object);
    return ACL_SUCCESS;
}

static const struct sim_kernel *kernel_named(const struct binary *binary, const char *name)
{
    for (size_t i = 0; name && i < binary->count; i++) {
        if (text_equal(binary->kernels[i].name, name))
            return &binary->kernels[i];
    }
    return NULL;
}

static aclError add_function(aclrtBinHandle handle, const char *name, enum object_kind kind,
                             const void *known_as)
{
    RUNTIME_LOCKED();
    struct binary *binary = runtime_find_object(OBJECT_BINARY, handle);

    if (!binary)
        return ACL_ERROR_RT_INVALID_HANDLE;
    const struct sim_kernel *kernel = kernel_named(binary, name);
    if (!kernel || runtime_find_object(kind, known_as))
        return ACL_ERROR_RT_PARAM_INVALID;

    struct function *function = runtime_new_object(kind, known_as, sizeof(*function));
    if (!function)
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    function->kernel = kernel;
    function->next = binary->functions;
    binary->functions = function;
    return ACL_SUCCESS;
}

aclError kernels_get_function(aclrtBinHandle handle, const char *name, aclrtFuncHandle *function)
{
    if (!function)
        return ACL_ERROR_INVALID_PARAM;
    void *fresh = runtime_new_handle();
    aclError error = add_function(handle, name, OBJECT_FUNCTION, fresh);

    *function = error ? NULL : fresh;
    return error;
}

aclError kernels_register_stub(aclrtBinHandle handle, const char *name, const void *stub)
{
    if (!stub)
        return ACL_ERROR_RT_PARAM_INVALID;
    return add_function(handle, name, OBJECT_STUB, stub);
}

const struct sim_kernel *kernels_find(enum object_kind kind, const void *handle)
{
    RUNTIME_LOCKED();
    const struct function *function = runtime_find_object(kind, handle);

    return function ? function->kernel : NULL;
}

const struct sim_kernel *kernels_find_by_key(aclrtBinHandle handle, uint64_t tiling_key)
{
    char ending[sizeof("_18446744073709551615")];

    snprintf(ending, sizeof(ending), "_%" PRIu64, tiling_key);
    RUNTIME_LOCKED();
    const struct binary *binary = runtime_find_object(OBJECT_BINARY, handle);

    for (size_t i = 0; binary && i < binary->count; i++) {
        if (text_ends_with(binary->kernels[i].name, ending))
            return &binary->kernels[i];
    }
    return NULL;
}

aclError kernels_make_task(const struct sim_kernel *kernel, uint32_t blocks, const void *arguments,
                           size_t size, struct task **task)
{
    static const enum host_task_type task_types[UNIT_COUNT] = {
        [UNIT_CUBE] = HOST_TASK_KERNEL_AICORE,
        [UNIT_VECTOR] = HOST_TASK_KERNEL_AIVEC,
        [UNIT_AI_CPU] = HOST_TASK_KERNEL_AICPU,
    };

    *task = NULL;
    if (!kernel)
        return ACL_ERROR_RT_INVALID_HANDLE;
    if (blocks == 0 || blocks > KERNEL_MAX_BLOCKS || size > KERNEL_MAX_ARGUMENT_BYTES ||
        (size && !arguments))
        return ACL_ERROR_RT_PARAM_INVALID;

    enum device_unit unit = core_unit_of(runtime.chip, kernel);
    *task = task_new(task_types[unit], size);
    if (!*task)
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    if (size > 0)
        memcpy((*task)->arguments, arguments, size);
    (*task)->launch = (struct kernel_launch){kernel, (*task)->arguments, blocks, size};
    (*task)->report.unit = (uint8_t)unit;
    return ACL_SUCCESS;
}

static bool fill_placeholder(struct task *task, const aclrtPlaceHolderInfo *place)
{
    size_t size = task->launch.argument_size;

    if (place->addrOffset + sizeof(uint64_t) > size || place->dataOffset > size)
        return false;
    store_u64(task->arguments, place->addrOffset, (uintptr_t)task->arguments + place->dataOffset);
    return true;
}

static bool fill_placeholders(struct task *task, const struct kernel_arguments *arguments)
{
    for (size_t i = 0; i < arguments->placeholder_count; i++) {
        if (!arguments->placeholders || !fill_placeholder(task, &arguments->placeholders[i]))
            return false;
    }
    return !arguments->tiling || fill_placeholder(task, arguments->tiling);
}

aclError kernels_launch(const struct sim_kernel *kernel, uint32_t blocks,
                        struct kernel_arguments arguments, aclrtStream stream)
{
    struct task *task;
    aclError error = kernels_make_task(kernel, blocks, arguments.bytes, arguments.size, &task);

    if (error != ACL_SUCCESS)
        return error;
    if (!fill_placeholders(task, &arguments)) {
        free(task);
        return ACL_ERROR_RT_PARAM_INVALID;
    }
    if (kernel->core_type != SIM_AI_CPU)
        task->instrumenter = instrumenter_take();
    return stream_submit(device_current(), stream, task, NULL);
}
