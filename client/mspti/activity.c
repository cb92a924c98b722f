#include "client/mspti/activity.h"

#include "common/ascend/profapi_abi.h"
#include "common/log.h"

#define TASK_SWITCHES (PROFAPI_TASK_TIME_L0 | PROFAPI_RUNTIME_TRACE)
#define NODE_SWITCHES (PROFAPI_TASK_TIME_L0 | PROFAPI_ACL_API)
#define KIND(name) [MSPTI_ACTIVITY_KIND_##name]

static const struct activity_kind kinds[] = {
    KIND(MARKER) = {sizeof(msptiActivityMarker), .from_device = true},
    KIND(KERNEL) = {sizeof(msptiActivityKernel), TASK_SWITCHES, .from_device = true},
    KIND(API) = {sizeof(msptiActivityApi), .switches = NODE_SWITCHES},
    KIND(HCCL) = {sizeof(msptiActivityHccl), .from_device = true, .needs_interposing = true},
    KIND(MEMORY) = {sizeof(msptiActivityMemory), .needs_interposing = true},
    KIND(MEMSET) = {sizeof(msptiActivityMemset), .needs_interposing = true},
    KIND(MEMCPY) = {sizeof(msptiActivityMemcpy), .needs_interposing = true},
    KIND(EXTERNAL_CORRELATION) = {.size = sizeof(msptiActivityExternalCorrelation)},
    KIND(COMMUNICATION) = {sizeof(msptiActivityCommunication),
                           TASK_SWITCHES | PROFAPI_HCCL | PROFAPI_ACL_API, .from_device = true},
    KIND(ACL_API) = {sizeof(msptiActivityApi), .switches = PROFAPI_ACL_API},
    KIND(NODE_API) = {sizeof(msptiActivityApi), .switches = NODE_SWITCHES},
    KIND(RUNTIME_API) = {sizeof(msptiActivityApi), .switches = PROFAPI_RUNTIME_API},
};

static const char *const drop_reasons[DROP_CAUSE_COUNT] = {
    [DROP_NO_CALLBACKS] = "msptiActivityRegisterCallbacks has not been called",
    [DROP_NO_BUFFER] = "the request callback gave no buffer",
    [DROP_SMALL_BUFFER] = "the request callback gave a buffer too small for one",
    [DROP_SLOW_CLIENT] = "the buffer callbacks do not keep up",
    [DROP_FEEDBACK] = "the buffer callbacks make as many as they take",
    [DROP_NO_MEMORY] = "it has no more memory for names or for what is under way",
    [DROP_UNREPORTED] = "the device did not report them while it was profiled",
    [DROP_NO_STREAM] = "the runtime refused to mark a stream",
};

_Atomic uint32_t activity_recorded;
static _Atomic size_t dropped_records;
static atomic_bool told[DROP_CAUSE_COUNT];

const struct activity_kind *activity_kind_find(uint32_t kind)
{
    return kind < COUNT_OF(kinds) && kinds[kind].size ? &kinds[kind] : NULL;
}

void activity_drop(enum drop_cause cause, size_t count)
{
    dropped_records += count;
    if (count > 0 && !atomic_exchange(&told[cause], true))
        log_warning("msPTI drops records: %s. msptiActivityGetNumDroppedRecords counts them.",
                    drop_reasons[cause]);
}

void activity_forget(void)
{
    activity_recorded = 0;
    dropped_records = 0;
}

msptiResult msptiActivityGetNumDroppedRecords(size_t *dropped)
{
    if (!dropped)
        return MSPTI_ERROR_INVALID_PARAMETER;
    *dropped = dropped_records;
    return MSPTI_SUCCESS;
}
