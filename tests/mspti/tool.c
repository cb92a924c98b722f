/* A tool that is preloaded into an unchanged program, and prints every kind of record. */
#include "client/mspti/samples/common/sample.h"

#include <stdio.h>
#include <stdlib.h>

static msptiSubscriberHandle subscriber;

void sample_check(int code, const char *call)
{
    if (code != 0)
        printf("%s gave %d\n", call, code);
}

static void finish(void)
{
    sample_unsubscribe(subscriber);
}

__attribute__((constructor)) static void begin(void)
{
    subscriber = sample_subscribe(sample_print);
    for (int kind = 1; kind < MSPTI_ACTIVITY_KIND_COUNT; kind++)
        CHECK(msptiActivityEnable(kind));
    atexit(finish);
}
