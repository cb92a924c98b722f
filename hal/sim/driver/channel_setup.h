/* What the user data of prof_drv_start asks of a channel. */
#pragma once

#include "common/ascend/channels.h"

#include <stddef.h>

struct channel_setup {
    enum channel_id id;
    bool delayed; /* silent until the starter's runtime sends a task that enables profiling */
    bool logs_tasks;
    struct channel_pmu_group cube; /* a scope of 0: these cores are not counted */
    struct channel_pmu_group vector;
};

/* The channels that the device offers, by ascending id. Returns how many. */
size_t channel_setup_offered(const enum channel_id **ids);

/* Returns an enum driver_result. */
int channel_setup_read(struct channel_setup *setup, unsigned channel, const void *data,
                       size_t size);

bool channel_setup_wants_blocks(const struct channel_setup *setup);
