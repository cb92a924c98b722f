/* One run with the counters on: its channels, and what they gave. */
#pragma once

#include "client/probe/replay/ticket.h"

enum pass_source {
    PASS_COUNTERS,
    PASS_TASK_LOG,
    PASS_L2_CACHE,
    PASS_AI_CPU,
    PASS_STAMPS, /* from the runtime, not from a channel */
    PASS_SOURCE_COUNT,
};

struct pass_bytes {
    char *data;
    size_t size;
    size_t capacity;
};

bool pass_bytes_append(struct pass_bytes *bytes, const void *data, size_t size);

/* The caller fills the first group and zeroes the rest. */
struct pass {
    uint32_t number;              /* of DeviceProf<n>.bin */
    const struct op_pass *events; /* NULL for none */
    const uint16_t *l2_events;    /* the same */
    bool timed;
    enum ticket_fusion fusion;
    bool primed; /* an empty kernel ran first; set before pass_hand_over */

    struct device *device;
    const struct chip *chip;
    struct hal_capture *capture;
    struct pass_bytes sources[PASS_SOURCE_COUNT];
    atomic_bool lacks_memory; /* the channels and the stamps come on different threads */
    struct error failure;
};

bool pass_start(struct pass *pass, struct device *device, struct error *error);
bool pass_stop(struct pass *pass, struct error *error);

/* `tickets` has every kernel that ran, in order, chosen or not. */
void pass_hand_over(struct pass *pass, const struct ticket *tickets, size_t count, void *stream);
void pass_free(struct pass *pass);
