/* AscendCL's calls for loading and launching kernels. */
#include "common/text.h"
#include "hal/sim/runtime/api.h"
#include "hal/sim/runtime/argument_list.h"
#include "hal/sim/runtime/kernel_object.h"
#include "hal/sim/runtime/kernels.h"

#include <stdlib.h>

EXPORTED aclrtBinary aclrtCreateBinaryImpl(const void *data, size_t size);

aclrtBinary aclrtCreateBinaryImpl(const void *data, size_t size)
{
    rtDevBinary_t *description = malloc(sizeof(*description));

    if (description)
        *description = (rtDevBinary_t){.data = data, size};
    return description;
}

aclrtBinary aclrtCreateBinary(const void *data, size_t size)
{
    return aclrtCreateBinaryImpl(data, size);
}

static aclError load_described(const rtDevBinary_t *description, aclrtBinHandle *binary)
{
    return description ? kernels_load(description->data, description->length, binary)
                       : ACL_ERROR_INVALID_PARAM;
}

static aclError load_file(const char *path, aclrtBinHandle *binary)
{
    char *bytes;
    size_t size;
    aclError error = kernel_object_read(path, &bytes, &size);

    error = error ? error : kernels_load(bytes, size, binary);
    free(bytes);
    return error;
}

static bool has_unknown_option(const aclrtBinaryLoadOptions *options)
{
    for (size_t i = 0; options && i < options->numOpt; i++) {
        if (!options->options || options->options[i].type < ACL_RT_BINARY_LOAD_OPT_LAZY_LOAD ||
            options->options[i].type > ACL_RT_BINARY_LOAD_OPT_CPU_KERNEL_MODE)
            return true;
    }
    return false;
}

static aclError get_by_key(aclrtBinHandle binary, uint64_t tiling_key, aclrtFuncHandle *function)
{
    const struct sim_kernel *kernel = kernels_find_by_key(binary, tiling_key);

    return kernels_get_function(binary, kernel ? kernel->name : NULL, function);
}

static aclError get_addresses(const struct sim_kernel *kernel, void **on_cube, void **on_vector)
{
    if (!kernel || !on_cube || !on_vector)
        return ACL_ERROR_INVALID_PARAM;
    bool is_vector = core_unit_of(runtime.chip, kernel) == UNIT_VECTOR;
    *on_cube = is_vector ? NULL : (void *)kernel->run_block;
    *on_vector = is_vector || kernel->core_type == SIM_MIX ? (void *)kernel->run_block : NULL;
    return ACL_SUCCESS;
}

static aclError get_name(const struct sim_kernel *kernel, uint32_t room, char *name)
{
    return kernel && name && room && text_copy(name, room, kernel->name) ? ACL_SUCCESS
                                                                         : ACL_ERROR_INVALID_PARAM;
}

static aclError get_type(const struct sim_kernel *kernel, int64_t *value)
{
    static const aclrtKernelType types[] = {
        [SIM_CUBE_CORE] = ACL_KERNEL_TYPE_CUBE,
        [SIM_VECTOR_CORE] = ACL_KERNEL_TYPE_VECTOR,
        [SIM_AI_CPU] = ACL_KERNEL_TYPE_AICPU,
        [SIM_MIX] = ACL_KERNEL_TYPE_MIX,
    };

    if (!kernel || !value)
        return ACL_ERROR_INVALID_PARAM;
    *value = types[kernel->core_type];
    return ACL_SUCCESS;
}

static bool offsets_blocks(const aclrtLaunchKernelCfg *config)
{
    for (size_t i = 0; config && config->attrs && i < config->numAttrs; i++) {
        if (config->attrs[i].id == ACL_RT_LAUNCH_KERNEL_ATTR_BLOCKDIM_OFFSET &&
            config->attrs[i].value.blockDimOffset != 0)
            return true;
    }
    return false;
}

static const struct sim_kernel *kernel_of(aclrtFuncHandle function)
{
    return kernels_find(OBJECT_FUNCTION, function);
}

static aclError launch(aclrtFuncHandle function, uint32_t blocks, struct kernel_arguments arguments,
                       const aclrtLaunchKernelCfg *config, aclrtStream stream)
{
    return UNLESS_ASKED_FOR(offsets_blocks(config),
                            kernels_launch(kernel_of(function), blocks, arguments, stream));
}

static aclError launch_list(aclrtFuncHandle function, uint32_t blocks, aclrtArgsHandle list,
                            const aclrtLaunchKernelCfg *config, aclrtStream stream)
{
    struct kernel_arguments arguments;
    aclError error = argument_list_read(list, &arguments);

    return error ? error : launch(function, blocks, arguments, config, stream);
}

#define FOR_KNOWN(function, work) (kernel_of(function) ? (work) : ACL_ERROR_RT_INVALID_HANDLE)

/* clang-format off */
ACL_CALL(aclrtBinaryLoadFromData,
         (const void *data, size_t size, const aclrtBinaryLoadOptions *options,
          aclrtBinHandle *binary),
         (data, size, options, binary),
         UNLESS_ASKED_FOR(has_unknown_option(options), kernels_load(data, size, binary)))
ACL_CALL(aclrtBinaryLoadFromFile,
         (const char *path, aclrtBinaryLoadOptions *options, aclrtBinHandle *binary),
         (path, options, binary),
         UNLESS_ASKED_FOR(has_unknown_option(options), load_file(path, binary)))
ACL_CALL(aclrtBinaryLoad, (aclrtBinary description, aclrtBinHandle *binary), (description, binary),
         load_described(description, binary))
ACL_CALL(aclrtDestroyBinary, (aclrtBinary description), (description),
         description ? (free(description), ACL_SUCCESS) : ACL_ERROR_INVALID_PARAM)
ACL_CALL(aclrtBinaryUnLoad, (aclrtBinHandle binary), (binary), kernels_unload(binary))

ACL_CALL(aclrtBinaryGetFunction,
         (aclrtBinHandle binary, const char *name, aclrtFuncHandle *function),
         (binary, name, function), kernels_get_function(binary, name, function))
ACL_CALL(aclrtBinaryGetFunctionByEntry,
         (aclrtBinHandle binary, uint64_t tiling_key, aclrtFuncHandle *function),
         (binary, tiling_key, function), get_by_key(binary, tiling_key, function))
ACL_CALL(aclrtRegisterCpuFunc,
         (aclrtBinHandle binary, const char *name, UNUSED const char *operator_type,
          aclrtFuncHandle *function),
         (binary, name, operator_type, function), kernels_get_function(binary, name, function))
ACL_CALL(aclrtGetFunctionAddr, (aclrtFuncHandle function, void **on_cube, void **on_vector),
         (function, on_cube, on_vector), get_addresses(kernel_of(function), on_cube, on_vector))
ACL_CALL(aclrtGetFunctionName, (aclrtFuncHandle function, uint32_t room, char *name),
         (function, room, name), get_name(kernel_of(function), room, name))
ACL_CALL(aclrtGetFunctionAttribute,
         (aclrtFuncHandle function, aclrtFuncAttribute attribute, int64_t *value),
         (function, attribute, value),
         UNLESS_ASKED_FOR(attribute != ACL_FUNC_ATTR_KERNEL_TYPE,
                          get_type(kernel_of(function), value)))

ACL_CALL(aclrtKernelArgsInit, (aclrtFuncHandle function, aclrtArgsHandle *list), (function, list),
         FOR_KNOWN(function, argument_list_create(list)))
ACL_CALL(aclrtKernelArgsGetHandleMemSize, (aclrtFuncHandle function, size_t *size),
         (function, size), FOR_KNOWN(function, argument_list_handle_size(size)))
ACL_CALL(aclrtKernelArgsGetMemSize, (aclrtFuncHandle function, size_t user_size, size_t *size),
         (function, user_size, size),
         FOR_KNOWN(function, argument_list_memory_size(user_size, size)))
ACL_CALL(aclrtKernelArgsInitByUserMem,
         (aclrtFuncHandle function, aclrtArgsHandle list, void *memory, size_t size),
         (function, list, memory, size), FOR_KNOWN(function, argument_list_init(list, memory, size)))
ACL_CALL(aclrtKernelArgsAppend,
         (aclrtArgsHandle list, void *value, size_t size, aclrtParamHandle *parameter),
         (list, value, size, parameter), argument_list_append(list, value, size, parameter))
ACL_CALL(aclrtKernelArgsAppendPlaceHolder, (aclrtArgsHandle list, aclrtParamHandle *parameter),
         (list, parameter), argument_list_append_placeholder(list, parameter))
ACL_CALL(aclrtKernelArgsGetPlaceHolderBuffer,
         (aclrtArgsHandle list, aclrtParamHandle parameter, size_t size, void **buffer),
         (list, parameter, size, buffer), argument_list_add_buffer(list, parameter, size, buffer))
ACL_CALL(aclrtKernelArgsParaUpdate,
         (aclrtArgsHandle list, aclrtParamHandle parameter, void *value, size_t size),
         (list, parameter, value, size), argument_list_update(list, parameter, value, size))
ACL_CALL(aclrtKernelArgsFinalize, (aclrtArgsHandle list), (list), argument_list_finalize(list))

ACL_CALL(aclrtLaunchKernel,
         (aclrtFuncHandle function, uint32_t blocks, const void *arguments, size_t size,
          aclrtStream stream),
         (function, blocks, arguments, size, stream),
         launch(function, blocks, (struct kernel_arguments){arguments, .size = size}, NULL, stream))
ACL_CALL(aclrtLaunchKernelV2,
         (aclrtFuncHandle function, uint32_t blocks, const void *arguments, size_t size,
          aclrtLaunchKernelCfg *config, aclrtStream stream),
         (function, blocks, arguments, size, config, stream),
         launch(function, blocks, (struct kernel_arguments){arguments, .size = size}, config,
                stream))
ACL_CALL(aclrtLaunchKernelWithConfig,
         (aclrtFuncHandle function, uint32_t blocks, aclrtStream stream,
          aclrtLaunchKernelCfg *config, aclrtArgsHandle list, void *reserved),
         (function, blocks, stream, config, list, reserved),
         UNLESS_ASKED_FOR(reserved, launch_list(function, blocks, list, config, stream)))
ACL_CALL(aclrtLaunchKernelWithHostArgs,
         (aclrtFuncHandle function, uint32_t blocks, aclrtStream stream,
          aclrtLaunchKernelCfg *config, void *arguments, size_t size,
          aclrtPlaceHolderInfo *placeholders, size_t placeholder_count),
         (function, blocks, stream, config, arguments, size, placeholders, placeholder_count),
         launch(function, blocks,
                (struct kernel_arguments){arguments, size, placeholders, placeholder_count, NULL},
                config, stream))
/* clang-format on */
