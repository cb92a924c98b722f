/* What the calls of acl/acl_prof.h return. The numbers are the vendor's. */
#pragma once

enum aclprof_code {
    ACLPROF_OK = 0,
    ACLPROF_FAILED = -1,
    ACLPROF_INVALID_PARAM = 100000,
    ACLPROF_RUNTIME_FAILED = 500002,
};
