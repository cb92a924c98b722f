/* Kernel objects: shared objects of the host, with a section that lists their kernels. */
#pragma once

#include "hal/sim/runtime/runtime.h"

bool kernel_object_is_elf(const void *data, size_t size);

/* Reads an ELF file. The caller frees *bytes, which is NULL on failure. */
aclError kernel_object_read(const char *path, char **bytes, size_t *size);

/*
 * Replaces an object's bytes with its array of struct sim_kernel, or says why not on stderr. An
 * object stays loaded, and loading the same bytes again gives the same array.
 */
aclError kernel_object_load(const void **data, size_t *size);

/* The load address of the object or program that holds the kernel's code. */
uintptr_t kernel_object_base(const struct sim_kernel *kernel);
