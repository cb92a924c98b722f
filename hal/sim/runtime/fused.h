/* All-reduces within a kernel, which the device's AI CPU serves while the kernel goes on. */
#pragma once

#include "hal/sim/runtime/runtime.h"

aclError fused_launch_server(uint32_t blocks, aclrtStream stream);

/* Its context is the struct device. It waits for the other ranks, and takes the lock itself. */
core_all_reduce fused_all_reduce;

/* Under the lock, from hccl.c: what the ranks of a communicator share, or NULL if it is none. */
const void *hccl_find_group(void *communicator, struct rank_place *place);

/* What the server and the kernel's time stamps leave in a task's results. */
struct server_log {
    struct task *task;
    uint16_t turns;
    size_t server_report; /* its index among the results, once there is a turn */
    uint64_t end_ns;
};

/* False when memory is short. */
bool fused_log_block(struct server_log *log, const struct block_trace *trace);
void fused_finish_log(const struct server_log *log);
