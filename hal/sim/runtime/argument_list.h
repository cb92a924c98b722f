/* Kernel arguments that are put together piece by piece. One thread at a time uses a list. */
#pragma once

#include "hal/sim/runtime/kernels.h"

/* No call frees such a list, so it lasts only until some dozens more have been made. */
aclError argument_list_create(aclrtArgsHandle *handle);

/* A list in the caller's memory: `handle` and `memory` have the sizes that the first two give. */
aclError argument_list_handle_size(size_t *size);
aclError argument_list_memory_size(size_t user_size, size_t *size);
aclError argument_list_init(aclrtArgsHandle handle, void *memory, size_t size);

aclError argument_list_append(aclrtArgsHandle handle, const void *value, size_t size,
                              aclrtParamHandle *parameter);
aclError argument_list_append_placeholder(aclrtArgsHandle handle, aclrtParamHandle *parameter);
aclError argument_list_add_buffer(aclrtArgsHandle handle, aclrtParamHandle parameter, size_t size,
                                  void **buffer);
aclError argument_list_update(aclrtArgsHandle handle, aclrtParamHandle parameter, const void *value,
                              size_t size);
aclError argument_list_finalize(aclrtArgsHandle handle);

/* The arguments point into the list, which must be finalized. */
aclError argument_list_read(aclrtArgsHandle handle, struct kernel_arguments *arguments);
