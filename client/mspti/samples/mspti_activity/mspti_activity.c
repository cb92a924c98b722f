/* Records the calls, the memory and the kernel of one addition. */
#include "../common/sample.h"

int main(void)
{
    aclrtStream stream = sample_open();
    msptiSubscriberHandle subscriber = sample_subscribe(sample_print);

    CHECK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_KERNEL));
    CHECK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_API));
    CHECK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_RUNTIME_API));
    CHECK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_MEMORY));
    CHECK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_MEMCPY));
    CHECK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_MEMSET));
    sample_add(stream);
    sample_close(stream);
    sample_unsubscribe(subscriber);
    return 0;
}
