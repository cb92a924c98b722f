/*
 * The state of the stand-in runtime. One lock guards all of it. It is never held while a kernel
 * runs or while libprofapi is called, since a profiler's hooks may block or call back in.
 */
#pragma once

#include "acl/acl.h"
#include "common/ascend/driver_abi.h"
#include "common/macros.h"
#include "hal/sim/core/core.h"
#include "hal/sim/core/model.h"
#include "hal/sim/core/pile.h"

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
    const void *handle;
};

/*
 * What one stream signals and others await: one recording of an event, or a notify that is recorded
 * again and again. Its maker and the tasks that record or await it each hold a share.
 */
struct mark {
    unsigned shares;
    struct device *device;
    uint64_t records; /* that the device has come to */
    uint64_t time_ns; /* of the latest */
    bool retired;
};

struct copy {
    void *to;
    const void *from;
    size_t size;
    enum copy_route route;
    bool adds; /* float32 values are added to those at `to` */
    bool empties_cache;
};

/* What a kernel's run leaves besides its task's report. */
struct kernel_results {
    struct pile reports; /* of struct task_report */
    struct pile stamps;  /* of struct op_stamp_record */
};

struct task {
    struct task *next;
    struct stream *stream;
    uint64_t submitted_ns;
    struct task_report report; /* its `type` says which of the following count */
    struct kernel_launch launch;
    struct instrumenter *instrumenter;
    struct kernel_results results;
    struct copy copy;
    struct mark *mark;
    uint64_t awaited; /* how many records of the mark it waits for; 0 if it makes one */
    bool has_ids;     /* it does not take its stream's next */
    max_align_t arguments[];
};

struct task_queue {
    struct task *first;
    struct task *last;
};

/* Tasks that were captured from a stream. */
struct captured_model {
    struct object object;
    struct device *device;
    struct task_queue tasks;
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
    struct captured_model *capture;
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

/* Prints a line on stderr, with what is not printable escaped. */
void runtime_complain(const char *format, ...) PRINTF_LIKE(1);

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

/* For these three the caller holds the lock. False when memory is short or the handle is taken. */
bool runtime_add_object(struct object *object);
void runtime_remove_object(struct object *object);
/* The struct that begins with the object, or NULL. */
void *runtime_find_object(enum object_kind kind, const void *handle);
