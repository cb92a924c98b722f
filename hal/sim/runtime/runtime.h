/*
 * The state of the stand-in runtime. One lock guards all of it. It is never held while a kernel
 * runs or while libprofapi is called, since a profiler's hooks may block or call back in.
 */
#pragma once

#include "acl/acl.h"
#include "common/ascend/driver_abi.h"
#include "hal/sim/core/core.h"

#include <pthread.h>

/* One recording of an event. The event and the tasks that record or await it each hold a share. */
struct mark {
    unsigned shares;
    struct device *device;
    uint64_t time_ns; /* 0 until the device has come to it */
    bool retired;
};

struct task {
    struct task *next;
    struct stream *stream;
    uint64_t submitted_ns;
    struct task_report report; /* its `type` says which of the following count */
    struct kernel_launch launch;
    size_t argument_size;
    struct task_report *block_reports;
    struct {
        void *to;
        const void *from;
        size_t size;
        bool crosses_pcie;
    } copy;
    struct mark *mark;
    max_align_t arguments[];
};

struct task_queue {
    struct task *first;
    struct task *last;
};

struct stream {
    struct stream *next;
    aclrtStream handle;
    uint16_t id;
    uint16_t next_task;
    uint16_t flips;
    uint64_t last_host_time;
    struct task_queue waiting;
    uint64_t submitted;
    uint64_t retired;
    uint64_t free_at_ns;
    aclError error; /* for the next synchronisation */
};

struct device {
    unsigned id;   /* the driver's */
    unsigned uses; /* open while not 0 */
    bool lost;
    struct stream *streams;
    aclrtStream default_stream;
    aclrtStream control_stream; /* carries the tasks that switch profiling on and off */
    void *allocations;          /* a tsearch tree */
    uint64_t allocated_bytes;
    struct scheduler *scheduler;
};

extern struct runtime {
    pthread_mutex_t lock;
    pthread_cond_t progress; /* tasks have retired */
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

/* Objects that belong to no device, by handle. The caller holds the lock. */
enum object_kind {
    OBJECT_EVENT,
    OBJECT_BINARY,
    OBJECT_FUNCTION,
    OBJECT_STUB
};

struct object {
    enum object_kind kind;
    const void *handle;
};

/* False when memory is short or the handle is taken. */
bool runtime_add_object(struct object *object);
void runtime_remove_object(struct object *object);
/* The struct that begins with the object, or NULL. */
void *runtime_find_object(enum object_kind kind, const void *handle);
