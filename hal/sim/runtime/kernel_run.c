#include "hal/sim/runtime/kernel_run.h"

#include "common/ascend/op_dump.h"
#include "hal/sim/machine/complaint.h"
#include "hal/sim/runtime/instrumenter.h"
#include "hal/sim/runtime/reporting.h"
#include "hal/sim/runtime/server_log.h"

#include <string.h>

struct run {
    struct task *task;
    struct simdrv_state state;
    struct server_log server;
};

static bool keep_block(struct pile *reports, const struct block_trace *trace)
{
    struct task_report block = *trace->report;
    bool has_range = trace->in_range[ACTIVITY_TOTAL_CYCLES] > 0;

    block.details |= has_range ? DETAIL_HAS_RANGE : 0;
    if (!pile_add(reports, &block, sizeof(block)))
        return false;
    block.kind = REPORT_RANGE;
    memcpy(block.activity, trace->in_range, sizeof(block.activity));
    return !has_range || pile_add(reports, &block, sizeof(block));
}

static const char *observe(void *context, const struct block_trace *trace)
{
    struct run *run = context;
    struct task *task = run->task;

    if ((run->state.wants_block_reports && !keep_block(&task->results.reports, trace)) ||
        !server_log_block(&run->server, trace) ||
        (task->instrumenter && !instrumenter_observe(task->instrumenter, trace)))
        return "the host has no memory for its records";
    return run->state.logger ? run->state.logger(NULL, trace) : NULL;
}

aclError kernel_run(struct sim_core *core, struct task *task, struct simdrv_state state)
{
    struct run run = {task, state, {.task = task}};
    struct error error;
    const char *fault = core_run_kernel(core, &task->launch, &task->report, observe, &run);

    if (!fault && task->instrumenter && !instrumenter_write(task->instrumenter, &error))
        fault = error.text;
    if (!fault) {
        server_log_finish(&run.server);
        return ACL_SUCCESS;
    }
    sim_complain("kernel %s failed: %s", task->launch.kernel->name, fault);
    task->results.reports.size = task->results.stamps.size = 0;
    return ACL_ERROR_RT_AICORE_EXCEPTION;
}

void kernel_run_publish(unsigned device, const struct kernel_results *results)
{
    const struct op_stamp_record *stamps = results->stamps.bytes;

    if (results->reports.size > 0)
        simdrv_publish(device, results->reports.bytes,
                       pile_count(&results->reports, struct task_report));
    for (size_t i = 0; i < pile_count(&results->stamps, *stamps); i++) {
        struct PACKED {
            struct host_info info;
            struct op_stamp_record stamp;
        } record = {reporting_info(HOST_LEVEL_AI_CORE, 0, reporting_time(0)), stamps[i]};

        record.info.data_length = sizeof(record.stamp);
        reporting_additional(&record, sizeof(record), AGING);
    }
}
