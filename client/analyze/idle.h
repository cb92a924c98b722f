/* Why a device was idle. No nanosecond is given to more than one cause. */
#pragma once

#include "client/analyze/split.h"

enum idle_cause {
    IDLE_LAUNCH,        /* the next operator had not been launched yet */
    IDLE_PAUSE,         /* the same, but for very long */
    IDLE_SYNC,          /* the same, because the host had been blocked in a synchronisation */
    IDLE_BLOCKING_COPY, /* or in a copy */
    IDLE_QUEUED_COPY,   /* a copy ran on a stream, with nothing beside it */
    IDLE_DISPATCH,      /* the short gap before an operator that was queued in time */
    IDLE_STALL,         /* the same, but very long */
    IDLE_CAUSES,
};

struct idle_share {
    uint64_t gaps;
    int64_t time;
    int64_t longest_time;
    struct interval longest; /* the gap to which it contributed most */
    const struct api *call;  /* what blocked the host there */
};

struct idle {
    struct idle_share causes[IDLE_CAUSES];
};

/* Of the gaps within `split`. */
struct idle idle_explain(const struct capture *capture, const struct device *device,
                         const struct split *split);
