#include "hal/sim/driver/records.h"

#include "common/ascend/chips.h"
#include "common/ascend/device_records.h"
#include "common/ascend/device_layouts.h"
#include "hal/sim/machine/chip.h"

#include <string.h>

enum {
    TRACK_MODE = 1
};

/* An event counts its activities in steps of `per_count`, which the metric formulas undo. */
static const struct {
    uint16_t event;
    uint16_t per_count;
    enum activity activities[2];
} events[] = {
    {0x8, 1, {ACTIVITY_VECTOR_CYCLES}},
    {0x9, 1, {ACTIVITY_SCALAR_CYCLES}},
    {0xa, 1, {ACTIVITY_CUBE_CYCLES}},
    {0xb, 1, {ACTIVITY_MTE1_CYCLES}},
    {0xc, 1, {ACTIVITY_MTE2_CYCLES}},
    {0xd, 1, {ACTIVITY_MTE3_CYCLES}},
    {0x302, 1, {ACTIVITY_MTE1_CYCLES}},
    {0x303, 1, {ACTIVITY_FIXPIPE_CYCLES}},
    {0x416, 1, {ACTIVITY_CUBE_CYCLES}},
    {0x54, 1, {ACTIVITY_INSTRUCTIONS}},
    {0x55, 1, {ACTIVITY_ICACHE_MISSES}},
    {0x49, 1, {ACTIVITY_CUBE_FRACTALS}},
    {0x4b, 1, {ACTIVITY_VECTOR_REPEATS}},
    {0x12, 8, {ACTIVITY_GM_TO_UB_BYTES, ACTIVITY_GM_TO_L1_BYTES}},
    {0x13, 8, {ACTIVITY_UB_TO_GM_BYTES, ACTIVITY_L0C_TO_GM_BYTES}},
    {0x15, 128, {ACTIVITY_UB_TO_GM_BYTES}},
    {0x16, 128, {ACTIVITY_GM_TO_UB_BYTES}},
    {0x1c, 512, {ACTIVITY_L1_TO_L0A_BYTES}},
    {0x22, 256, {ACTIVITY_L1_TO_L0B_BYTES}},
    {0x27, 256, {ACTIVITY_L0C_TO_GM_BYTES}},
    {0x31, 512, {ACTIVITY_L1_TO_L0A_BYTES, ACTIVITY_L1_TO_L0B_BYTES}},
    {0x32, 256, {ACTIVITY_GM_TO_L1_BYTES}},
    {0x3d, 128, {ACTIVITY_UB_TO_GM_BYTES}},
    {0x3e, 128, {ACTIVITY_GM_TO_UB_BYTES}},
    {0x43, 32, {ACTIVITY_VECTOR_READ_BYTES}},
    {0x44, 32, {ACTIVITY_VECTOR_WRITE_BYTES}},
    {0x20c, 128, {ACTIVITY_L0C_TO_GM_BYTES}},
    {0x50c, 128, {ACTIVITY_UB_TO_GM_BYTES, ACTIVITY_L0C_TO_GM_BYTES}},
    {0x50d, 128, {ACTIVITY_GM_TO_UB_BYTES, ACTIVITY_GM_TO_L1_BYTES}},
};

uint64_t records_count_event(uint16_t event, const uint64_t activity[ACTIVITY_COUNT])
{
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        if (events[i].event == event)
            return (activity[events[i].activities[0]] + activity[events[i].activities[1]]) /
                   events[i].per_count;
    }
    return 0;
}

/* A real 910B logs vector kernels as SQE_AI_CORE too. */
static unsigned sqe_type_of(const struct task_report *report)
{
    switch (report->type) {
    case HOST_TASK_KERNEL_AICORE:
    case HOST_TASK_KERNEL_AIVEC:
        return SQE_AI_CORE;
    case HOST_TASK_KERNEL_AICPU:
        return SQE_AI_CPU;
    case HOST_TASK_EVENT_RECORD:
        return SQE_EVENT_RECORD;
    case HOST_TASK_EVENT_WAIT:
        return SQE_EVENT_WAIT;
    case HOST_TASK_MEMCPY_ASYNC:
        return SQE_SDMA;
    default:
        return SQE_PLACE_HOLDER;
    }
}

static struct stars_head head_of(const struct task_report *report, unsigned function,
                                 uint64_t number)
{
    return (struct stars_head){
        .function = function,
        .counter = number % DEVICE_COUNTER_MODULUS,
        .sqe_type = sqe_type_of(report),
        .magic = DEVICE_MAGIC,
        .stream = report->stream,
        .task = report->task,
    };
}

/* Pads the layout with zeros to the record's size. */
static void append(struct records *records, const void *layout, size_t layout_size, size_t size)
{
    memset(records->bytes + records->size, 0, size);
    memcpy(records->bytes + records->size, layout, layout_size);
    records->size += size;
    records->count++;
}

static void encode_edge(const struct task_report *report, unsigned function, uint64_t ticks,
                        uint64_t number, struct records *records)
{
    struct stars_log log = {.head = head_of(report, function, number), .ticks = ticks};

    append(records, &log, sizeof(log), chip_find(SIM_CHIP_ID)->task_log_size);
}

static void encode_flip(const struct task_report *report, uint64_t ticks, struct records *records)
{
    struct ts_track track = {
        .mode = TRACK_MODE,
        .tag = DEVICE_TRACK_FLIP,
        .size = DEVICE_TRACK_SIZE,
        .ticks = ticks,
        .flip = {report->stream, report->flip, HOST_TASK_FLIP, report->task},
    };

    append(records, &track, sizeof(track), DEVICE_TRACK_SIZE);
}

static void encode_pmu(const struct channel_pmu_group *group, const struct task_report *report,
                       unsigned physical, uint64_t number, struct records *records)
{
    bool is_block = report->kind == REPORT_BLOCK;
    bool on_vector = report->unit == UNIT_VECTOR;
    struct stars_pmu pmu;

    if (!(group->scope & (is_block ? CHANNEL_PMU_PER_BLOCK : CHANNEL_PMU_PER_TASK)))
        return;
    memset(&pmu, 0, sizeof(pmu));
    pmu.head = head_of(report, is_block ? FUNCTION_BLOCK_PMU : FUNCTION_CONTEXT_PMU, number);
    pmu.ffts_type = on_vector ? FFTS_VECTOR_ONLY : FFTS_CUBE_ONLY;
    pmu.on_vector_core = is_block && on_vector;
    pmu.core = report->core;
    pmu.block = report->block;
    pmu.cycles = report->activity[ACTIVITY_TOTAL_CYCLES];
    pmu.unused = UINT64_MAX;
    for (uint32_t slot = 0; slot < group->event_count; slot++)
        pmu.counters[slot] = records_count_event(group->events[slot], report->activity);
    pmu.start = sim_device_ticks(physical, report->start_ns);
    pmu.end = sim_device_ticks(physical, report->end_ns);
    append(records, &pmu, sizeof(pmu), sizeof(pmu));
}

void records_encode(const struct channel_setup *setup, unsigned physical, uint64_t number,
                    const struct task_report *report, struct records *records)
{
    uint64_t start = sim_device_ticks(physical, report->start_ns);

    records->count = 0;
    records->size = 0;
    if (setup->id == CHANNEL_TS_TRACK && report->type == HOST_TASK_FLIP) {
        encode_flip(report, start, records);
    } else if (setup->logs_tasks && report_is_logged_task(report)) {
        encode_edge(report, FUNCTION_TASK_START, start, number, records);
        encode_edge(report, FUNCTION_TASK_END, sim_device_ticks(physical, report->end_ns),
                    number + 1, records);
    } else if (report->unit == UNIT_CUBE || report->unit == UNIT_VECTOR) {
        encode_pmu(report->unit == UNIT_CUBE ? &setup->cube : &setup->vector, report, physical,
                   number, records);
    }
}
