#include "common/clock.h"
#include "runtime/rt.h"
#include "tests/sim/rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CYCLES_PER_MS = 1650000
};

static void take_milliseconds(struct sim_core *core, const void *milliseconds)
{
    sim_scalar(core, *(const size_t *)milliseconds * CYCLES_PER_MS);
}

static const struct sim_kernel on_cube = {"on_cube", SIM_CUBE_CORE, take_milliseconds};
static const struct sim_kernel on_vector = {"on_vector", SIM_VECTOR_CORE, take_milliseconds};

static aclrtStream new_stream(void)
{
    aclrtStream stream;

    OK(aclrtCreateStream(&stream));
    return stream;
}

static aclrtEvent record(aclrtStream stream)
{
    aclrtEvent event;

    OK(aclrtCreateEvent(&event));
    OK(aclrtRecordEvent(event, stream));
    return event;
}

static void occupy(const struct sim_kernel *kernel, size_t milliseconds, aclrtStream stream)
{
    OK(aclrtLaunchKernel(example_load(kernel), 1, &milliseconds, sizeof(milliseconds), stream));
}

static float milliseconds_between(aclrtEvent start, aclrtEvent end)
{
    float milliseconds;

    OK(aclrtSynchronizeEvent(start));
    OK(aclrtSynchronizeEvent(end));
    OK(aclrtEventElapsedTime(&milliseconds, start, end));
    return milliseconds;
}

START_TEST(a_kernel_lasts_its_modelled_time_on_the_wall_clock)
{
    rig_open();
    int64_t began = clock_raw_ns();
    aclrtEvent start = record(NULL);
    occupy(&on_cube, 50, NULL);
    ck_assert_float_ge(milliseconds_between(start, record(NULL)), 50);
    ck_assert_int_ge(clock_raw_ns() - began, 50 * NS_PER_MS);
}
END_TEST

START_TEST(streams_overlap_unless_they_share_cores_or_an_event)
{
    rig_open();
    aclrtStream first = new_stream();
    aclrtStream second = new_stream();
    aclrtStream third = new_stream();
    aclrtStream fourth = new_stream();
    float milliseconds;

    occupy(&on_cube, 1000, first);
    aclrtEvent long_done = record(first);
    occupy(&on_vector, 1, second);
    occupy(&on_cube, 1, third);
    OK(aclrtStreamWaitEvent(fourth, long_done));
    aclrtEvent after_wait = record(fourth);

    ck_assert_int_eq(aclrtEventElapsedTime(&milliseconds, long_done, after_wait),
                     ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID);
    aclrtEvent beside = record(second);
    aclrtEvent behind = record(third);
    ck_assert_float_lt(milliseconds_between(long_done, beside), 0);
    ck_assert_float_gt(milliseconds_between(long_done, behind), 0.9F);
    ck_assert_float_gt(milliseconds_between(long_done, after_wait), 0);
}
END_TEST

static void overrun(struct sim_core *core, const void *arguments)
{
    sim_copy(core, sim_alloc(core, SIM_UB, 9), *(float *const *)arguments, 9);
}

START_TEST(a_failed_kernel_fails_one_synchronisation)
{
    static const struct sim_kernel kernel = {"overrun", SIM_VECTOR_CORE, overrun};

    rig_open();
    ck_assert_ptr_nonnull(freopen("/dev/null", "w", stderr));
    float *eight = example_on_device(NULL, 8);
    OK(aclrtLaunchKernel(example_load(&kernel), 1, &eight, sizeof(eight), NULL));
    ck_assert_int_eq(aclrtSynchronizeStream(NULL), ACL_ERROR_RT_AICORE_EXCEPTION);
    rig_launch_adds(1);
}
END_TEST

START_TEST(stale_handles_are_errors)
{
    aclrtStream stream;

    ck_assert_int_eq(aclrtCreateStream(&stream), ACL_ERROR_RT_CONTEXT_NULL);
    rig_open();
    ck_assert_int_eq(aclInit(NULL), ACL_ERROR_REPEAT_INITIALIZE);
    stream = new_stream();
    aclrtEvent event = record(stream);
    OK(aclrtDestroyEvent(event));
    OK(aclrtDestroyStream(stream));
    ck_assert_int_eq(aclrtSynchronizeStream(stream), ACL_ERROR_RT_STREAM_CONTEXT);
    ck_assert_int_eq(aclrtRecordEvent(event, NULL), ACL_ERROR_RT_INVALID_HANDLE);
    ck_assert_int_eq(aclrtLaunchKernel(event, 1, NULL, 0, NULL), ACL_ERROR_RT_INVALID_HANDLE);

    stream = new_stream();
    OK(aclrtResetDevice(0));
    ck_assert_int_eq(aclrtSynchronizeDevice(), ACL_ERROR_RT_CONTEXT_NULL);
    OK(aclrtSetDevice(0));
    ck_assert_int_eq(aclrtDestroyStream(stream), ACL_ERROR_RT_STREAM_CONTEXT);
    rig_launch_adds(1);
}
END_TEST

START_TEST(copies_stay_within_allocations)
{
    float host[8] = {1, 2, 3};
    void *huge;

    rig_open();
    float *device = example_on_device(host, 4);
    ck_assert_int_eq(aclrtMemcpy(device + 1, 16, host, 16, ACL_MEMCPY_HOST_TO_DEVICE),
                     ACL_ERROR_RT_PARAM_INVALID);
    ck_assert_int_eq(aclrtMemcpy(device, 8, host, 16, ACL_MEMCPY_HOST_TO_DEVICE),
                     ACL_ERROR_INVALID_PARAM);
    ck_assert_int_eq(aclrtFree(device + 1), ACL_ERROR_RT_PARAM_INVALID);
    ck_assert_int_eq(aclrtMalloc(&huge, 33ULL << 30, ACL_MEM_MALLOC_HUGE_FIRST),
                     ACL_ERROR_RT_MEMORY_ALLOCATION);

    occupy(&on_cube, 20, NULL);
    OK(aclrtMemcpyAsync(host + 4, 16, device, 16, ACL_MEMCPY_DEVICE_TO_HOST, NULL));
    OK(aclrtFree(device));
    ck_assert(example_equal(host + 4, host, 4));
    ck_assert_int_eq(aclrtFree(device), ACL_ERROR_RT_PARAM_INVALID);
}
END_TEST

static void count_blocks(struct sim_core *core, const void *arguments)
{
    **(unsigned *const *)arguments += sim_block_index(core) + sim_block_count(core);
}

START_TEST(a_registered_stub_launches_its_kernel)
{
    static const struct sim_kernel kernels[] = {{"other", SIM_AI_CPU, overrun},
                                                {"count", SIM_AI_CPU, count_blocks}};
    static const char stub;
    rtDevBinary_t description = {.data = kernels, .length = sizeof(kernels)};
    rtDevBinary_t real_code = {.data = "\177ELF and so on", .length = 14};
    unsigned sum = 0;
    unsigned *arguments = &sum;
    void *binary;

    rig_open();
    ck_assert_int_eq(rtDevBinaryRegister(&real_code, &binary), ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
    OK(rtDevBinaryRegister(&description, &binary));
    ck_assert_int_eq(rtFunctionRegister(binary, &stub, "x", "x", 0), ACL_ERROR_RT_PARAM_INVALID);
    OK(rtFunctionRegister(binary, &stub, "count", "count", 0));
    ck_assert_int_eq(rtKernelLaunch(&stub, 0, NULL, 0, NULL, NULL), ACL_ERROR_RT_PARAM_INVALID);
    OK(rtKernelLaunch(&stub, 3, &arguments, sizeof(arguments), NULL, NULL));
    OK(rtDevBinaryUnRegister(binary));
    ck_assert_uint_eq(sum, 0 + 1 + 2 + 3 * 3);
    ck_assert_int_eq(rtKernelLaunch(&stub, 1, NULL, 0, NULL, NULL), ACL_ERROR_RT_INVALID_HANDLE);
}
END_TEST

START_TEST(a_forked_child_has_neither_the_device_nor_the_channel)
{
    int status;
    char byte;

    rig_open();
    rig_start_task_log();
    rig_run_empty(1);
    pid_t child = fork();
    if (child == 0) {
        struct channel_stars_log log = {0};
        bool refused = aclrtSynchronizeDevice() == ACL_ERROR_RT_DRV_INTERNAL_ERROR &&
                       prof_channel_read(0, CHANNEL_STARS_LOG, &byte, 1) == DRIVER_STOPPED &&
                       rig_start(CHANNEL_STARS_LOG, &log, sizeof(log)) == DRIVER_CHANNEL_HELD;

        _exit(refused ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    OK(status);
    rig_run_empty(1);
    ck_assert_uint_eq(rig_read(CHANNEL_STARS_LOG, NULL), 4 * 64);
}
END_TEST

START_TEST(the_device_describes_itself)
{
    static const int known[][2] = {{0, 13}, {0, 14}, {0, 24}, {0, 25}, {1, 3}, {1, 8},
                                   {1, 9},  {2, 3},  {2, 9},  {2, 11}, {4, 3}, {4, 4},
                                   {4, 9},  {5, 3},  {7, 3},  {0, 1}};
    struct driver_chip_info chip;
    int64_t value;
    int32_t mhz;
    int32_t size = sizeof(mhz);
    char name[sizeof("Ascend910B4")];

    for (size_t i = 0; i < COUNT_OF(known); i++)
        OK(halGetDeviceInfo(7, known[i][0], known[i][1], &value));
    ck_assert_int_eq(value >> 8 & 0xff, 5);
    ck_assert_int_eq(halGetDeviceInfo(0, 4, 99, &value), DRIVER_NOT_OFFERED);
    OK(halGetDeviceInfoByBuff(0, 4, 32, &mhz, &size));
    ck_assert_int_eq(mhz, 1650);
    OK(halGetChipInfo(0, &chip));
    ck_assert_str_eq(chip.version, "simulated");
    ck_assert_int_eq(halGetSocVersion(0, name, sizeof(name) - 1), DRIVER_BAD_ARGUMENT);
    OK(halGetSocVersion(0, name, sizeof(name)));
    ck_assert_str_eq(name, aclrtGetSocName());
}
END_TEST

UNIT_SUITE(runtime, a_kernel_lasts_its_modelled_time_on_the_wall_clock,
           streams_overlap_unless_they_share_cores_or_an_event,
           a_failed_kernel_fails_one_synchronisation, stale_handles_are_errors,
           copies_stay_within_allocations, a_registered_stub_launches_its_kernel,
           a_forked_child_has_neither_the_device_nor_the_channel, the_device_describes_itself)
