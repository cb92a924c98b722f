/* Per-task sources beyond the task log, on each family of chips. */
#include "common/ascend/device_records.h"
#include "common/ascend/graph_records.h"
#include "common/ascend/sample_layouts.h"
#include "common/bytes.h"
#include "common/text.h"
#include "tests/sim/rig.h"

#include <runtime/rt.h>

static void start_track(void)
{
    struct channel_ts_track track = {.key_points = CHANNEL_SWITCH_ON,
                                     .task_states = CHANNEL_STATES_AI_CPU};

    OK(rig_start(CHANNEL_TS_TRACK, &track, sizeof(track)));
}

static void spin(struct sim_core *core, UNUSED const void *arguments)
{
    sim_scalar(core, 165000 - 304);
}

static void run_on_ai_cpu(void)
{
    static const struct sim_kernel kernel = {"spin", SIM_AI_CPU, spin};

    OK(aclrtLaunchKernel(example_load(&kernel), 1, NULL, 0, NULL));
    OK(aclrtSynchronizeStream(NULL));
}

START_TEST(cache_counts_need_the_runtimes_switch)
{
    uint32_t events[] = {3, 0xfb, 0x90, 0xfc};
    const uint8_t *record;

    rig_open();
    OK(rig_start(CHANNEL_L2_CACHE, events, sizeof(events)));
    rig_launch_adds(1);
    ck_assert_uint_eq(rig_read(CHANNEL_L2_CACHE, NULL), 0);
    rig_command(PROFAPI_START, PROFAPI_L2_CACHE);
    rig_launch_adds(2);
    ck_assert_uint_eq(rig_read(CHANNEL_L2_CACHE, &record), 2 * 72);
    ck_assert_uint_eq(load_u16(record, 4), 1);
    ck_assert_uint_eq(load_u64(record, 8), 2 * VECTOR_LINES);
    ck_assert_uint_eq(load_u64(record, 16), VECTOR_LINES);
    ck_assert_uint_eq(load_u64(record, 24), VECTOR_LINES);
    ck_assert_uint_eq(load_u64(record, 72 + 16), 2 * VECTOR_LINES);
}
END_TEST

START_TEST(an_ai_cpu_task_reports_its_phases)
{
    const uint8_t *record;

    rig_open();
    OK(rig_start(CHANNEL_AI_CPU, NULL, 0));
    run_on_ai_cpu();
    rig_command(PROFAPI_START, PROFAPI_AI_CPU);
    run_on_ai_cpu();
    rig_launch_adds(1);
    ck_assert_uint_eq(rig_read(CHANNEL_AI_CPU, &record), 256);
    ck_assert_uint_eq(load_u16(record, 2), 6000);
    ck_assert_uint_eq(load_u16(record, 26), 1);
    ck_assert_uint_eq(load_u64(record, 56) - load_u64(record, 48), 100);
    ck_assert_uint_eq(load_u64(record, 80) - load_u64(record, 40), 100 * 50);
    ck_assert_uint_eq(load_u64(record, 120) - load_u64(record, 96), 130 * 50);
    ck_assert_uint_eq(load_u32(record, 132), 28);
}
END_TEST

START_TEST(a_mark_on_a_stream_comes_back_as_a_key_point)
{
    const uint8_t *record;

    rig_open();
    start_track();
    OK(rtProfilerTraceEx(77, UINT32_MAX, 11, NULL));
    OK(aclrtSynchronizeStream(NULL));
    ck_assert_uint_eq(rig_read(CHANNEL_TS_TRACK, &record), TRACK_SIZE);
    ck_assert_uint_eq(record[1], 10);
    ck_assert_uint_eq(load_u64(record, 16), 77);
    ck_assert_uint_eq(load_u64(record, 24), UINT32_MAX);
    ck_assert_uint_eq(load_u16(record, 36), 11);
}
END_TEST

START_TEST(a_graph_is_described_once_and_repeats_its_ids)
{
    static const uint16_t points[] = {0, 2, 3, 4, 1};
    struct channel_ffts ffts = {CHANNEL_PMU_VECTOR, .vector = {CHANNEL_PMU_PER_TASK}};
    struct sim_graph *graph;
    const uint8_t *record;
    size_t descriptions;

    rig_listen();
    rig_open();
    struct sim_operator add = add_operator();
    float *values = example_on_device((float[ADD_LENGTH]){1}, ADD_LENGTH);
    struct add_arguments arguments = {values, values, values};
    OK(sim_graph_load("doubling", &(struct sim_node){&add, &arguments, sizeof(arguments)}, 1,
                      &graph));

    start_track();
    OK(rig_start(CHANNEL_FFTS_TASK_PMU, &ffts, sizeof(ffts)));
    rig_command(PROFAPI_START, PROFAPI_TASK_TIME_L0 | PROFAPI_TASK_TIME_L1 | PROFAPI_RUNTIME_TRACE);
    for (int i = 0; i < 3; i++)
        OK(sim_graph_execute(graph, NULL));
    OK(aclrtSynchronizeStream(NULL));
    ck_assert(values[0] == 8);
    rig_last_info(HOST_LEVEL_NODE, HOST_NODE_BASIC_INFO, &descriptions);
    ck_assert_uint_eq(descriptions, 1);

    ck_assert_uint_eq(rig_read(CHANNEL_FFTS_TASK_PMU, &record), 3 * 128);
    ck_assert_uint_eq(load_u32(record, 4), load_u32(record, 2 * 128 + 4));
    ck_assert_uint_eq(rig_read(CHANNEL_TS_TRACK, &record), 3 * COUNT_OF(points) * TRACK_SIZE);
    for (size_t i = 0; i < 3 * COUNT_OF(points); i++, record += TRACK_SIZE) {
        ck_assert_uint_eq(load_u64(record, 16), 1 + i / COUNT_OF(points));
        ck_assert_uint_eq(load_u16(record, 36), points[i % COUNT_OF(points)]);
    }
    OK(sim_graph_unload(graph));
}
END_TEST

static void allocate_too_much(struct sim_core *core, UNUSED const void *arguments)
{
    sim_alloc(core, SIM_UB, MIB);
}

START_TEST(a_graph_with_a_bad_node_is_not_loaded_and_hides_no_failure)
{
    static const struct sim_kernel failing = {"failing", SIM_VECTOR_CORE, allocate_too_much};
    struct sim_operator unknown = {.name = "a", .type = "b", .blocks = 1};
    struct sim_graph *graph;

    rig_open();
    OK(aclrtLaunchKernel(example_load(&failing), 1, NULL, 0, NULL));
    ck_assert_int_eq(sim_graph_load("g", &(struct sim_node){.op = &unknown}, 1, &graph),
                     ACL_ERROR_RT_INVALID_HANDLE);
    ck_assert_ptr_null(graph);
    ck_assert_int_eq(aclrtSynchronizeStream(NULL), ACL_ERROR_RT_AICORE_EXCEPTION);
}
END_TEST

START_TEST(operators_report_their_memory_and_attributes)
{
    void *memory;

    rig_listen();
    rig_open();
    rig_command(PROFAPI_START, PROFAPI_TASK_MEMORY | PROFAPI_TASK_TIME_L0 | PROFAPI_TASK_TIME_L1 |
                                   PROFAPI_TASK_TIME_L2);
    struct sim_operator add = add_operator();
    add.attributes = "alpha:1";
    OK(sim_operator_malloc(&add, &memory, MIB));
    OK(sim_launch_operator(&add, &(struct add_arguments){memory, memory, memory},
                           sizeof(struct add_arguments), NULL));

    const struct host_node_attr_info *attributes =
        rig_last_info(HOST_LEVEL_NODE, HOST_NODE_ATTR_INFO, NULL);
    ck_assert_uint_eq(attributes->attributes, rig_hash("alpha:1"));
    const struct allocation_record *record =
        rig_last_info(HOST_LEVEL_NODE, HOST_NODE_TASK_MEMORY_INFO, NULL);
    ck_assert(record->change == MIB && record->total_allocated == MIB &&
              record->name == rig_hash("AddCustom"));
    OK(sim_operator_free(&add, memory));
    record = rig_last_info(HOST_LEVEL_NODE, HOST_NODE_TASK_MEMORY_INFO, NULL);
    ck_assert(record->change == -(int64_t)MIB && record->total_allocated == 0);
}
END_TEST

START_TEST(a_collective_is_described_task_by_task)
{
    HcclComm communicator;
    size_t tasks;

    rig_listen();
    rig_open();
    float *values = example_on_device((float[10]){0}, 10);
    ck_assert_int_eq(HcclCommInitAll(2, (int32_t[]){0, 0}, &communicator), HCCL_E_PARA);
    OK(HcclCommInitAll(1, (int32_t[]){0}, &communicator));
    rig_command(PROFAPI_START, PROFAPI_HCCL);
    ck_assert_int_eq(
        HcclAllReduce(values, values, 11, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, communicator, NULL),
        HCCL_E_PARA);
    OK(HcclAllReduce(values, values, 10, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, communicator, NULL));

    const struct host_hccl_op_info *op =
        rig_last_info(HOST_LEVEL_NODE, HOST_NODE_HCCL_OP_INFO, NULL);
    ck_assert(op->count == 10 && op->data_type == 4);
    const struct host_hccl_info *task = rig_last_info(HOST_LEVEL_HCCL, 0, &tasks);
    ck_assert(tasks == 4 && task->name == rig_hash("Notify_Record") && task->group == op->group);
    ck_assert_uint_eq(rig_heard.api_count, 4 + 1);
    OK(HcclCommDestroy(communicator));
}
END_TEST

static HcclResult sum(float *value, HcclComm communicator, aclrtStream stream)
{
    return HcclAllReduce(value, value, 1, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, communicator,
                         stream);
}

START_TEST(a_refused_collective_leaves_nothing_behind)
{
    HcclComm communicators[2];
    aclrtStream capturing;
    aclmdlRI model;
    float *values[2];

    rig_listen();
    rig_open();
    OK(HcclCommInitAll(2, (int32_t[]){0, 1}, communicators));
    rig_command(PROFAPI_START, PROFAPI_HCCL);
    rig_heard.info_count = 0;
    values[0] = example_on_device(&(float){1}, 1);
    OK(aclrtCreateStream(&capturing));
    OK(aclmdlRICaptureBegin(capturing, ACL_MODEL_RI_CAPTURE_MODE_RELAXED));
    ck_assert_int_eq(sum(values[0], communicators[0], capturing), HCCL_E_RUNTIME);
    OK(aclmdlRICaptureEnd(capturing, &model));
    OK(aclmdlRIDestroy(model));
    OK(aclrtDestroyStream(capturing));
    ck_assert_int_eq(sum(values[0], communicators[0], capturing), HCCL_E_RUNTIME);
    ck_assert_uint_eq(rig_heard.info_count + rig_heard.api_count, 0);

    OK(sum(values[0], communicators[0], NULL));
    OK(aclrtSetDevice(1));
    values[1] = example_on_device(&(float){2}, 1);
    OK(sum(values[1], communicators[1], NULL));
    for (int rank = 0; rank < 2; rank++) {
        OK(HcclCommDestroy(communicators[rank]));
        ck_assert(*values[rank] == 3);
    }
}
END_TEST

static const struct {
    const char *name;
    unsigned log, pmu;
    uint32_t log_data[11], log_data_size;
    uint32_t pmu_data[22], pmu_data_size;
    size_t logged_tasks;
} chips[] = {
    {"310P", 45, 43, {0}, 4, {[4] = 1, 0x16}, 56, 2},
    {"910A", 45, 43, {0}, 4, {[4] = 1, 0x16}, 56, 1},
    {"310B", 50, 53, {1}, 44, {1, 1, 0, 0, 1, 0x16}, 72, 2},
    {"950", 50, 53, {1}, 44, {2, [10] = 1, 0, 0, 1, 0x570}, 88, 2},
};

static void check_chip(size_t which)
{
    struct device_dialect dialect = {0};
    struct device_edge start, end;
    struct device_pmu pmu;
    const uint8_t *record;
    int64_t version;

    rig_pose_as(chips[which].name);
    rig_open();
    OK(halGetDeviceInfo(0, DRIVER_MODULE_SYSTEM, DRIVER_INFO_VERSION, &version));
    dialect.chip = chip_find(version >> 8);
    ck_assert(text_ends_with(dialect.chip->name, chips[which].name));
    start_track();
    OK(rig_start(chips[which].log, (void *)chips[which].log_data, chips[which].log_data_size));
    OK(rig_start(chips[which].pmu, (void *)chips[which].pmu_data, chips[which].pmu_data_size));
    rig_launch_adds(1);
    run_on_ai_cpu();

    size_t size = dialect.chip->task_log_size;
    ck_assert_uint_eq(rig_read(chips[which].log, &record), chips[which].logged_tasks * 2 * size);
    OK(device_decode_edge(dialect, record, &start));
    OK(device_decode_edge(dialect, record + size, &end));
    ck_assert(device_type_is_kernel(dialect.chip, &start) && end.is_end && end.ticks > start.ticks);
    ck_assert_uint_eq(rig_read(CHANNEL_TS_TRACK, NULL),
                      (2 - chips[which].logged_tasks) * 2 * TRACK_SIZE);
    ck_assert_uint_eq(rig_read(chips[which].pmu, &record), 128);
    OK(device_decode_pmu(dialect, record, &pmu));
    ck_assert(pmu.ids.stream == start.ids.stream && pmu.ids.task == start.ids.task);
    ck_assert_uint_eq(load_u64(pmu.counters, 0) * 128, 2 * sizeof(float) * ADD_LENGTH);
}

#define CHIP_TEST(name, which)                                                                     \
    START_TEST(name)                                                                               \
    {                                                                                              \
        check_chip(which);                                                                         \
    }                                                                                              \
    END_TEST

CHIP_TEST(it_poses_as_a_310p, 0)
CHIP_TEST(it_poses_as_a_910a, 1)
CHIP_TEST(it_poses_as_a_310b, 2)
CHIP_TEST(it_poses_as_a_950, 3)

UNIT_SUITE(sources, cache_counts_need_the_runtimes_switch, an_ai_cpu_task_reports_its_phases,
           a_mark_on_a_stream_comes_back_as_a_key_point,
           a_graph_is_described_once_and_repeats_its_ids,
           a_graph_with_a_bad_node_is_not_loaded_and_hides_no_failure,
           operators_report_their_memory_and_attributes, a_collective_is_described_task_by_task,
           a_refused_collective_leaves_nothing_behind, it_poses_as_a_310p, it_poses_as_a_910a,
           it_poses_as_a_310b, it_poses_as_a_950)
