/* What a kernel's all-reduces leave in its task's results: the server's reports, and stamps. */
#pragma once

#include "hal/sim/runtime/task.h"

struct server_log {
    struct task *task;
    uint16_t turns;
    size_t server_report; /* its index among the results, once there is a turn */
    uint64_t end_ns;
};

/* False when memory is short. */
bool server_log_block(struct server_log *log, const struct block_trace *trace);
void server_log_finish(const struct server_log *log);
