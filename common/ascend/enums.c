#include "common/ascend/enums.h"

#include "common/ascend/device_layouts.h"
#include "common/macros.h"

#include <stddef.h>

struct named_value {
    uint32_t value;
    const char *name;
};

/* clang-format off */
static const char *const acl_modules[] = {
    [1] = "ACL_OP", "ACL_MODEL", "ACL_RTS", "ACL_OTHERS", "ACL_NN", "ACL_ASCENDC", "HOST_HCCL",
    [9] = "ACL_DVPP", "ACL_GRAPH", "ACL_ATB",
};

static const char *const op_task_types[] = {
    "AI_CORE", "AI_CPU", "AI_VECTOR_CORE", "WRITE_BACK", "MIX_AIC", "MIX_AIV", "FFTS_PLUS",
    "DSA_SQE", "DVPP", "COMMUNICATION", "FUSION", "INVALID",
};

static const char *const runtime_task_types[] = {
    "KERNEL_AICORE", "KERNEL_AICPU", "EVENT_RECORD", "EVENT_WAIT", [5] = "MEMCPY_ASYNC",
    "MAINTENANCE", "CREATE_STREAM", [12] = "MODEL_MAINTAINCE", "MODEL_EXECUTE", "NOTIFY_WAIT",
    "NOTIFY_RECORD", "RDMA_SEND", [18] = "STREAM_SWITCH", "STREAM_ACTIVE", [23] = "PROFILER_TRACE",
    "EVENT_RESET", "RDMA_DB_SEND", "PROFILER_TRACE_EX", [32] = "MEMSET_ASYNC",
    [50] = "STARS_COMMON", [52] = "FFTS_PLUS", "CMO", [64] = "PROFILING_ENABLE",
    "PROFILING_DISABLE", "KERNEL_AIVEC", "MODEL_END_GRAPH", [72] = "HOSTFUNC_CALLBACK",
    [98] = "FLIP_TASK", [107] = "KERNEL_FUSION", "KERNEL_MIX_AIC", "KERNEL_MIX_AIV",
};

static const char *const data_types[] = {
    "FLOAT", "FLOAT16", "INT8", "INT32", "UINT8", [6] = "INT16", "UINT16", "UINT32", "INT64",
    "UINT64", "DOUBLE", "BOOL", "STRING", "DUAL_SUB_INT8", "DUAL_SUB_UINT8", "COMPLEX64",
    "COMPLEX128", "QINT8", "QINT16", "QINT32", "QUINT8", "QUINT16", "RESOURCE", "STRING_REF",
    "DUAL", "DT_VARIANT", "DT_BF16", "DT_UNDEFINED", "DT_INT4", "DT_UINT1", "DT_INT2", "DT_UINT2",
    "DT_COMPLEX32", "DT_HIFLOAT8", "DT_FLOAT8_E5M2", "DT_FLOAT8_E4M3FN", "DT_FLOAT8_E8M0",
    "DT_FLOAT6_E3M2", "DT_FLOAT6_E2M3", "DT_FLOAT4_E2M1", "DT_FLOAT4_E1M2", "DT_MAX",
    [229] = "NUMBER_TYPE_BEGIN_", "BOOL_", "INT_", "INT8_", "INT16_", "INT32_", "INT64_", "UINT_",
    "UINT8_", "UINT16_", "UINT32_", "UINT64_", "FLOAT_", "FLOAT16_", "FLOAT32_", "FLOAT64_",
    "COMPLEX_", "NUMBER_TYPE_END_",
};

static const char *const formats[] = {
    "NCHW", "NHWC", "ND", "NC1HWC0", "FRACTAL_Z", "NC1C0HWPAD", "NHWC1C0", "FSR_NCHW",
    "FRACTAL_DECONV", "C1HWNC0", "FRACTAL_DECONV_TRANSPOSE", "FRACTAL_DECONV_SP_STRIDE_TRANS",
    "NC1HWC0_C04", "FRACTAL_Z_C04", "CHWN", "FRACTAL_DECONV_SP_STRIDE8_TRANS", "HWCN",
    "NC1KHKWHWC0", "BN_WEIGHT", "FILTER_HWCK", "HASHTABLE_LOOKUP_LOOKUPS", "HASHTABLE_LOOKUP_KEYS",
    "HASHTABLE_LOOKUP_VALUE", "HASHTABLE_LOOKUP_OUTPUT", "HASHTABLE_LOOKUP_HITS", "C1HWNCoC0", "MD",
    "NDHWC", "FRACTAL_ZZ", "FRACTAL_NZ", "NCDHW", "DHWCN", "NDC1HWC0", "FRACTAL_Z_3D", "CN", "NC",
    "DHWNC", "FRACTAL_Z_3D_TRANSPOSE", "FRACTAL_ZN_LSTM", "FRACTAL_Z_G", "RESERVED", "ALL", "NULL",
    "ND_RNN_BIAS", "FRACTAL_ZN_RNN", "NYUV", "NYUV_A", "NCL", "FRACTAL_Z_WINO", "C1HWC0",
    "FRACTAL_NZ_C0_16", "FRACTAL_NZ_C0_32", "FRACTAL_NZ_C0_2", "FRACTAL_NZ_C0_4", "FRACTAL_NZ_C0_8",
    "END", [200] = "UNKNOWN_", "DEFAULT_", "NC1KHKWHWC0_", "ND_", "NCHW_", "NHWC_", "HWCN_",
    "NC1HWC0_", "FRAC_Z_", "C1HWNCOC0_", "FRAC_NZ_", "NC1HWC0_C04_", "FRACTAL_Z_C04_", "NDHWC_",
    "FRACTAL_ZN_LSTM_", "FRACTAL_ZN_RNN_", "ND_RNN_BIAS_", "NDC1HWC0_", "NCDHW_", "FRACTAL_Z_3D_",
    "DHWNC_", "DHWCN_", [255] = "MAX",
};

static const char *const copy_directions[] = {
    "host to host", "host to device", "device to host", "device to device", "managed memory",
    "addr device to device", "host to device ex", "device to host ex",
};

static const char *const sqe_types[] = {
    "AI_CORE", "AI_CPU", "AIV_SQE", "PLACE_HOLDER_SQE", "EVENT_RECORD_SQE", "EVENT_WAIT_SQE",
    "NOTIFY_RECORD_SQE", "NOTIFY_WAIT_SQE", "WRITE_VALUE_SQE", "VQ6_SQE", "TOF_SQE", "SDMA_SQE",
    "VPC_SQE", "JPEGE_SQE", "JPEGD_SQE", "DSA_SQE", "ROCCE_SQE", "PCIE_DMA_SQE", "HOST_CPU_SQE",
    "CDQM_SQE", "C_CORE_SQE",
};

static const char *const sub_task_types[] = {
    "AIC", "AIV", [3] = "Notify Wait", "Notify Record", "Write Value", "MIX_AIC", "MIX_AIV", "SDMA",
    "Data Context", "Invalidate Data Context", "Writeback Data Context", "AI_CPU", "Load Context",
    [15] = "DSA",
};

static const char *const hccl_data_types[] = {
    "INT8", "INT16", "INT32", "FP16", "FP32", "INT64", "UINT64", "UINT8", "UINT16", "UINT32",
    "FP64", "BFP16", "INT128", [14] = "HIF8", "FP8E4M3", "FP8E5M2", "FP8E8M0",
};

static const char *const hccl_links[] = {
    "ON_CHIP", "HCCS", "PCIE", "ROCE", "SIO", "HCCS_SW", "STANDARD_ROCE", "UB", "UBoE",
};

static const char *const hccl_transports[] = {
    "SDMA", "RDMA", "LOCAL", "UB", "ROCE",
};

static const char *const hccl_rdma_types[] = {
    "RDMA_SEND_NOTIFY", "RDMA_SEND_PAYLOAD",
};

static const char *const mark_events[] = {"marker", "push/pop", "start/end", "marker_ex"};

static const char *const modules[] = {
    "SLOG", "IDEDD", "SCC", "HCCL", "FMK", "CCU", "DVPP", "RUNTIME", "CCE", "HDC", "DRV", "NET",
    [22] = "DEVMM", "KERNEL", "LIBMEDIA", "CCECPU",
    [27] = "ROS", "HCCP", "ROCE", "TEFUSION", "PROFILING", "DP", "APP", "TS", "TSDUMP", "AICPU",
    "LP", "TDT", "FE", "MD", "MB", "ME", "IMU", "IMP", "GE",
    [47] = "CAMERA", "ASCENDCL", "TEEOS", "ISP", "SIS", "HSM", "DSS", "PROCMGR", "BBOX",
    "AIVECTOR", "TBE", "FV",
    [60] = "TUNE", "HSS", "FFTS", "OP", "UDF", "HICAID", "TSYNC", "AUDIO", "TPRT",
    "ASCENDCKERNEL", "ASYS", "ATRACE", "RTC", "SYSMONITOR", "AMP", "ADETECT", "MBUFF", "CUSTOM",
};

static const struct named_value levels[] = {
    {5000, "runtime"}, {5500, "communication"}, {6000, "aicpu"}, {10000, "node"}, {15000, "model"},
    {20000, "acl"}, {20500, "msproftx"}, {25000, "pta"}, {30000, "pytorch"}, {0},
};

static const struct named_value v6_sqe_types[] = {
    {1, "AIV_SQE"}, {2, "FUSION_SQE"}, {4, "AICPU_H_SQE"}, {5, "AICPU_D_SQE"}, {9, "UBDMA_SQE"},
    {10, "ASYNCDMA_SQE"}, {15, "CMO_SQE"}, {16, "CCU_SQE"}, {20, "CONDITION_SQE"}, {21, "END_SQE"},
    {0},
};

static const struct named_value hccl_values[] = {
    {HCCL_RESERVED, "RESERVED"}, {HCCL_NOT_REPORTED, "N/A"}, {HCCL_INVALID, "INVALID_TYPE"}, {0},
};

#define NAMES(list) list, COUNT_OF(list)
#define ALSO(value, name) (const struct named_value[]){{value, name}, {0}}
/* clang-format on */

static const struct {
    const char *const *names;
    size_t count;
    const struct named_value *exceptions; /* they win over `names`; up to the first with no name */
} enums[] = {
    [ASCEND_LEVEL] = {NULL, 0, levels},
    [ASCEND_ACL_MODULE] = {NAMES(acl_modules), NULL},
    [ASCEND_OP_TASK_TYPE] = {NAMES(op_task_types), ALSO(OP_TASK_HCCL_AI_CPU, "HCCL_AI_CPU")},
    [ASCEND_RUNTIME_TASK_TYPE] = {NAMES(runtime_task_types), ALSO(600, "KERNEL_SIMT")},
    [ASCEND_DATA_TYPE] = {NAMES(data_types), ALSO(UINT32_MAX, "UNDEFINED")},
    [ASCEND_FORMAT] = {NAMES(formats), ALSO(UINT32_MAX, "UNDEFINED")},
    [ASCEND_COPY_DIRECTION] = {NAMES(copy_directions), ALSO(COPY_DIRECTION_OTHER, "other")},
    [ASCEND_SQE_HWTS] = {NAMES(sqe_types), ALSO(SQE_HWTS_SDMA, "SDMA_SQE")},
    [ASCEND_SQE_STARS] = {NAMES(sqe_types), NULL},
    [ASCEND_SQE_V6] = {NAMES(sqe_types), v6_sqe_types},
    [ASCEND_SUB_TASK_TYPE] = {NAMES(sub_task_types), NULL},
    [ASCEND_HCCL_DATA_TYPE] = {NAMES(hccl_data_types), hccl_values},
    [ASCEND_HCCL_LINK] = {NAMES(hccl_links), hccl_values},
    [ASCEND_HCCL_TRANSPORT] = {NAMES(hccl_transports), hccl_values},
    [ASCEND_HCCL_RDMA_TYPE] = {NAMES(hccl_rdma_types), hccl_values},
    [ASCEND_MARK_EVENT] = {NAMES(mark_events), NULL},
    [ASCEND_MODULE] = {NAMES(modules), NULL},
};

const char *ascend_enum_name(enum ascend_enum which, uint32_t value)
{
    for (const struct named_value *named = enums[which].exceptions; named && named->name; named++)
        if (named->value == value)
            return named->name;
    return value < enums[which].count ? enums[which].names[value] : NULL;
}

enum ascend_enum ascend_sqe_enum(const struct chip *chip)
{
    return chip->family == CHIP_FAMILY_HWTS ? ASCEND_SQE_HWTS
           : chip->family == CHIP_FAMILY_V6 ? ASCEND_SQE_V6
                                            : ASCEND_SQE_STARS;
}
