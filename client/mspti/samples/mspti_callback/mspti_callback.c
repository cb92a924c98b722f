/* Times each runtime call from its two callbacks. */
#include "../common/sample.h"

#include <stdio.h>
#include <time.h>

static uint64_t now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000UL + now.tv_nsec;
}

static void time_call(void *output, msptiCallbackDomain domain, msptiCallbackId id,
                      const msptiCallbackData *call)
{
    if (call->callbackSite == MSPTI_API_ENTER) {
        fprintf(output, "%s func enter\n", call->functionName);
        if (domain == MSPTI_CB_DOMAIN_RUNTIME && id == MSPTI_CBID_RUNTIME_LAUNCH)
            fprintf(output, "  kernel: %s\n", call->symbolName);
        *call->correlationData = now_ns();
        return;
    }
    uint64_t took = now_ns() - *call->correlationData;

    fprintf(output, "  correlationId: %lu, result: %d, ns: %lu\n%s func exit\n",
            call->correlationId, *(const int32_t *)call->functionReturnValue, took,
            call->functionName);
}

int main(void)
{
    aclrtStream stream = sample_open();
    msptiSubscriberHandle subscriber;

    CHECK(msptiSubscribe(&subscriber, time_call, stdout));
    CHECK(msptiEnableDomain(1, subscriber, MSPTI_CB_DOMAIN_RUNTIME));
    sample_add(stream);
    sample_close(stream);
    CHECK(msptiUnsubscribe(subscriber));
    return 0;
}
