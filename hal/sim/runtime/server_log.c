#include "hal/sim/runtime/server_log.h"

#include "common/ascend/op_dump.h"
#include "hal/sim/core/mnemonics.h"
#include "hal/sim/driver/port.h"
#include "hal/sim/runtime/device.h"
#include "hal/sim/runtime/switches.h"

#include <stdatomic.h>

enum {
    SERVER_STREAM = 1, /* no process is given this id */
    /* Each opens a span, which the next number closes. */
    STAMP_INIT = 0x1000,
    STAMP_COMMIT = 0x1010,
    STAMP_WAIT = 0x1020,
};

static uint64_t time_of(const struct server_log *log, const struct block_trace *trace,
                        uint64_t cycle)
{
    const struct task_report *task = &log->task->report;

    return task->start_ns + model_kernel_ns(runtime.chip, task->unit, trace->start_cycle + cycle);
}

static bool stamp_span(struct server_log *log, const struct block_trace *trace, uint32_t mark,
                       const struct instruction *at, uint64_t start_cycle, uint64_t end_cycle)
{
    const struct task_report *block = trace->report;
    unsigned physical = simdrv_physical_id(device_current()->id);
    unsigned first_core =
        block->unit == UNIT_VECTOR ? sim_chip_facts(runtime.chip)->first_vector_core : 0;
    struct op_stamp_record span[2];

    for (unsigned end = 0; end < COUNT_OF(span); end++)
        span[end] = (struct op_stamp_record){
            sim_device_ticks(runtime.chip, physical,
                             time_of(log, trace, end ? end_cycle : start_cycle)),
            block->block, (uint16_t)(first_core + block->core), mark + end, instruction_pc(at, 0)};
    return !switch_is_on(SWITCH_KERNEL_STAMPS) ||
           pile_add(&log->task->results.stamps, span, sizeof(span));
}

static struct task_report served_task(enum host_task_type type, enum device_unit unit,
                                      uint64_t start_ns)
{
    static atomic_uint tasks;

    return (struct task_report){.start_ns = start_ns,
                                .kind = REPORT_TASK,
                                .unit = (uint8_t)unit,
                                .type = (uint8_t)type,
                                .stream = SERVER_STREAM,
                                .task = (uint16_t)(atomic_fetch_add(&tasks, 1) % UINT16_MAX),
                                .details = DETAIL_SERVED};
}

static struct task_report *result_at(const struct server_log *log, size_t index)
{
    return (struct task_report *)log->task->results.reports.bytes + index;
}

static bool log_turn(struct server_log *log, const struct block_trace *trace,
                     const struct instruction *reduce)
{
    struct pile *reports = &log->task->results.reports;
    struct task_report turn = *result_at(log, log->server_report);

    turn.kind = REPORT_TURN;
    turn.start_ns = time_of(log, trace, reduce->start_cycle);
    turn.served.turn = log->turns++;
    turn.served.rank = reduce->reduce.rank;
    turn.served.ranks = reduce->reduce.ranks;
    turn.served.bytes = reduce->reduce.bytes;

    uint64_t now_ns = turn.start_ns + 3 * MODEL_SERVER_STEP_NS;
    for (uint8_t peer = 0; peer < reduce->reduce.ranks; peer++) {
        if (peer == reduce->reduce.rank)
            continue;
        struct task_report copy = served_task(HOST_TASK_MEMCPY_ASYNC, UNIT_COPY, now_ns);

        copy.end_ns = now_ns += model_run_copy(ROUTE_HCCS, reduce->reduce.bytes, copy.activity);
        copy.served = turn.served;
        copy.served.peer = peer;
        if (!pile_add(reports, &copy, sizeof(copy)))
            return false;
    }
    turn.end_ns = now_ns + MODEL_SERVER_STEP_NS;
    log->end_ns = MAX_OF(log->end_ns, turn.end_ns);
    return pile_add(reports, &turn, sizeof(turn));
}

static bool log_server_start(struct server_log *log)
{
    struct pile *reports = &log->task->results.reports;
    struct task_report server =
        served_task(HOST_TASK_KERNEL_AICPU, UNIT_AI_CPU, log->task->report.start_ns);

    log->server_report = pile_count(reports, server);
    return pile_add(reports, &server, sizeof(server));
}

bool server_log_block(struct server_log *log, const struct block_trace *trace)
{
    bool has_reduced = false;
    bool logged = true;

    for (const struct instruction *at = trace->instructions;
         logged && at < trace->instructions + trace->count; at++) {
        if (at->opcode == OP_WAIT_FOR_HCCL)
            logged = stamp_span(log, trace, STAMP_WAIT, at, at->start_cycle, at->end_cycle);
        if (at->opcode != OP_ALL_REDUCE)
            continue;
        logged = (log->turns > 0 || log_server_start(log)) &&
                 (has_reduced || stamp_span(log, trace, STAMP_INIT, at, 0, MODEL_SETUP_CYCLES)) &&
                 stamp_span(log, trace, STAMP_COMMIT, at, at->start_cycle - MODEL_ISSUE_CYCLES,
                            at->start_cycle) &&
                 log_turn(log, trace, at);
        has_reduced = true;
    }
    return logged;
}

void server_log_finish(const struct server_log *log)
{
    size_t count = pile_count(&log->task->results.reports, struct task_report);

    if (log->turns == 0)
        return;
    result_at(log, log->server_report)->end_ns = log->end_ns;
    for (size_t i = log->server_report; i < count; i++) {
        if (result_at(log, i)->kind == REPORT_TURN)
            result_at(log, i)->served.turns = log->turns;
    }
}
