/* Turns task reports into the records of a 910B's channels. */
#pragma once

#include "hal/sim/driver/channel_setup.h"
#include "hal/sim/machine/task_report.h"

enum {
    RECORDS_MAX_BYTES = 128
};

struct records {
    unsigned count;
    size_t size; /* of all together */
    unsigned char bytes[RECORDS_MAX_BYTES];
};

/* What `report` adds to a channel, maybe nothing. `number` counts the channel's earlier records. */
void records_encode(const struct channel_setup *setup, unsigned physical, uint64_t number,
                    const struct task_report *report, struct records *records);

/* What a PMU counter set to `event` shows. An event that the model lacks never happens. */
uint64_t records_count_event(uint16_t event, const uint64_t activity[ACTIVITY_COUNT]);
