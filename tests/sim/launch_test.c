/* Kernel objects, the ways to launch them, and what a profiler needs in order to replay them. */
#include "common/ascend/device_layouts.h"
#include "common/install_path.h"
#include "common/io.h"
#include "runtime/rt.h"
#include "sim/instrument.h"
#include "tests/sim/rig.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static const float values[] = {1, 2, 3};

static const char *test_kernels_path(void)
{
    static char path[PATH_MAX];
    struct error error;

    ck_assert(install_path("tests/test_kernels.o", path, &error));
    return path;
}

static char *read_test_kernels(size_t *size)
{
    struct error error;

    return io_read_file(AT_FDCWD, test_kernels_path(), MIB, size, &error);
}

static aclrtFuncHandle load_copy(void)
{
    aclrtBinHandle binary;
    aclrtFuncHandle function;

    OK(aclrtBinaryLoadFromFile(test_kernels_path(), NULL, &binary));
    OK(aclrtBinaryGetFunctionByEntry(binary, 7, &function));
    ck_assert_int_ne(aclrtBinaryGetFunctionByEntry(binary, 17, &(aclrtFuncHandle){0}), 0);
    return function;
}

static float *cleared(void)
{
    return example_on_device((float[COUNT_OF(values)]){0}, COUNT_OF(values));
}

/* Device memory is the host's. */
static void expect_values(const float *on_device)
{
    OK(aclrtSynchronizeStream(NULL));
    ck_assert(example_equal(on_device, values, COUNT_OF(values)));
}

START_TEST(an_argument_list_carries_a_placeholders_data)
{
    aclrtArgsHandle list;
    aclrtParamHandle x, y, z;
    void *buffer;

    rig_open();
    aclrtFuncHandle copy = load_copy();
    float *targets[] = {cleared(), cleared()};
    OK(aclrtKernelArgsInit(copy, &list));
    OK(aclrtKernelArgsAppendPlaceHolder(list, &x));
    OK(aclrtKernelArgsAppend(list, &(char){0}, 1, &y));
    OK(aclrtKernelArgsAppend(list, &targets[0], sizeof(*targets), &z));
    OK(aclrtKernelArgsGetPlaceHolderBuffer(list, x, sizeof(values), &buffer));
    ck_assert_int_ne(aclrtKernelArgsGetPlaceHolderBuffer(list, z, 1, &(void *){0}), 0);
    memcpy(buffer, values, sizeof(values));
    ck_assert_int_ne(aclrtLaunchKernelWithConfig(copy, 1, NULL, NULL, list, NULL), 0);

    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        OK(aclrtKernelArgsParaUpdate(list, z, &targets[i], sizeof(*targets)));
        OK(aclrtKernelArgsFinalize(list));
        OK(aclrtLaunchKernelWithConfig(copy, 1, NULL, NULL, list, NULL));
        expect_values(targets[i]);
    }
}
END_TEST

START_TEST(a_tiling_key_picks_the_kernel_and_tiling_data_reaches_it)
{
    size_t size;
    char *object = read_test_kernels(&size);
    void *binary;

    rig_open();
    OK(rtRegisterAllKernel(&(rtDevBinary_t){RT_DEV_BINARY_MAGIC_ELF, 0, object, size}, &binary));
    free(object);
    struct {
        struct add_arguments pointers;
        float tiling[COUNT_OF(values)];
    } arguments = {{.z = cleared()}, {1, 2, 3}};
    rtArgsEx_t described = {&arguments, .argsSize = sizeof(arguments), .hasTiling = true,
                            .tilingDataOffset = sizeof(arguments.pointers)};

    OK(rtKernelLaunchWithHandleV2(binary, 7, 1, &described, NULL, NULL, NULL));
    expect_values(arguments.pointers.z);
    described.tilingAddrOffset = sizeof(arguments) - 1;
    ck_assert_int_eq(rtKernelLaunchWithHandleV2(binary, 7, 1, &described, NULL, NULL, NULL),
                     ACL_ERROR_RT_PARAM_INVALID);
}
END_TEST

START_TEST(an_object_that_is_cut_short_is_refused)
{
    size_t size;
    char *object = read_test_kernels(&size);
    aclrtBinHandle binary;

    for (size_t kept = 5; kept < size - KIB; kept += size / 3)
        ck_assert_int_ne(aclrtBinaryLoadFromData(object, kept, NULL, &binary), 0);
    ck_assert_int_eq(aclrtBinaryLoadFromFile("/dev/null", NULL, &binary), ACL_ERROR_INVALID_FILE);
    free(object);
}
END_TEST

START_TEST(captured_tasks_run_only_when_their_model_does)
{
    aclrtStream stream;
    aclmdlRI model;

    rig_open();
    struct add_arguments arguments = {example_on_device(values, COUNT_OF(values)), NULL, cleared()};
    OK(aclrtCreateStream(&stream));
    ck_assert_int_ne(aclmdlRICaptureBegin(NULL, ACL_MODEL_RI_CAPTURE_MODE_RELAXED), 0);
    OK(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_RELAXED));
    OK(aclrtLaunchKernel(load_copy(), 1, &arguments, sizeof(arguments), stream));
    ck_assert_int_eq(aclrtSynchronizeStream(stream), ACL_ERROR_RT_STREAM_CAPTURED);
    OK(aclmdlRICaptureEnd(stream, &model));
    ck_assert_int_eq(aclmdlRICaptureEnd(stream, &model), ACL_ERROR_RT_STREAM_NOT_CAPTURED);

    for (int run = 0; run < 2; run++) {
        OK(aclrtSynchronizeDevice());
        ck_assert(arguments.z[0] == 0);
        OK(aclmdlRIExecuteAsync(model, NULL));
        expect_values(arguments.z);
        OK(aclrtMemset(arguments.z, sizeof(values), 0, sizeof(values)));
    }
    OK(aclmdlRIDestroy(model));
    ck_assert_int_eq(aclmdlRIExecuteAsync(model, NULL), ACL_ERROR_RT_INVALID_HANDLE);
}
END_TEST

START_TEST(a_stream_that_goes_while_it_captures_still_logs_its_end)
{
    struct channel_ts_track track = {0};
    aclrtStream stream;
    aclmdlRI model;

    rig_open();
    OK(rig_start(CHANNEL_TS_TRACK, &track, sizeof(track)));
    rig_command(PROFAPI_START, PROFAPI_RUNTIME_TRACE);
    OK(aclrtCreateStream(&stream));
    OK(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_RELAXED));
    OK(aclmdlRICaptureGetInfo(stream, NULL, &model));
    OK(aclrtDestroyStream(stream));
    ck_assert_uint_eq(rig_read(CHANNEL_TS_TRACK, NULL), TRACK_SIZE);

    OK(aclmdlRIExecuteAsync(model, NULL));
    OK(aclmdlRIDestroy(model));
    ck_assert_uint_eq(rig_read(CHANNEL_TS_TRACK, NULL), 0);
}
END_TEST

START_TEST(mapped_memory_is_device_memory_and_outlives_its_mapping)
{
    aclrtDrvMemHandle memory;
    void *start;

    rig_open();
    OK(aclrtReserveMemAddress(&start, 4 * MIB, 0, NULL, 0));
    OK(aclrtMallocPhysical(&memory, 2 * MIB, NULL, 0));
    OK(aclrtMapMem(start, 2 * MIB, 0, memory, 0));
    ck_assert_int_ne(aclrtMapMem((char *)start + MIB, 2 * MIB, 0, memory, 0), 0);
    OK(aclrtMemcpy(start, MIB, values, sizeof(values), ACL_MEMCPY_HOST_TO_DEVICE));
    ck_assert_int_ne(aclrtFree(start), 0);
    ck_assert_int_ne(aclrtReleaseMemAddress(start), 0);
    OK(aclrtUnmapMem(start));

    struct add_arguments arguments = {(float *)start + 2 * MIB / sizeof(float), NULL, cleared()};
    OK(aclrtMapMem((void *)arguments.x, 2 * MIB, 0, memory, 0));
    OK(aclrtLaunchKernel(load_copy(), 1, &arguments, sizeof(arguments), NULL));
    expect_values(arguments.z);
    OK(aclrtUnmapMem((void *)arguments.x));
    OK(aclrtFreePhysical(memory));
    OK(aclrtReleaseMemAddress(start));
}
END_TEST

static uint64_t read_misses_of(aclrtFuncHandle copy, const struct add_arguments *arguments)
{
    const uint8_t *bytes;
    struct stars_pmu record;

    OK(aclrtLaunchKernel(copy, 1, arguments, sizeof(*arguments), NULL));
    OK(aclrtSynchronizeStream(NULL));
    ck_assert_uint_eq(rig_read(CHANNEL_FFTS_TASK_PMU, &bytes), sizeof(record));
    memcpy(&record, bytes, sizeof(record));
    return record.counters[0];
}

START_TEST(a_prefetch_of_the_whole_cache_empties_it_and_a_smaller_one_fills_it)
{
    enum {
        READ_MISSES = 1286,
        REQUESTS_PER_LINE = 4
    };
    struct channel_ffts ffts = {.cores = CHANNEL_PMU_VECTOR,
                                .vector = {0x5, .event_count = 1, .events = {READ_MISSES}}};
    int64_t cache_bytes;

    rig_open();
    OK(aclrtGetDeviceInfo(0, ACL_DEV_ATTR_L2_CACHE_SIZE, &cache_bytes));
    void *sweep = example_bytes_on_device(NULL, cache_bytes);
    aclrtFuncHandle copy = load_copy();
    struct add_arguments arguments = {cleared(), NULL, cleared()};
    OK(rig_start(CHANNEL_FFTS_TASK_PMU, &ffts, sizeof(ffts)));

    ck_assert_uint_eq(read_misses_of(copy, &arguments), REQUESTS_PER_LINE);
    ck_assert_uint_eq(read_misses_of(copy, &arguments), 0);
    OK(aclrtCmoAsync(sweep, cache_bytes, ACL_RT_CMO_TYPE_PREFETCH, NULL));
    ck_assert_uint_eq(read_misses_of(copy, &arguments), REQUESTS_PER_LINE);
    OK(aclrtCmoAsync(sweep, cache_bytes, ACL_RT_CMO_TYPE_PREFETCH, NULL));
    OK(aclrtCmoAsync((void *)arguments.x, sizeof(values), ACL_RT_CMO_TYPE_PREFETCH, NULL));
    ck_assert_uint_eq(read_misses_of(copy, &arguments), 0);
}
END_TEST

START_TEST(a_fused_kernel_fails_without_its_server)
{
    HcclComm communicator;
    aclrtFuncHandle kernel = example_kernel("matmul_all_reduce");

    rig_open();
    OK(HcclCommInitAll(1, &(int32_t){0}, &communicator));
    float *matrix = example_on_device(NULL, FUSED_M * FUSED_K);
    struct fused_arguments arguments = {matrix, matrix, matrix, communicator};
    OK(aclrtLaunchKernel(kernel, 1, &arguments, sizeof(arguments), NULL));
    ck_assert_int_eq(aclrtSynchronizeStream(NULL), ACL_ERROR_RT_AICORE_EXCEPTION);

    OK(rtAicpuKernelLaunchExWithArgs(KERNEL_TYPE_AICPU_KFC, "", 1, NULL, NULL, NULL, 0));
    OK(aclrtLaunchKernel(kernel, 1, &arguments, sizeof(arguments), NULL));
    OK(aclrtSynchronizeStream(NULL));
}
END_TEST

START_TEST(an_instrumented_kernel_fails_if_its_files_cannot_be_written)
{
    char directory[] = "/tmp/instrumented.XXXXXX";

    rig_open();
    struct add_arguments arguments = {cleared(), NULL, cleared()};
    OK(simInstrumentNextLaunch(SIM_PROBE_DATA_MOVES, mkdtemp(directory)));
    OK(rmdir(directory));
    for (int launch = 0; launch < 2; launch++) {
        OK(aclrtLaunchKernel(load_copy(), 1, &arguments, sizeof(arguments), NULL));
        ck_assert_int_eq(aclrtSynchronizeStream(NULL), launch ? 0 : ACL_ERROR_RT_AICORE_EXCEPTION);
    }
}
END_TEST

UNIT_SUITE(launch, an_argument_list_carries_a_placeholders_data,
           a_tiling_key_picks_the_kernel_and_tiling_data_reaches_it,
           an_object_that_is_cut_short_is_refused, captured_tasks_run_only_when_their_model_does,
           a_stream_that_goes_while_it_captures_still_logs_its_end,
           mapped_memory_is_device_memory_and_outlives_its_mapping,
           a_prefetch_of_the_whole_cache_empties_it_and_a_smaller_one_fills_it,
           a_fused_kernel_fails_without_its_server,
           an_instrumented_kernel_fails_if_its_files_cannot_be_written)
