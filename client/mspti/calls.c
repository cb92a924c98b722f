#include "client/mspti/calls.h"

#include "client/mspti/host.h"
#include "client/mspti/reports.h"
#include "common/log.h"

#include <errno.h>

enum {
    ACL_NOT_SUPPORTED = 207000,
    HCCL_NOT_SUPPORTED = 5,
    KERNEL_NAME_SIZE = 2048,
    ID_LIMIT = 64,
};

_Atomic msptiSubscriberHandle calls_subscriber;
PER_THREAD bool calls_in_callback;

int32_t calls_lacking(msptiCallbackDomain domain, const char *name)
{
    log_error("No loaded library has %s. Link the program with CANN's.", name);
    return domain == MSPTI_CB_DOMAIN_HCCL ? HCCL_NOT_SUPPORTED : ACL_NOT_SUPPORTED;
}

static void name_kernel(void *kernel, char name[KERNEL_NAME_SIZE])
{
    CALLS_FIND(aclrtGetFunctionName, void *, uint32_t, char *);

    reports_ignore_calls(true);
    if (aclrtGetFunctionName && aclrtGetFunctionName(kernel, KERNEL_NAME_SIZE, name) != 0)
        name[0] = '\0';
    reports_ignore_calls(false);
}

void calls_tell(struct call *call, msptiApiCallbackSite site)
{
    char symbol[KERNEL_NAME_SIZE];
    const int32_t result = call->result;
    msptiCallbackData data = {.callbackSite = site,
                              .functionName = call->name,
                              .functionParams = call->arguments,
                              .functionReturnValue = &result,
                              .symbolName = symbol,
                              .correlationId = call->correlation,
                              .correlationData = &call->correlation_data};
    int cause = errno;

    symbol[0] = '\0';
    if (call->kernel)
        name_kernel(call->kernel, symbol);
    calls_in_callback = true;
    call->told->callback(call->told->userdata, call->domain, call->id, &data);
    calls_in_callback = false;
    errno = cause;
}

static msptiResult switch_ids(uint32_t enable, msptiSubscriberHandle subscriber,
                              msptiCallbackDomain domain, uint64_t ids)
{
    msptiSubscriberHandle present = calls_subscriber;

    if (!host_is_interposed()) {
        log_error("msPTI's callbacks need libmspti.so in LD_PRELOAD.");
        return MSPTI_ERROR_WITHOUT_LD_PRELOAD;
    }
    if (!present)
        return MSPTI_SUCCESS;
    if (subscriber != present || ids == 0 ||
        (domain != MSPTI_CB_DOMAIN_RUNTIME && domain != MSPTI_CB_DOMAIN_HCCL))
        return MSPTI_ERROR_INVALID_PARAMETER;
    if (enable)
        present->enabled[domain] |= ids;
    else
        present->enabled[domain] &= ~ids;
    return MSPTI_SUCCESS;
}

msptiResult msptiEnableCallback(uint32_t enable, msptiSubscriberHandle subscriber,
                                msptiCallbackDomain domain, msptiCallbackId cbid)
{
    return switch_ids(enable, subscriber, domain, cbid < ID_LIMIT ? UINT64_C(1) << cbid : 0);
}

msptiResult msptiEnableDomain(uint32_t enable, msptiSubscriberHandle subscriber,
                              msptiCallbackDomain domain)
{
    return switch_ids(enable, subscriber, domain, UINT64_MAX);
}
