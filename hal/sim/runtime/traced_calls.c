#include "hal/sim/runtime/traced_calls.h"

#include "hal/sim/runtime/reporting.h"

static const struct {
    const char *acl_name;
    uint32_t acl_type;
    uint32_t runtime_type;
    const char *runtime_name;
} calls[] = {
#define X(function, acl_type, runtime_type, runtime_name)                                          \
    {#function, acl_type, runtime_type, runtime_name},
    TRACED_CALLS(X)
#undef X
};

void traced_calls_name_acl_types(void)
{
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (calls[i].acl_type)
            MsprofRegTypeInfo(HOST_LEVEL_ACL, calls[i].acl_type, calls[i].acl_name);
    }
}

void traced_calls_name_runtime_types(void)
{
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (calls[i].runtime_type)
            MsprofRegTypeInfo(HOST_LEVEL_RUNTIME, calls[i].runtime_type, calls[i].runtime_name);
    }
}

struct call_trace traced_call_begins(enum traced_call call)
{
    struct call_trace trace = {.call = call};

    if (calls[call].acl_type)
        trace.acl_begin = reporting_time_if(SWITCH_ACL_API);
    if (calls[call].runtime_type)
        trace.runtime_begin = reporting_time_if(SWITCH_RUNTIME_API);
    return trace;
}

void traced_call_ends(const struct call_trace *trace)
{
    if (switch_is_on(SWITCH_RUNTIME_API))
        reporting_api(HOST_LEVEL_RUNTIME, calls[trace->call].runtime_type, trace->runtime_begin, 0,
                      AGING);
    if (switch_is_on(SWITCH_ACL_API))
        reporting_api(HOST_LEVEL_ACL, calls[trace->call].acl_type, trace->acl_begin, 0, AGING);
}
