/* What the samples share: a device, an addition on it, buffers, and a line for each record. */
#pragma once

#include <acl/acl.h>
#include <mspti/mspti.h>

/* Ends the program if a call of CANN or msPTI fails. */
#define CHECK(call) sample_check((int)(call), #call)
void sample_check(int code, const char *call);

/* Opens device 0 and returns a stream on it. */
aclrtStream sample_open(void);
void sample_close(aclrtStream stream);

/* Computes a + 1.2 b for eight values, and prints the results. */
void sample_add(aclrtStream stream);

/* Subscribes, and has `take` called for each record when its buffer completes. */
msptiSubscriberHandle sample_subscribe(void (*take)(const msptiActivity *record));
/* Unsubscribes, flushes, and fails if a record was lost. */
void sample_unsubscribe(msptiSubscriberHandle subscriber);

void sample_print(const msptiActivity *record);
