/* task_track: the runtime's record of each task that it hands to a device. */
#pragma once

#include "client/parse/host.h"

enum task_trait {
    TRAIT_COMPUTES = 1 << 0,     /* an operator when it lies in a node */
    TRAIT_CONTEXTS = 1 << 1,     /* the node's context ids apply to it */
    TRAIT_STANDS_ALONE = 1 << 2, /* an operator even outside a node */
    TRAIT_MIXED = 1 << 3,
    TRAIT_FFTS_PLUS = 1 << 4,
    TRAIT_FLIP = 1 << 5,
    TRAIT_UNSEEN = 1 << 6, /* never reaches the device's log */
};

struct task_class {
    string_id name;
    uint16_t traits;
    uint16_t launch_flags;
    uint32_t op_task_type; /* of an operator that has no node */
};

struct track {
    int64_t time;
    uint32_t thread;
    uint32_t stream;
    uint32_t task;
    uint32_t batch;
    string_id kernel;
    uint32_t shape; /* a fact: struct kernel_shape, or NO_ROW */
    uint32_t class_row;
    uint16_t device;
};

struct tracks {
    struct ARRAY_OF(struct track) list; /* by time, with their batches */
    struct ARRAY_OF(struct task_class) classes;
};

void tracks_read(struct tracks *tracks, struct host_parser *parser);
void tracks_free(struct tracks *tracks);

/* The cores, such as AI_CPU, that a runtime task type such as KERNEL_AICPU runs on; or NULL. */
const char *tracks_core_name(const char *runtime_type);
