/* The names of the numbers in host and device records. */
#pragma once

#include "common/ascend/chips.h"

enum ascend_enum {
    ASCEND_LEVEL,
    ASCEND_ACL_MODULE, /* the upper half of an acl call's type */
    ASCEND_OP_TASK_TYPE,
    ASCEND_RUNTIME_TASK_TYPE,
    ASCEND_DATA_TYPE,
    ASCEND_FORMAT,
    ASCEND_COPY_DIRECTION,
    ASCEND_SQE_HWTS,
    ASCEND_SQE_STARS,
    ASCEND_SQE_V6,
    ASCEND_SUB_TASK_TYPE,
    ASCEND_HCCL_DATA_TYPE,
    ASCEND_HCCL_LINK,
    ASCEND_HCCL_TRANSPORT,
    ASCEND_HCCL_RDMA_TYPE,
    ASCEND_MARK_EVENT,
    ASCEND_MODULE, /* that holds device memory */
};

enum op_task_type {
    OP_TASK_AI_CORE = 0,
    OP_TASK_AI_CPU = 1,
    OP_TASK_VECTOR_CORE = 2,
    OP_TASK_WRITE_BACK = 3,
    OP_TASK_MIX_AIC = 4,
    OP_TASK_MIX_AIV = 5,
    OP_TASK_FFTS_PLUS = 6,
    OP_TASK_COMMUNICATION = 9,
    OP_TASK_INVALID = 11,
    OP_TASK_HCCL_AI_CPU = 256,
};

/* The four HCCL enums share the last three values. Records hold HCCL_INVALID as all ones. */
enum hccl_value {
    HCCL_LINK_ON_CHIP = 0,
    HCCL_LINK_HCCS = 1,
    HCCL_LINK_PCIE = 2,
    HCCL_LINK_ROCE = 3,
    HCCL_LINK_SIO = 4,
    HCCL_LINK_HCCS_SW = 5,
    HCCL_TRANSPORT_SDMA = 0,
    HCCL_TRANSPORT_RDMA = 1,
    HCCL_TRANSPORT_LOCAL = 2,
    HCCL_RDMA_NOTIFY = 0,
    HCCL_RDMA_PAYLOAD = 1,
    HCCL_RESERVED = 255,
    HCCL_NOT_REPORTED = 65534,
    HCCL_INVALID = 65535,
};

enum {
    COPY_DIRECTION_OTHER = 65535
};

/* NULL for a value that has no name. */
const char *ascend_enum_name(enum ascend_enum which, uint32_t value);

enum ascend_enum ascend_sqe_enum(const struct chip *chip);
