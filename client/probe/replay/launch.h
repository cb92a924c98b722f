/* A launch that a hook has caught, and what becomes of it. */
#pragma once

#include "client/probe/replay/device.h"
#include "client/probe/replay/kernels.h"

struct launch {
    struct kernel_key key;
    uint32_t blocks;
    void *stream;
    /* The kernel's arguments, where the call has them in one piece. They may be on the device. */
    const void *arguments;
    size_t arguments_size;
    /* Where the call has them: what says which arguments point among the others, and the list. */
    const struct runtime_arguments *block;
    const void *inner_pointers;
    size_t inner_pointer_count;
    const void *argument_list;

    /* Makes the application's call again, with `parameters`. */
    int32_t (*call)(const void *parameters);
    const void *parameters;
    size_t parameters_size;
};

/* Runs it, measured if it is chosen, and gives the status for the application. */
int32_t launch_take(const struct launch *launch);

/* The same for a task of the AI CPUs that is known as one; `name` may be NULL. */
int32_t launch_take_on_cpu(const struct launch *launch, const char *name);
