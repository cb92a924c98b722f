/*
 * How a call is intercepted. CANN has three layers (aclrtX, aclrtXImpl, rtX), and which of them an
 * application or a release lets us see differs, so all are hooked and only the outermost acts.
 */
#pragma once

#include "client/probe/replay/runtime.h"

/* Set while a hook works; the calls made meanwhile, ours or CANN's own, just pass. */
extern _Thread_local bool hook_is_inside;

// NOLINTBEGIN(bugprone-macro-parentheses): parameter and argument lists bring their own
/* `body` sets `status`; `pass_on` is the real function. */
#define HOOK(name, parameters, arguments, ...)                                                     \
    EXPORTED int32_t name parameters;                                                              \
    int32_t name parameters                                                                        \
    {                                                                                              \
        static void *_Atomic real;                                                                 \
        int32_t(*pass_on) parameters = symbols_find_cached(&real, #name);                          \
        int32_t status;                                                                            \
                                                                                                   \
        if (!pass_on || hook_is_inside)                                                            \
            return pass_on ? pass_on arguments : RUNTIME_NOT_OFFERED;                              \
        hook_is_inside = true;                                                                     \
        __VA_ARGS__;                                                                               \
        hook_is_inside = false;                                                                    \
        return status;                                                                             \
    }

/* `then` follows a call that has succeeded. */
#define HOOK_AFTER(name, parameters, arguments, then)                                              \
    HOOK(name, parameters, arguments, if ((status = pass_on arguments) == 0) then)

/* The same hook on aclrtX and aclrtXImpl. */
#define BOTH_LAYERS(hook, name, ...) hook(name, __VA_ARGS__) hook(name##Impl, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)
