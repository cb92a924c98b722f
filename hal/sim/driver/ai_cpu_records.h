/* The AI CPU channel: the phases of its kernels, and the all-reduces that it serves for others. */
#pragma once

#include "hal/sim/driver/channel.h"

/* Writes what `report` adds to the channel, maybe nothing. */
void ai_cpu_records_write(struct channel *channel, const struct task_report *report);
