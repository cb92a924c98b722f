/* How an exported call is defined: it is traced around the module that does its work. */
#pragma once

#include "hal/sim/runtime/runtime.h"
#include "hal/sim/runtime/traced_calls.h"
#include "runtime/rt.h"

#define TRACED_BODY(name, work)                                                                    \
    {                                                                                              \
        aclError error = runtime_enter();                                                          \
        if (error != ACL_SUCCESS)                                                                  \
            return error;                                                                          \
        struct call_trace trace = traced_call_begins(TRACED_##name);                               \
        error = (work);                                                                            \
        traced_call_ends(&trace);                                                                  \
        return error;                                                                              \
    }

/*
 * As in CANN, a public call goes through the PLT to an exported Impl, so either can be preloaded.
 * CANN binds what an Impl calls within its library, so `work` must not be an exported call.
 */
// NOLINTBEGIN(bugprone-macro-parentheses): parameter and argument lists bring their own
#define ACL_CALL(name, parameters, forwarded, work)                                                \
    EXPORTED aclError name##Impl parameters;                                                       \
    aclError name##Impl parameters TRACED_BODY(name, work)                                         \
    aclError name parameters                                                                       \
    {                                                                                              \
        return name##Impl forwarded;                                                               \
    }
#define RT_CALL(name, parameters, work) rtError_t name parameters TRACED_BODY(name, work)
// NOLINTEND(bugprone-macro-parentheses)

#define UNLESS_ASKED_FOR(feature, work) ((feature) ? ACL_ERROR_RT_FEATURE_NOT_SUPPORT : (work))
