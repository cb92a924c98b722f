/* Binaries, their kernels, and launching them. These take the lock themselves. */
#pragma once

#include "hal/sim/runtime/task.h"

/* Records have 16 bits for both. */
enum {
    KERNEL_MAX_BLOCKS = UINT16_MAX,
    KERNEL_MAX_ARGUMENT_BYTES = UINT16_MAX,
};

struct kernel_arguments {
    const void *bytes;
    size_t size;
    const aclrtPlaceHolderInfo *placeholders;
    size_t placeholder_count;
    const aclrtPlaceHolderInfo *tiling; /* one more, or NULL */
};

/* `data` is a kernel object, or an array of struct sim_kernel that stays the caller's. */
aclError kernels_load(const void *data, size_t size, aclrtBinHandle *handle);
aclError kernels_unload(aclrtBinHandle handle);

/* A kernel is launched by an OBJECT_FUNCTION's handle, or by an OBJECT_STUB of the user's own. */
aclError kernels_get_function(aclrtBinHandle handle, const char *name, aclrtFuncHandle *function);
aclError kernels_register_stub(aclrtBinHandle handle, const char *name, const void *stub);
/* NULL for an unknown handle. */
const struct sim_kernel *kernels_find(enum object_kind kind, const void *handle);
const struct sim_kernel *kernels_find_by_key(aclrtBinHandle handle, uint64_t tiling_key);

/* These copy the arguments. A NULL kernel is the error of an unknown handle. */
aclError kernels_make_task(const struct sim_kernel *kernel, uint32_t blocks, const void *arguments,
                           size_t size, struct task **task);
aclError kernels_launch(const struct sim_kernel *kernel, uint32_t blocks,
                        struct kernel_arguments arguments, aclrtStream stream);
