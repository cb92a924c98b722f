/*
 * The part of libtorch's C++ interface that the probe uses, spelled in C. Only what is the same in
 * every release is here; member offsets come from calibration (layout.h).
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* at::RecordFunction: one call in progress. */
struct torch_call;

/* at::RecordScope */
enum torch_scope {
    TORCH_SCOPE_FUNCTION = 0,
    TORCH_SCOPE_BACKWARD = 1,
    TORCH_SCOPE_SCRIPT = 2,
    TORCH_SCOPE_USER = 7,
    TORCH_SCOPE_COUNT = 10,
};

/* c10::IValue */
struct torch_value {
    const void *payload;
    uint32_t tag;
};

enum {
    TORCH_TAG_NONE = 0
};

/* at::ObserverContext. libtorch owns one from the start callback on, and calls `release` last. */
struct torch_context {
    const struct torch_context_methods *methods;
};

struct torch_context_methods {
    void (*destroy)(struct torch_context *context);
    void (*release)(struct torch_context *context);
};

typedef void torch_start_entry(void);
typedef void torch_end_function(const struct torch_call *call, struct torch_context *context);

/* at::RecordFunctionCallback */
struct torch_callback {
    torch_start_entry *start;
    torch_end_function *end;
    double sampling_probability;
    bool scopes[TORCH_SCOPE_COUNT];
    bool needs_inputs;
    bool needs_outputs;
    bool needs_ids;
};

/*
 * Defines `entry`, a start callback that calls `handler(call)` for the context or NULL.
 * C++ returns the context through a hidden pointer. x86-64 passes that as a first argument;
 * aarch64 passes it in x8, which C cannot name, so three instructions move it there first.
 */
#define TORCH_START_BODY(body, handler)                                                            \
    struct torch_context **body(struct torch_context **result, const struct torch_call *call);     \
    __attribute__((used, visibility("hidden"))) struct torch_context **body(                       \
        struct torch_context **result, const struct torch_call *call)                              \
    {                                                                                              \
        *result = handler(call);                                                                   \
        return result;                                                                             \
    }

#if defined(__x86_64__)
#define TORCH_START_ENTRY(entry, handler)                                                          \
    TORCH_START_BODY(entry##_body, handler)                                                        \
    extern torch_start_entry entry __asm__(#entry "_body") __attribute__((visibility("hidden")))
#elif defined(__aarch64__)
#define TORCH_START_ENTRY(entry, handler)                                                          \
    TORCH_START_BODY(entry##_body, handler)                                                        \
    __asm__(".pushsection .text\n"                                                                 \
            ".balign 4\n"                                                                          \
            ".globl " #entry "\n"                                                                  \
            ".hidden " #entry "\n"                                                                 \
            ".type " #entry ", %function\n" #entry ":\n"                                           \
            "hint 34\n" /* bti c */                                                                \
            "mov x1, x0\n"                                                                         \
            "mov x0, x8\n"                                                                         \
            "b " #entry "_body\n"                                                                  \
            ".size " #entry ", . - " #entry "\n"                                                   \
            ".popsection");                                                                        \
    extern torch_start_entry entry __attribute__((visibility("hidden")))
#else
#error "the PyTorch callback has entries for x86-64 and aarch64 only"
#endif

/* What was found in the loaded libtorch. */
struct torch_library {
    uint64_t (*add_callback)(struct torch_callback callback);
    void (*remove_callback)(uint64_t handle);
    const char *(*call_name)(const struct torch_call *call);
    /* The rest may be NULL. */
    size_t (*input_count)(const struct torch_call *call);
    size_t (*output_count)(const struct torch_call *call);
    bool (*in_parallel_region)(void);
    const void *undefined_tensor;
    const void *nested_tensor_methods;
};
