/* What the arguments of prof_drv_start ask of a channel. */
#pragma once

#include "common/ascend/channels.h"
#include "common/ascend/driver_abi.h"
#include "common/ascend/metrics.h"

struct counter_setup {
    uint32_t scope; /* enum channel_pmu_scope; 0 if nothing is counted */
    uint32_t count;
    uint32_t events[CHANNEL_ACC_EVENTS];
    bool for_operator; /* asked for as `msprof op` asks, whose formulas take other units */
};

struct channel_setup {
    enum channel_id id;
    uint32_t period_ms; /* 0 unless the channel takes samples */
    bool delayed;       /* silent until the starter's runtime sends a task that enables profiling */
    bool counts_ranges; /* only what kernels do between a metrics start and stop */
    bool logs_tasks;
    bool logs_key_points;
    bool logs_ai_cpu_states;
    bool samples_reads; /* these two are for HBM, DDR and the LLC */
    bool samples_writes;
    bool host_time_in_ticks;
    struct counter_setup cores[CORE_KIND_COUNT];
    struct counter_setup cache;
};

/* Returns an enum driver_result. The chip has the channel. */
int channel_setup_read(struct channel_setup *setup, unsigned channel,
                       const struct driver_start *start);

bool channel_setup_wants_blocks(const struct channel_setup *setup);
