/* What the AI CPU channel says of the all-reduces that it serves for kernels. */
#pragma once

#include "hal/sim/driver/channel.h"

/* The report has DETAIL_SERVED. */
void server_records_write(struct channel *channel, const struct task_report *report);
