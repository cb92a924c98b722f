/* Subscribing, and callbacks on the calling thread before and after runtime and HCCL calls. */
#ifndef MSPTI_CALLBACK_H
#define MSPTI_CALLBACK_H

#include "mspti_cbid.h"
#include "mspti_result.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum {
    MSPTI_CB_DOMAIN_INVALID = 0,
    MSPTI_CB_DOMAIN_RUNTIME = 1,
    MSPTI_CB_DOMAIN_HCCL = 2,
    MSPTI_CB_DOMAIN_SIZE = 3,
    MSPTI_CB_DOMAIN_FORCE_INT = 0x7fffffff
} msptiCallbackDomain;

/* An msptiCallbackIdRuntime or msptiCallbackIdHccl. */
typedef uint32_t msptiCallbackId;

typedef enum {
    MSPTI_API_ENTER = 0,
    MSPTI_API_EXIT = 1,
    MSPTI_API_CBSITE_FORCE_INT = 0x7fffffff
} msptiApiCallbackSite;

/* No pointer in it is NULL. All but functionName end with the callback. */
typedef struct {
    msptiApiCallbackSite callbackSite;
    const char *functionName;
    const void *functionParams;      /* a struct whose members are the arguments, in order */
    const void *functionReturnValue; /* an int32_t, which is 0 on entry */
    const char *symbolName;          /* a launch's kernel, if the runtime names it; else empty */
    uint64_t correlationId;          /* also in the activity records of this call */
    uint64_t reserved1;
    uint64_t reserved2;
    uint64_t *correlationData; /* 0 on entry; what is stored there is still there on exit */
} msptiCallbackData;

/* Calls that it makes itself raise no callback. */
typedef void (*msptiCallbackFunc)(void *userdata, msptiCallbackDomain domain, msptiCallbackId cbid,
                                  const msptiCallbackData *cbdata);

struct msptiSubscriber_st;
typedef struct msptiSubscriber_st *msptiSubscriberHandle;

/*
 * One subscriber a process. It takes every device that the process has open, or none, and then each
 * that it opens. `callback` may be NULL.
 */
msptiResult msptiSubscribe(msptiSubscriberHandle *subscriber, msptiCallbackFunc callback,
                           void *userdata);

/* Ends recording and gives the devices back. msptiActivityFlushAll then delivers what is left. */
msptiResult msptiUnsubscribe(msptiSubscriberHandle subscriber);

/* Both need libmspti.so in LD_PRELOAD, and do nothing while there is no subscriber. */
msptiResult msptiEnableCallback(uint32_t enable, msptiSubscriberHandle subscriber,
                                msptiCallbackDomain domain, msptiCallbackId cbid);
msptiResult msptiEnableDomain(uint32_t enable, msptiSubscriberHandle subscriber,
                              msptiCallbackDomain domain);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
