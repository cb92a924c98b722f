/* The binaries and functions that the application has registered, so that a launch has a name. */
#pragma once

#include "client/probe/replay/object.h"

/* How a launch names its kernel. */
struct kernel_key {
    enum {
        KERNEL_BY_FUNCTION,
        KERNEL_BY_STUB,
        KERNEL_BY_TILING_KEY, /* the handle is a binary's */
    } kind;
    const void *handle;
    uint64_t tiling_key;
};

/* The bytes are copied, since the application may free them. */
void kernels_add_binary(const void *handle, const void *data, size_t size);
void kernels_add_binary_file(const void *handle, const char *path);
void kernels_add_binary_as(const void *handle, const void *earlier_handle);
void kernels_remove_binary(const void *handle);

/* Without a name, `entry` is the tiling key. */
void kernels_add_function(const void *handle, const void *binary, const char *name, uint64_t entry,
                          bool on_cpu);

struct kernel {
    char *name;           /* NULL only if memory ran out */
    struct object object; /* empty if it is unknown, or not ELF */
    bool on_cpu;
    struct binary *binary;
};

/* What it gives stays valid until kernels_release, even if the binary is unloaded. */
struct kernel kernels_find(struct kernel_key key);
void kernels_release(struct kernel *kernel);

/* Where the device has the object's address 0; 0 if the runtime does not say. */
uint64_t kernels_start_pc(const struct kernel *kernel, struct kernel_key key);
