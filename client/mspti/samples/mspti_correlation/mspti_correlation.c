/* Joins each kernel to the operator that launched it, and to a step that this program numbers. */
#include "../common/sample.h"

#include <stdio.h>

#define STEP_KIND MSPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0

enum {
    STEPS = 2,
    MOST_IDS = 1024,
};

/* By correlation id. Records come in any order, so they are copied until all are there. */
static struct launch {
    msptiActivityExternalCorrelation step;
    msptiActivityApi api;
    msptiActivityKernel kernel;
} launches[MOST_IDS];

static void keep(const msptiActivity *record)
{
    const msptiActivityExternalCorrelation *step = (const void *)record;
    const msptiActivityApi *api = (const void *)record;
    const msptiActivityKernel *kernel = (const void *)record;

    if (record->kind == MSPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION)
        launches[step->correlationId % MOST_IDS].step = *step;
    else if (record->kind == MSPTI_ACTIVITY_KIND_API)
        launches[api->correlationId % MOST_IDS].api = *api;
    else if (record->kind == MSPTI_ACTIVITY_KIND_KERNEL)
        launches[kernel->correlationId % MOST_IDS].kernel = *kernel;
}

static void print_launch(const struct launch *launch)
{
    printf("Step %lu: the kernel began %ld ns after its launch.\n", launch->step.externalId,
           (int64_t)(launch->kernel.start - launch->api.start));
    sample_print((const void *)&launch->step);
    sample_print((const void *)&launch->api);
    sample_print((const void *)&launch->kernel);
}

int main(void)
{
    aclrtStream stream = sample_open();
    msptiSubscriberHandle subscriber = sample_subscribe(keep);

    CHECK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_KERNEL));
    CHECK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_API));
    CHECK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION));
    for (uint64_t step = 1, popped; step <= STEPS; step++) {
        CHECK(msptiActivityPushExternalCorrelationId(STEP_KIND, step));
        sample_add(stream);
        CHECK(msptiActivityPopExternalCorrelationId(STEP_KIND, &popped));
    }
    sample_close(stream);
    sample_unsubscribe(subscriber);
    for (const struct launch *launch = launches; launch < launches + MOST_IDS; launch++) {
        if (launch->kernel.name && launch->api.name)
            print_launch(launch);
    }
    return 0;
}
