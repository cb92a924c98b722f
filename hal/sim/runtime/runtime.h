/*
 * The state of the stand-in runtime. One lock guards all of it. It is never held while a kernel
 * runs or while libprofapi is called, since a profiler's hooks may block or call back in.
 */
#pragma once

#include "acl/acl.h"
#include "common/ascend/driver_abi.h"
#include "common/macros.h"
#include "hal/sim/core/core.h"

#include <pthread.h>

/* Objects that belong to no device, by handle. */
enum object_kind {
    OBJECT_EVENT,
    OBJECT_BINARY,
    OBJECT_FUNCTION,
    OBJECT_STUB,
    OBJECT_MODEL,
    OBJECT_PHYSICAL_MEMORY,
    OBJECT_COMMUNICATOR,
    OBJECT_CONTEXT,
};

struct object {
    enum object_kind kind;
    void *handle;
};

struct device {
    unsigned id;   /* the driver's */
    unsigned uses; /* open while not 0 */
    bool lost;
    bool cache_emptied; /* by a copy, since the last task began */
    bool has_server;    /* for all-reduces within kernels */
    struct stream *streams;
    aclrtStream default_stream;
    aclrtStream control_stream; /* carries the tasks that switch profiling on and off */
    void *allocations;          /* a tsearch tree */
    uint64_t allocated_bytes;
    uint64_t operator_bytes; /* the part of them that operators hold */
    struct scheduler *scheduler;
};

extern struct runtime {
    pthread_mutex_t lock;
    pthread_cond_t progress; /* tasks have retired */
    const struct sim_chip *chip;
    uint32_t next_wide_task; /* V6 chips number tasks by device, not by stream */
    struct device devices[DRIVER_MAX_DEVICES];
    /* The driver's id for each of the user's, after ASCEND_RT_VISIBLE_DEVICES. */
    unsigned visible[DRIVER_MAX_DEVICES];
    unsigned visible_count;
    /* Forked from a process with a device open: as on a real card, nothing works here. */
    bool inherited;
} runtime;

/* Starts the runtime on first use. Fails only in an inherited one. */
aclError runtime_enter(void);

/* Holds the lock until the end of the enclosing block. */
#define RUNTIME_LOCKED()                                                                           \
    __attribute__((cleanup(runtime_unlock_at_exit), unused)) int locked =                          \
        pthread_mutex_lock(&runtime.lock)

static inline void runtime_unlock_at_exit(const int *locked)
{
    (void)locked;
    pthread_mutex_unlock(&runtime.lock);
}

/* Handles are numbers that are never reused, so a stale one is an error and not a crash. */
void *runtime_new_handle(void);

/* For the rest the caller holds the lock. These take and give structs that begin with an object. */

/* A zeroed one, with `handle` or, for NULL, a new handle. NULL when memory is short. */
void *runtime_new_object(enum object_kind kind, const void *handle, size_t size);
void runtime_free_object(struct object *object);
void *runtime_find_object(enum object_kind kind, const void *handle);

/* For one whose memory is the caller's. False when memory is short or the handle is taken. */
bool runtime_add_object(struct object *object);
void runtime_remove_object(struct object *object);
