/* Turns task reports into the records of the per-task channels. */
#pragma once

#include "hal/sim/driver/channel.h"

/* Writes what `report` adds to the channel, maybe nothing. */
void records_write(struct channel *channel, const struct task_report *report);

/* Fills one 64-bit slot for each counted event. `slots` may be unaligned. */
void records_fill_counters(void *slots, const struct counter_setup *counters,
                           const uint64_t activity[ACTIVITY_COUNT]);
