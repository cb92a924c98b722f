/* The calls that register and launch kernels. Types that we never look into are void. */
#include "client/probe/replay/fusion.h"
#include "client/probe/replay/hook.h"
#include "client/probe/replay/launch.h"

_Thread_local bool hook_is_inside;

enum {
    MAX_PARAMETERS = 8
};

/*
 * Every parameter of a launch is an integer or a pointer, and both ABIs pass each in a register or
 * a stack slot of 64 bits, so one function can make any of the calls again.
 */
struct any_call {
    void *function;
    uint64_t words[MAX_PARAMETERS];
};

static int32_t call_again(const void *parameters)
{
    const struct any_call *call = parameters;
    const uint64_t *words = call->words;
    int32_t (*function)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
                        uint64_t) = call->function;

    return function(words[0], words[1], words[2], words[3], words[4], words[5], words[6], words[7]);
}

// NOLINTBEGIN(bugprone-macro-parentheses): parameter and argument lists bring their own
#define WORD(value) (uint64_t)(uintptr_t)(value)
#define EIGHT_WORDS(a, b, c, d, e, f, g, h, ...)                                                   \
    WORD(a), WORD(b), WORD(c), WORD(d), WORD(e), WORD(f), WORD(g), WORD(h)
#define WORDS(...) EIGHT_WORDS(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0)

/* The parameters include `blocks` and `stream`; the rest fills more of struct launch. */
#define CAUGHT(arguments, ...)                                                                     \
    (&(struct launch){.blocks = blocks,                                                            \
                      .stream = stream,                                                            \
                      .call = call_again,                                                          \
                      .parameters = &(struct any_call){pass_on, {WORDS arguments}},                \
                      .parameters_size = sizeof(struct any_call),                                  \
                      __VA_ARGS__})
#define HOOK_LAUNCH(name, parameters, arguments, ...)                                              \
    HOOK(name, parameters, arguments, status = launch_take(CAUGHT(arguments, __VA_ARGS__)))
// NOLINTEND(bugprone-macro-parentheses)

#define ARGUMENTS struct runtime_arguments
#define BY_FUNCTION .key = {KERNEL_BY_FUNCTION, function, 0}
#define BY_STUB .key = {KERNEL_BY_STUB, stub, 0}
#define BY_TILING_KEY .key = {KERNEL_BY_TILING_KEY, binary, tiling_key}
#define IN_ONE_PIECE .arguments = data, .arguments_size = size
#define IN_BLOCK                                                                                   \
    .block = block, .arguments = block ? block->data : NULL,                                       \
    .arguments_size = block ? block->size : 0

/* The one call that gives a handle and no status. */
#define HOOK_CREATE_BINARY(name, ...)                                                              \
    EXPORTED void *name(const void *data, size_t size);                                            \
    void *name(const void *data, size_t size)                                                      \
    {                                                                                              \
        static void *_Atomic real;                                                                 \
        void *(*pass_on)(const void *, size_t) = symbols_find_cached(&real, #name);                \
        void *made = pass_on ? pass_on(data, size) : NULL;                                         \
                                                                                                   \
        if (made)                                                                                  \
            kernels_add_binary(made, data, size);                                                  \
        return made;                                                                               \
    }

/* clang-format off */
HOOK_AFTER(rtDevBinaryRegister, (const struct runtime_binary *from, void **made), (from, made),
           kernels_add_binary(*made, from->data, from->size))
HOOK_AFTER(rtRegisterAllKernel, (const struct runtime_binary *from, void **made), (from, made),
           kernels_add_binary(*made, from->data, from->size))
HOOK_AFTER(rtDevBinaryUnRegister, (void *binary), (binary), kernels_remove_binary(binary))
HOOK_AFTER(rtFunctionRegister,
           (void *binary, const void *stub, const char *stub_name, const char *name, uint32_t mode),
           (binary, stub, stub_name, name, mode),
           kernels_add_function(stub, binary, name ? name : stub_name, 0, false))

BOTH_LAYERS(HOOK_CREATE_BINARY, aclrtCreateBinary, )
BOTH_LAYERS(HOOK_AFTER, aclrtDestroyBinary, (void *created), (created),
            kernels_remove_binary(created))
BOTH_LAYERS(HOOK_AFTER, aclrtBinaryLoad, (void *created, void **made), (created, made),
            kernels_add_binary_as(*made, created))
BOTH_LAYERS(HOOK_AFTER, aclrtBinaryLoadFromData,
            (const void *data, size_t size, const void *options, void **made),
            (data, size, options, made), kernels_add_binary(*made, data, size))
BOTH_LAYERS(HOOK_AFTER, aclrtBinaryLoadFromFile, (const char *path, void *options, void **made),
            (path, options, made), kernels_add_binary_file(*made, path))
BOTH_LAYERS(HOOK_AFTER, aclrtBinaryUnLoad, (void *binary), (binary), kernels_remove_binary(binary))
BOTH_LAYERS(HOOK_AFTER, aclrtBinaryGetFunction, (void *binary, const char *name, void **made),
            (binary, name, made), kernels_add_function(*made, binary, name, 0, false))
BOTH_LAYERS(HOOK_AFTER, aclrtBinaryGetFunctionByEntry, (void *binary, uint64_t entry, void **made),
            (binary, entry, made), kernels_add_function(*made, binary, NULL, entry, false))
BOTH_LAYERS(HOOK_AFTER, aclrtRegisterCpuFunc,
            (void *binary, const char *symbol, const char *name, void **made),
            (binary, symbol, name, made), kernels_add_function(*made, binary, name, 0, true))

HOOK_LAUNCH(rtKernelLaunch,
            (const void *stub, uint32_t blocks, void *data, uint32_t size, void *l2, void *stream),
            (stub, blocks, data, size, l2, stream), BY_STUB, IN_ONE_PIECE)
HOOK_LAUNCH(rtKernelLaunchWithFlag,
            (const void *stub, uint32_t blocks, const ARGUMENTS *block, void *l2,
             void *stream, uint32_t flags),
            (stub, blocks, block, l2, stream, flags), BY_STUB, IN_BLOCK)
HOOK_LAUNCH(rtKernelLaunchWithFlagV2,
            (const void *stub, uint32_t blocks, const ARGUMENTS *block, void *l2,
             void *stream, uint32_t flags, const void *config),
            (stub, blocks, block, l2, stream, flags, config), BY_STUB, IN_BLOCK)
HOOK_LAUNCH(rtKernelLaunchWithHandle,
            (void *binary, uint64_t tiling_key, uint32_t blocks, const ARGUMENTS *block,
             void *l2, void *stream, const void *info),
            (binary, tiling_key, blocks, block, l2, stream, info), BY_TILING_KEY, IN_BLOCK)
HOOK_LAUNCH(rtKernelLaunchWithHandleV2,
            (void *binary, uint64_t tiling_key, uint32_t blocks, const ARGUMENTS *block,
             void *l2, void *stream, const void *config),
            (binary, tiling_key, blocks, block, l2, stream, config), BY_TILING_KEY, IN_BLOCK)
HOOK(rtAicpuKernelLaunchExWithArgs,
     (uint32_t type, const char *name, uint32_t blocks, const void *block, void *l2, void *stream,
      uint32_t flags),
     (type, name, blocks, block, l2, stream, flags),
     name = fusion_keep_name(name);
     status = launch_take_on_cpu(CAUGHT((type, name, blocks, block, l2, stream, flags), ), name))

BOTH_LAYERS(HOOK_LAUNCH, aclrtLaunchKernel,
            (void *function, uint32_t blocks, const void *data, size_t size, void *stream),
            (function, blocks, data, size, stream), BY_FUNCTION, IN_ONE_PIECE)
BOTH_LAYERS(HOOK_LAUNCH, aclrtLaunchKernelV2,
            (void *function, uint32_t blocks, const void *data, size_t size, void *config,
             void *stream),
            (function, blocks, data, size, config, stream), BY_FUNCTION, IN_ONE_PIECE)
BOTH_LAYERS(HOOK_LAUNCH, aclrtLaunchKernelWithConfig,
            (void *function, uint32_t blocks, void *stream, void *config, void *handle, void *spare),
            (function, blocks, stream, config, handle, spare), BY_FUNCTION, .argument_list = handle)
BOTH_LAYERS(HOOK_LAUNCH, aclrtLaunchKernelWithHostArgs,
            (void *function, uint32_t blocks, void *stream, void *config, void *data, size_t size,
             void *placeholders, size_t count),
            (function, blocks, stream, config, data, size, placeholders, count), BY_FUNCTION,
            IN_ONE_PIECE, .inner_pointers = placeholders, .inner_pointer_count = count)
BOTH_LAYERS(HOOK_LAUNCH, aclrtLaunchKernelWithArgsArray,
            (void *function, uint32_t blocks, void *stream, void *config, void **each),
            (function, blocks, stream, config, each), BY_FUNCTION)
/* clang-format on */
