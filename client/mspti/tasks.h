/*
 * Joins what the host launched with what the device logged, whichever comes first, into kernel and
 * communication records. What is never joined counts as dropped.
 */
#pragma once

#include "client/mspti/activity.h"
#include "client/mspti/launches.h"
#include "client/probe/tap.h"
#include "common/ascend/device_records.h"

void tasks_add_launch(const struct launch *launch);

/* A collective whose tasks have been added. `record` lacks only its times and place. */
void tasks_add_collective(const msptiActivityCommunication *record, struct task_name first,
                          struct task_name last);

void tasks_add_edges(const struct tap_device *device, const struct device_edge *edges,
                     size_t count);

/* Joins the launches that are still on their way. */
void tasks_settle(void);

/* Gives up what the device has not reported. */
void tasks_end_device(uint32_t index);

/* In a forked child. */
void tasks_forget(void);
