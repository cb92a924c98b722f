/* The step calls of acl/acl_prof.h. A step belongs to the task data, so it needs no msproftx. */
#include "acl/acl_prof.h"

#include "client/probe/aclprof_codes.h"
#include "client/probe/markers/trace_point.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

struct aclprofStepInfo {
    uint64_t number;
    bool started;
    bool ended;
};

aclprofStepInfo *aclprofCreateStepInfo(void)
{
    static _Atomic uint64_t last_number;
    aclprofStepInfo *step = calloc(1, sizeof(*step));

    if (step)
        step->number = ++last_number;
    return step;
}

void aclprofDestroyStepInfo(aclprofStepInfo *step)
{
    free(step);
}

/* The tag is the device's point. As the vendor does, this passes on tags that have no name. */
aclError aclprofGetStepTimestamp(aclprofStepInfo *step, aclprofStepTag tag, aclrtStream stream)
{
    if (!step || (tag == ACL_STEP_START && step->started) || (tag == ACL_STEP_END && step->ended))
        return ACLPROF_INVALID_PARAM;
    *(tag == ACL_STEP_START ? &step->started : &step->ended) = true;
    return trace_point_queue(step->number, (uint16_t)tag, stream) == 0 ? ACLPROF_OK
                                                                       : ACLPROF_RUNTIME_FAILED;
}
