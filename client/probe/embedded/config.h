/* What aclprofCreateConfig makes. */
#pragma once

#include <acl/acl_prof.h>

struct aclprofConfig {
    uint64_t devices; /* by the driver's ids */
    uint64_t bits;
    uint32_t metrics;
};
