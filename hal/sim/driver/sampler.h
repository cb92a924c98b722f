/*
 * The periodic channels. A sampler adds up the activity of every process's tasks as they end, and
 * writes a sample when it starts, once in each period, and when it stops. Times are the host's
 * CLOCK_MONOTONIC_RAW.
 */
#pragma once

#include "hal/sim/driver/channel.h"

/* NULL when memory is short. free() ends it. */
struct sampler *sampler_create(void);

void sampler_count(struct sampler *sampler, const struct task_report *report);
int64_t sampler_due_ns(const struct sampler *sampler);
void sampler_write(struct channel *channel, int64_t now_ns);
