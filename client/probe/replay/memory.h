/* The application's device memory, and copies of it that undo a kernel. */
#pragma once

#include "client/probe/replay/device.h"

struct allocation {
    void *address;
    size_t size;
    const struct device *device;
    bool is_for_collectives; /* the communication library's own, which other ranks write to */
    void *copy;              /* in a snapshot */
    bool copy_is_on_host;
};

void memory_add(const struct device *device, void *address, size_t size);
void memory_remove(void *address);

/* After a reset of the device: forgets what that has freed. */
void memory_forget(const struct device *device);

/* Zeroed, it holds nothing. It never has the communication library's memory. */
struct snapshot {
    struct allocation *items;
    size_t count;
};

/* These need the device idle, and its memory_lock. A failed snapshot still has to be freed. */
bool snapshot_take(struct snapshot *snapshot, const struct device *device, struct error *error);
bool snapshot_restore(const struct snapshot *snapshot, struct error *error);
void snapshot_free(struct snapshot *snapshot);
