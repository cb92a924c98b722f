/* The decoders behind system_parse, each of which appends to its tables. */
#pragma once

#include "client/parse/stream.h"
#include "client/parse/system.h"
#include "common/ascend/sample_layouts.h"

typedef void device_decoder(struct system_data *system, struct capture *capture,
                            const struct device *device);

device_decoder system_parse_bandwidth;
device_decoder system_parse_links;
device_decoder system_parse_device_memory;
device_decoder system_parse_levels;
device_decoder system_parse_task_details;
void system_parse_operator_memory(struct system_data *system, struct capture *capture);
void system_parse_marks(struct system_data *system, struct capture *capture);

/* Whether the collector wrote the second layout of HBM, LLC and memory samples. */
bool system_has_new_layouts(const struct directory *directory);

/* From microseconds since the device's start. */
static inline int64_t system_time_since_start(const struct directory *directory,
                                              uint64_t microseconds)
{
    return timebase_from_elapsed(&directory->clock, (__int128)microseconds * NS_PER_US);
}

/* 0 for an interval that is empty. */
static inline double system_rate(double bytes, int64_t ns)
{
    return ns > 0 ? bytes * NS_PER_S / (double)ns : 0;
}
