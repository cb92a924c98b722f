/* Tasks as the host reports them, on their way from the launching threads to the join. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Ids come round again, so only with its time does a key name one task. */
struct task_name {
    uint64_t key;
    int64_t launched_ns;
};

struct launch {
    struct task_name name;
    uint64_t correlation;
    const char *type; /* NULL unless it is a kernel */
    const char *kernel;
    uint32_t stream;
    bool repeats; /* a graph's task, which is reported once and runs many times */
};

static inline uint64_t launch_key(uint32_t device, uint32_t stream, uint32_t task)
{
    return (uint64_t)device << 56 | (uint64_t)(stream & 0xffffff) << 32 | task;
}

static inline uint32_t launch_key_device(uint64_t key)
{
    return (uint32_t)(key >> 56);
}

/* False if there is no room until launches_take is called. */
bool launches_add(const struct launch *launch);

/* All that have been added. They last until the next call; one thread at a time may take. */
const struct launch *launches_take(size_t *count);

/* In a forked child. */
void launches_forget(void);
