#include "hal/sim/driver/server_records.h"

#include "common/ascend/enums.h"
#include "common/ascend/op_dump.h"
#include "common/ascend/profapi_abi.h"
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

void server_records_write(struct channel *channel, const struct task_report *report)
{
    if (report->kind == REPORT_TURN)
        write_turn(channel, report);
    else if (report->unit == UNIT_COPY)
        write_transfer(channel, report);
}
