/* launch_forms OBJECT KERNEL BLOCKS FORM: one launch, with its arguments in that form. */
#include "common/io.h"
#include "common/text.h"
#include "tests/simulator/kernels.h"

#include <acl/acl.h>
#include <fcntl.h>
#include <runtime/rt.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check((call), #call)

enum {
    TILING_KEY = 7,
    IN_MEMORY = 1000,
    AMONG_ARGUMENTS = 200,
    BY_VALUE = 30,
    ALLOCATION_BYTES = 4096,
};

static struct {
    struct counted_arguments list;
    uint64_t carried;
} block = {.list.by_value = BY_VALUE, .carried = AMONG_ARGUMENTS};

static const char *object;
static uint32_t blocks;
static aclrtStream stream;

static void check(int status, const char *call)
{
    if (status == 0)
        return;
    fprintf(stderr, "%s gave %d\n", call, status);
    exit(EXIT_FAILURE);
}

/* Not at the start of its allocation, as a framework's tensors are not. */
static void *on_device(const void *data, size_t size)
{
    char *memory;

    CHECK(aclrtMalloc((void **)&memory, ALLOCATION_BYTES, ACL_MEM_MALLOC_HUGE_FIRST));
    memory += ALLOCATION_BYTES / 2;
    CHECK(aclrtMemcpy(memory, size, data, size, ACL_MEMCPY_HOST_TO_DEVICE));
    return memory;
}

static void launch_with_tiling(void)
{
    static rtDevBinary_t description = {.magic = RT_DEV_BINARY_MAGIC_ELF_AIVEC};
    rtArgsEx_t arguments = {.args = &block,
                            .argsSize = sizeof(block),
                            .tilingAddrOffset = offsetof(struct counted_arguments, among_arguments),
                            .tilingDataOffset = sizeof(block.list),
                            .hasTiling = 1};
    struct error error;
    size_t size = 0;
    void *binary;

    description.data = io_read_file(AT_FDCWD, object, 16 * MIB, &size, &error);
    description.length = size;
    CHECK(rtRegisterAllKernel(&description, &binary));
    CHECK(rtKernelLaunchWithHandleV2(binary, TILING_KEY, blocks, &arguments, NULL, stream, NULL));
}

static void launch_with_list(aclrtFuncHandle function)
{
    aclrtArgsHandle list;
    aclrtParamHandle parameter, placeholder;
    uint64_t outdated = 0;
    void *buffer;

    CHECK(aclrtKernelArgsInit(function, &list));
    CHECK(aclrtKernelArgsAppend(list, &block.list.in_memory, sizeof(void *), &parameter));
    CHECK(aclrtKernelArgsAppendPlaceHolder(list, &placeholder));
    CHECK(aclrtKernelArgsAppend(list, &outdated, sizeof(outdated), &parameter));
    CHECK(aclrtKernelArgsGetPlaceHolderBuffer(list, placeholder, sizeof(block.carried), &buffer));
    memcpy(buffer, &block.carried, sizeof(block.carried));
    CHECK(aclrtKernelArgsParaUpdate(list, parameter, &block.list.by_value, sizeof(outdated)));
    CHECK(aclrtKernelArgsFinalize(list));
    CHECK(aclrtLaunchKernelWithConfig(function, blocks, stream, NULL, list, NULL));
}

static void launch(const char *kernel, const char *form)
{
    aclrtPlaceHolderInfo placeholder = {offsetof(struct counted_arguments, among_arguments),
                                        sizeof(block.list)};
    aclrtBinHandle binary;
    aclrtFuncHandle function;

    CHECK(aclrtBinaryLoadFromFile(object, NULL, &binary));
    CHECK(aclrtBinaryGetFunction(binary, kernel, &function));
    if (text_equal(form, "tiling")) {
        launch_with_tiling();
    } else if (text_equal(form, "list")) {
        launch_with_list(function);
    } else if (text_equal(form, "host")) {
        CHECK(aclrtLaunchKernelWithHostArgs(function, blocks, stream, NULL, &block, sizeof(block),
                                            &placeholder, 1));
    } else {
        block.list.among_arguments = on_device(&block.carried, sizeof(block.carried));
        CHECK(aclrtLaunchKernel(function, blocks, on_device(&block.list, sizeof(block.list)),
                                sizeof(block.list), stream));
    }
}

int main(int argc, char **argv)
{
    uint64_t values[2] = {IN_MEMORY};

    if (argc != 5)
        return EXIT_FAILURE;
    object = argv[1];
    blocks = (uint32_t)strtoul(argv[3], NULL, 10);
    CHECK(aclInit(NULL));
    CHECK(aclrtSetDevice(0));
    CHECK(aclrtCreateStream(&stream));
    /* Of another size than the rest, so that no allocator gives the simulator the same address. */
    CHECK(
        aclrtMalloc((void **)&values[1], 16 * (size_t)ALLOCATION_BYTES, ACL_MEM_MALLOC_HUGE_FIRST));
    block.list.in_memory = on_device(values, sizeof(values));
    launch(argv[2], argv[4]);
    CHECK(aclrtSynchronizeStream(stream));
    CHECK(aclrtMemcpy(values, sizeof(values), block.list.in_memory, sizeof(values),
                      ACL_MEMCPY_DEVICE_TO_HOST));
    printf("memory holds %ju\n", (uintmax_t)values[0]);
    CHECK(aclrtResetDevice(0));
    CHECK(aclFinalize());
    return EXIT_SUCCESS;
}
