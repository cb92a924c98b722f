/* Binaries, their kernels, and launching them. These take the lock themselves. */
#pragma once

#include "hal/sim/runtime/runtime.h"

/* `data` is an array of struct sim_kernel, which stays the caller's. */
aclError kernels_load(const void *data, size_t size, aclrtBinHandle *handle);
aclError kernels_unload(aclrtBinHandle handle);

/* A kernel is launched by a handle of OBJECT_FUNCTION, or by an OBJECT_STUB of the user's choice.
 */
aclError kernels_get_function(aclrtBinHandle handle, const char *name, aclrtFuncHandle *function);
aclError kernels_register_stub(aclrtBinHandle handle, const char *name, const void *stub);
/* NULL for an unknown handle. */
const struct sim_kernel *kernels_find(enum object_kind kind, const void *handle);

/* These copy the arguments. A NULL kernel is the error of an unknown handle. */
aclError kernels_make_task(const struct sim_kernel *kernel, uint32_t blocks, const void *arguments,
                           size_t size, struct task **task);
aclError kernels_launch(const struct sim_kernel *kernel, uint32_t blocks, const void *arguments,
                        size_t size, aclrtStream stream);
