/* Points on streams at which a device notes the time: markers, and the two ends of an Hccl call. */
#pragma once

#include "client/mspti/activity.h"
#include "client/probe/tap.h"
#include "common/ascend/device_records.h"

enum point {
    POINT_MARK,
    POINT_RANGE_START,
    POINT_RANGE_END,
    POINT_HCCL_START,
    POINT_HCCL_END,
};

/* The flag of a marker's records, with a point on a stream or without. */
msptiActivityFlag points_flag(enum point point, bool on_stream);

/* Has the device's record of a marker follow. False, and counted, if the stream refuses. */
bool points_mark(enum point point, uint64_t id, void *stream);

/* Before an Hccl call. The names are never freed. Returns the id for points_end_hccl, or 0. */
uint64_t points_begin_hccl(const char *name, const char *communicator, uint64_t bytes,
                           void *stream);
void points_end_hccl(uint64_t id, bool succeeded, void *stream);

void points_take(const struct tap_device *device, const struct device_track *track);

/* Once no device reports any more: counts what is missing. */
void points_give_up(void);

/* In a forked child. */
void points_forget(void);
