/* What the components tell libprofapi, and what they do on a profiler's commands. */
#include "common/clock.h"
#include "tests/sim/rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define LEVEL_1 (PROFAPI_TASK_TIME_L0 | PROFAPI_TASK_TIME_L1 | PROFAPI_RUNTIME_TRACE)

static const struct host_api *last_api(enum host_level level, uint32_t type)
{
    for (size_t i = rig_heard.api_count; i-- > 0;) {
        if (rig_heard.apis[i].header.level == level && rig_heard.apis[i].header.type == type)
            return &rig_heard.apis[i];
    }
    return NULL;
}

static const struct host_task_track *last_task(size_t *count)
{
    return rig_last_info(HOST_LEVEL_RUNTIME, HOST_RUNTIME_TASK_TRACK, count);
}

static void open_with(uint64_t switches)
{
    rig_listen();
    rig_open();
    rig_command(PROFAPI_START, switches);
}

static void assert_inside(const struct host_api *api, uint64_t time)
{
    ck_assert_uint_gt(time, api->begin);
    ck_assert_uint_le(time, api->end);
}

START_TEST(components_register_and_announce_in_the_real_order)
{
    uint32_t count;

    rig_listen();
    OK(aclrtGetDeviceCount(&count));
    ck_assert(rig_handler(PROFAPI_MODULE_RUNTIME) && !rig_handler(PROFAPI_MODULE_ACL));
    rig_open();
    ck_assert(rig_handler(PROFAPI_MODULE_ACL) && rig_handler(PROFAPI_MODULE_GE));
    OK(aclrtSetDevice(0));
    OK(aclrtResetDevice(0));
    ck_assert_str_eq(rig_heard.announcements, "+0+0+0+0");
    OK(aclrtResetDevice(0));
    ck_assert_str_eq(rig_heard.announcements, "+0+0+0+0-0-0");
    ck_assert_uint_eq(rig_heard.api_count + rig_heard.info_count + rig_heard.type_names, 0);
}
END_TEST

START_TEST(a_late_hook_hears_device_states_but_no_type_names)
{
    rig_open();
    rig_command(PROFAPI_START, LEVEL_1);
    rig_listen();
    rig_command(PROFAPI_START, LEVEL_1);
    ck_assert_str_eq(rig_heard.announcements, "+0");
    ck_assert_uint_eq(rig_heard.type_names, 0);
    rig_command(PROFAPI_STOP, LEVEL_1);
    rig_command(PROFAPI_START, LEVEL_1);
    ck_assert_uint_gt(rig_heard.type_names, 0);
}
END_TEST

static int8_t wants_ticks(void)
{
    return 1;
}

START_TEST(libprofapi_has_no_collector)
{
    struct profapi_command command = {.action = PROFAPI_START};
    uint8_t batch[HOST_ADDITIONAL_SIZE] = {0};

    ck_assert_int_eq(profSetProfCommand(&command, sizeof(command)), -1);
    ck_assert_int_eq(MsprofRegisterProfileCallback(17, wants_ticks, 0), -1);
    ck_assert_uint_eq(MsprofGetHashId("a", 1), 0);
    ck_assert_uint_eq(MsprofStr2Id("a", 0), UINT64_MAX);
    rig_listen();
    OK(MsprofReportBatchAdditionalInfo(1, batch, sizeof(batch)));
    ck_assert_uint_eq(rig_heard.info_count, 0);
}
END_TEST

START_TEST(the_first_time_fixes_the_clock)
{
    MsprofSysCycleTime();
    OK(MsprofRegisterProfileCallback(PROFAPI_HOOK_COUNTER_TICKS, wants_ticks, 0));
    uint64_t before = clock_raw_ns();
    uint64_t time = MsprofSysCycleTime();
    ck_assert(time >= before && time <= (uint64_t)clock_raw_ns());
}
END_TEST

START_TEST(a_launch_nests_as_in_real_captures)
{
    open_with(LEVEL_1 | PROFAPI_ACL_API | PROFAPI_RUNTIME_API);
    rig_launch_adds(1);

    const struct host_api *node = last_api(HOST_LEVEL_NODE, HOST_NODE_LAUNCH);
    const struct host_api *acl = last_api(HOST_LEVEL_ACL, 196800);
    const struct host_api *runtime = last_api(HOST_LEVEL_RUNTIME, 1119);
    const struct host_task_track *task = last_task(NULL);
    const struct host_node_basic_info *basic =
        rig_last_info(HOST_LEVEL_NODE, HOST_NODE_BASIC_INFO, NULL);
    const struct host_tensor_info *tensors =
        rig_last_info(HOST_LEVEL_NODE, HOST_NODE_TENSOR_INFO, NULL);

    ck_assert(node && acl && runtime && task && basic && tensors);
    assert_inside(node, acl->begin);
    assert_inside(node, acl->end);
    assert_inside(acl, runtime->begin);
    assert_inside(runtime, task->info.time);
    assert_inside(node, basic->info.time);
    assert_inside(node, tensors->info.time);
    ck_assert(node->item == rig_hash("AddCustom") && basic->name == node->item);
    ck_assert(task->kernel_name == rig_hash("AddCustom") && task->blocks == ADD_BLOCKS);
    ck_assert(basic->task_type == 2 && basic->block_dim == ADD_BLOCKS);
    ck_assert(tensors->count == 3 && !tensors->tensors[1].is_output);
    ck_assert(tensors->tensors[2].is_output && tensors->tensors[2].shape[1] == ADD_BLOCK_LENGTH);
}
END_TEST

START_TEST(each_switch_gives_only_its_records)
{
    static const struct {
        uint64_t switches;
        bool acl, runtime, node, basic, task;
    } cases[] = {
        {PROFAPI_ACL_API, .acl = true},
        {PROFAPI_RUNTIME_API, .runtime = true},
        {PROFAPI_TASK_TIME_L0, .node = true},
        {PROFAPI_TASK_TIME_L0 | PROFAPI_TASK_TIME_L1, .node = true, .basic = true},
        {PROFAPI_RUNTIME_TRACE, .task = true},
        {.switches = 0},
    };

    open_with(0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        rig_command(PROFAPI_START, cases[i].switches);
        rig_heard.api_count = rig_heard.info_count = 0;
        rig_launch_adds(1);
        ck_assert(cases[i].acl == !!last_api(HOST_LEVEL_ACL, 196800));
        ck_assert(cases[i].runtime == !!last_api(HOST_LEVEL_RUNTIME, 1119));
        ck_assert(cases[i].node == !!last_api(HOST_LEVEL_NODE, HOST_NODE_LAUNCH));
        ck_assert(cases[i].basic == !!rig_last_info(HOST_LEVEL_NODE, HOST_NODE_BASIC_INFO, NULL));
        ck_assert(cases[i].task == !!last_task(NULL));
        rig_command(PROFAPI_STOP, cases[i].switches);
    }
}
END_TEST

START_TEST(a_start_before_the_open_is_remembered)
{
    size_t count;

    rig_listen();
    OK(aclInit(NULL));
    rig_command(PROFAPI_START, LEVEL_1);
    ck_assert_ptr_null(last_task(NULL));
    OK(aclrtSetDevice(0));
    ck_assert_uint_eq(last_task(NULL)->task_type, HOST_TASK_PROFILING_ENABLE);
    rig_command(PROFAPI_STOP, LEVEL_1);
    ck_assert_uint_eq(last_task(&count)->task_type, HOST_TASK_PROFILING_DISABLE);
    ck_assert_uint_eq(count, 2);
}
END_TEST

START_TEST(the_runtime_checks_commands)
{
    struct profapi_command command = {.switches = LEVEL_1, .action = PROFAPI_START};

    open_with(0);
    profapi_handler handler = rig_handler(PROFAPI_MODULE_RUNTIME);
    ck_assert_int_ne(handler(PROFAPI_KIND_SWITCH, &command, sizeof(command) - 1), 0);
    OK(handler(PROFAPI_KIND_SWITCH, &command, sizeof(command)));
    command.device_count = 1;
    command.devices[0] = 8;
    ck_assert_int_ne(handler(PROFAPI_KIND_SWITCH, &command, sizeof(command)), 0);
    rig_run_empty(1);
    ck_assert_ptr_null(last_task(NULL));
}
END_TEST

START_TEST(a_copy_and_its_task_share_a_time)
{
    static const float values[100];

    open_with(LEVEL_1 | PROFAPI_RUNTIME_API);
    float *device = example_on_device(NULL, COUNT_OF(values));
    OK(aclrtMemcpyAsync(device, sizeof(values), values, sizeof(values), ACL_MEMCPY_HOST_TO_DEVICE,
                        NULL));
    const struct host_memcpy_info *copy =
        rig_last_info(HOST_LEVEL_RUNTIME, HOST_RUNTIME_MEMCPY_INFO, NULL);
    ck_assert(copy->bytes == sizeof(values) && copy->direction == 1);
    ck_assert_uint_eq(last_task(NULL)->task_type, HOST_TASK_MEMCPY_ASYNC);
    ck_assert_uint_eq(last_task(NULL)->info.time, copy->info.time);
}
END_TEST

START_TEST(records_carry_the_drivers_ids)
{
    struct profapi_command command = {LEVEL_1, .device_count = 1, {2}, .action = PROFAPI_START};
    uint32_t value;

    setenv("MSPROF_SIM_VISIBLE", "3,5,6", 1);
    setenv("ASCEND_RT_VISIBLE_DEVICES", "1,2,9,0", 1);
    rig_listen();
    OK(aclrtGetDeviceCount(&value));
    ck_assert_uint_eq(value, 2);
    OK(rig_handler(PROFAPI_MODULE_RUNTIME)(PROFAPI_KIND_SWITCH, &command, sizeof(command)));
    ck_assert_int_eq(aclrtSetDevice(2), ACL_ERROR_RT_INVALID_DEVICEID);
    OK(aclrtSetDevice(1));
    ck_assert_str_eq(rig_heard.announcements, "+2+2+2");
    ck_assert_uint_eq(last_task(NULL)->device, 2);
    OK(drvDeviceGetPhyIdByIndex(2, &value));
    ck_assert_uint_eq(value, 6);
    OK(drvDeviceGetIndexByPhyId(5, &value));
    ck_assert_uint_eq(value, 1);
    ck_assert_int_eq(drvDeviceGetIndexByPhyId(0, &value), DRIVER_BAD_DEVICE);
}
END_TEST

START_TEST(a_list_of_devices_must_ascend)
{
    setenv("ASCEND_RT_VISIBLE_DEVICES", "1,0", 1);
    ck_assert_int_eq(aclrtSetDevice(0), ACL_ERROR_RT_NO_DEVICE);
}
END_TEST

static void expect_visible(const char *list, uint32_t expected)
{
    uint32_t count;

    setenv("MSPROF_SIM_DEVICES", "3", 1);
    setenv("ASCEND_RT_VISIBLE_DEVICES", list, 1);
    OK(aclrtGetDeviceCount(&count));
    ck_assert_uint_eq(count, expected);
}

START_TEST(a_list_of_devices_keeps_the_digits_before_a_stray_character)
{
    expect_visible("0,1\r,2", 2);
}
END_TEST

START_TEST(a_list_of_devices_ends_once_it_has_them_all)
{
    expect_visible("0,1,2,0", 3);
}
END_TEST

static aclError init_with(const char *text)
{
    char path[sizeof("/proc/self/fd/2147483647")];
    int fd = memfd_create("acl.json", 0);

    ck_assert_int_eq(write(fd, text, strlen(text)), (ssize_t)strlen(text));
    snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
    return aclInit(path);
}

START_TEST(the_profiler_section_of_acl_json_is_passed_on)
{
    ck_assert(freopen("/dev/null", "w", stderr));
    ck_assert_int_eq(aclInit("/no/such/acl.json"), ACL_ERROR_INVALID_FILE);
    ck_assert_int_eq(init_with("{\"profiler\":"), ACL_ERROR_PARSE_FILE);
    ck_assert_int_eq(init_with("{\"profiler\": {\"refused\": 1}}"), ACL_ERROR_INVALID_PARAM);
    OK(init_with("\xef\xbb\xbf{\"dump\": {},\r\n \"profiler\": {\"switch\": \"on\"}}"));
    ck_assert_str_eq(rig_heard.settings, "1 {\"switch\":\"on\"}");
    OK(aclFinalize());
    OK(init_with("{}"));
    ck_assert_str_eq(rig_heard.settings, "255 ");
}
END_TEST

UNIT_SUITE(host_records, components_register_and_announce_in_the_real_order,
           a_late_hook_hears_device_states_but_no_type_names, libprofapi_has_no_collector,
           the_first_time_fixes_the_clock, a_launch_nests_as_in_real_captures,
           each_switch_gives_only_its_records, a_start_before_the_open_is_remembered,
           the_runtime_checks_commands, a_copy_and_its_task_share_a_time,
           records_carry_the_drivers_ids, a_list_of_devices_must_ascend,
           a_list_of_devices_keeps_the_digits_before_a_stray_character,
           a_list_of_devices_ends_once_it_has_them_all,
           the_profiler_section_of_acl_json_is_passed_on)
