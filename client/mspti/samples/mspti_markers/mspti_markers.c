/* Records mstx marks and ranges, on the host and on a stream, and leaves one domain out. */
#include "../common/sample.h"

#include <mstx/ms_tools_ext.h>

int main(void)
{
    aclrtStream stream = sample_open();
    msptiSubscriberHandle subscriber = sample_subscribe(sample_print);
    mstxDomainHandle_t model = mstxDomainCreateA("model");
    mstxDomainHandle_t details = mstxDomainCreateA("model.details");

    CHECK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_MARKER));
    CHECK(msptiActivityDisableMarkerDomain("model.details"));
    mstxMarkA("ready", NULL);
    mstxRangeId range = mstxDomainRangeStartA(model, "add", stream);
    mstxDomainMarkA(details, "not recorded", NULL);
    sample_add(stream);
    mstxDomainRangeEnd(model, range);
    CHECK(aclrtSynchronizeStream(stream));
    mstxDomainDestroy(details);
    mstxDomainDestroy(model);
    sample_close(stream);
    sample_unsubscribe(subscriber);
    return 0;
}
