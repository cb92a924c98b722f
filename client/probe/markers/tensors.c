/*
 * The calls of acl/acl_prof.h that give a launch its tensors. Where libprofapi has them it gets
 * them, since it also serves streams that are being captured, and its records reach our hooks.
 */
#include "acl/acl_prof.h"

#include "client/probe/aclprof_codes.h"
#include "client/probe/recorder.h"
#include "client/probe/symbols.h"
#include "common/ascend/host_records.h"
#include "common/clock.h"

#include <pthread.h>
#include <string.h>

static __typeof__(aclprofRangePushEx) *vendor_push;
static __typeof__(aclprofRangePop) *vendor_pop;

static _Thread_local const aclprofTensorInfo *pushed;
static _Thread_local int64_t pushed_at;

static void find_vendor_calls(void)
{
    vendor_push = symbols_find_profapi("ProfAclRangePushEx");
    vendor_pop = symbols_find_profapi("ProfAclRangePop");
}

static bool vendor_has_calls(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, find_vendor_calls);
    return vendor_push && vendor_pop;
}

uint64_t aclprofStr2Id(const char *text)
{
    return text && *text ? recorder_intern(text, strlen(text)) : UINT64_MAX;
}

aclError aclprofRangePushEx(aclprofEventAttributes *attributes)
{
    if (!attributes)
        return ACLPROF_INVALID_PARAM;
    if (attributes->messageType != ACL_PROF_MESSAGE_TYPE_TENSOR_INFO)
        return ACLPROF_FAILED;

    const aclprofTensorInfo *info = attributes->message.tensorInfo;
    if (!info || (info->tensorNum > 0 && !info->tensors))
        return ACLPROF_INVALID_PARAM;
    if (vendor_has_calls())
        return vendor_push(attributes);
    pushed = info;
    pushed_at = clock_raw_ns();
    return ACLPROF_OK;
}

static struct host_tensor convert(const aclprofTensor *given)
{
    struct host_tensor tensor = {given->type, given->format, given->dataType, {0}};

    memcpy(tensor.shape, given->shape,
           MIN_OF(given->shapeDim, HOST_TENSOR_DIMENSIONS) * sizeof(given->shape[0]));
    return tensor;
}

static void record_tensors(const aclprofTensorInfo *info, int64_t time)
{
    for (size_t first = 0; first < info->tensorNum; first += HOST_TENSORS_PER_RECORD) {
        struct host_tensor_info record = {
            .info = {{HOST_MAGIC, HOST_LEVEL_NODE, HOST_NODE_TENSOR_INFO, recorder_thread_id()},
                     sizeof(record) - sizeof(record.info),
                     (uint64_t)time},
            .name = info->opNameId,
            .count = MIN_OF(info->tensorNum - first, HOST_TENSORS_PER_RECORD),
        };

        for (size_t i = 0; i < record.count; i++)
            record.tensors[i] = convert(&info->tensors[first + i]);
        recorder_append(RECORD_ADDITIONAL, 0, &record, sizeof(record));
    }
}

/* Readers give the tensors to the launch that was under way halfway between push and pop. */
aclError aclprofRangePop(void)
{
    if (vendor_has_calls())
        return vendor_pop();
    if (!pushed)
        return ACLPROF_INVALID_PARAM;
    record_tensors(pushed, pushed_at + (clock_raw_ns() - pushed_at) / 2);
    pushed = NULL;
    return ACLPROF_OK;
}
