#include "hal/sim/driver/ai_cpu_records.h"

#include "common/ascend/enums.h"
#include "common/ascend/op_dump.h"
#include "common/ascend/profapi_abi.h"
#include "common/ascend/sample_layouts.h"
#include "common/clock.h"
#include "hal/sim/core/model.h"
#include "hal/sim/driver/driver.h"
#include "hccl/hccl.h"

#include <string.h>

static void append(struct channel *channel, uint32_t type, const void *payload, size_t size,
                   uint64_t end_ns)
{
    struct host_info info = {{HOST_MAGIC, HOST_LEVEL_AI_CPU, type, 0},
                             (uint32_t)size,
                             driver_ticks(channel->physical, end_ns)};
    char record[HOST_ADDITIONAL_SIZE] = {0};

    memcpy(mempcpy(record, &info, sizeof(info)), payload, size);
    channel_write(channel, record, sizeof(record));
}

/* Kernels here work in place, so their copy phase is empty. */
static struct kernel_phases phases_of(const struct channel *channel,
                                      const struct task_report *report)
{
    uint64_t dispatch_ns = MODEL_AI_CPU_LAUNCH_NS - MODEL_AI_CPU_RETURN_NS;
    uint64_t run_ns = report->start_ns + dispatch_ns;
    uint64_t ran_ns = report->end_ns - MODEL_AI_CPU_RETURN_NS;
    uint64_t run_us = sim_device_ns(channel->physical, run_ns) / NS_PER_US;
    uint64_t ran_us = sim_device_ns(channel->physical, ran_ns) / NS_PER_US;

    return (struct kernel_phases){
        .submit_ticks = driver_ticks(channel->physical, report->start_ns),
        .schedule_ticks = driver_ticks(channel->physical, report->start_ns),
        .dispatch_us = dispatch_ns / NS_PER_US,
        .before_ticks = driver_ticks(channel->physical, run_ns),
        .start_ticks = driver_ticks(channel->physical, run_ns),
        .start_us = run_us,
        .compute_us = run_us,
        .copy_us = ran_us,
        .copied_us = ran_us,
        .end_us = ran_us,
        .end_ticks = driver_ticks(channel->physical, ran_ns),
        .after_ticks = driver_ticks(channel->physical, report->end_ns),
        .device = channel->physical,
    };
}

static void write_kernel(struct channel *channel, const struct task_report *report)
{
    struct ai_cpu_record record = {
        .kernel = {report->stream, report->task, .phases = phases_of(channel, report)}};

    append(channel, AI_CPU_KERNEL, &record.kernel, sizeof(record.kernel), report->end_ns);
}

/* The server is running already, so a turn takes no time to start it. */
static void write_turn(struct channel *channel, const struct task_report *report)
{
    const uint64_t step = MODEL_SERVER_STEP_NS;
    const uint64_t start = report->start_ns;
    const uint64_t times[] = {start,
                              start,
                              start + step,
                              start + 2 * step,
                              start + 3 * step,
                              report->end_ns - step,
                              report->end_ns};
    struct op_turn_record turn = {.bytes = report->served.bytes,
                                  .device = channel->physical,
                                  .stream = report->stream,
                                  .task = report->task,
                                  .turn_count = (uint8_t)report->served.turns,
                                  .turn = (uint8_t)report->served.turn};

    for (size_t i = 0; i < COUNT_OF(times); i++)
        turn.ticks[i] = driver_ticks(channel->physical, times[i]);
    append(channel, OP_AI_CPU_TURN, &turn, sizeof(turn), report->end_ns);
}

static uint64_t hash_of(const char *name)
{
    return profapi_hash(name, strlen(name));
}

static void write_transfer(struct channel *channel, const struct task_report *report)
{
    struct op_hccl_task_record task = {.kind = hash_of("Reduce_Inline"),
                                       .group = hash_of("fused"),
                                       .local_rank = report->served.rank,
                                       .remote_rank = report->served.peer,
                                       .rank_size = report->served.ranks,
                                       .notify = UINT64_MAX,
                                       .bytes = report->served.bytes,
                                       .task = report->task,
                                       .stream = report->stream,
                                       .reduction = HCCL_REDUCE_SUM,
                                       .data_type = HCCL_DATA_TYPE_FP32,
                                       .link = HCCL_LINK_HCCS,
                                       .transport = HCCL_TRANSPORT_SDMA};

    append(channel, OP_AI_CPU_TASKS, &task, sizeof(task), report->end_ns);
}

/* The channel is served by the AI CPU process that is paired with its starter. */
void ai_cpu_records_write(struct channel *channel, const struct task_report *report)
{
    if (report->process != driver_get()->process)
        return;
    if (report->kind == REPORT_TURN)
        write_turn(channel, report);
    else if (report->unit == UNIT_COPY && report->details & DETAIL_SERVED)
        write_transfer(channel, report);
    else if (report->kind == REPORT_TASK && report->unit == UNIT_AI_CPU &&
             report->details & DETAIL_AI_CPU)
        write_kernel(channel, report);
}
