/* libprofapi.so, to which every CANN component reports. Names of functions are the vendor's. */
#pragma once

#include "common/ascend/driver_abi.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PROFAPI_LIBRARY "libprofapi.so"

enum profapi_module {
    PROFAPI_MODULE_HCCL = 3,
    PROFAPI_MODULE_RUNTIME = 7,
    PROFAPI_MODULE_AI_CPU = 36,
    PROFAPI_MODULE_GE = 45,
    PROFAPI_MODULE_ACL = 48,
};

enum profapi_hook {
    PROFAPI_HOOK_COMPACT = 4,
    PROFAPI_HOOK_ADDITIONAL = 5,
    PROFAPI_HOOK_API = 9,
    PROFAPI_HOOK_EVENT = 10,
    PROFAPI_HOOK_TYPE_NAME = 11,
    PROFAPI_HOOK_HASH = 12,
    PROFAPI_HOOK_COUNTER_TICKS = 13,
    PROFAPI_HOOK_DEVICE_STATE = 16,
};

/* Where the settings that a component passes to MsprofInit come from. */
enum profapi_init {
    PROFAPI_INIT_ACL_JSON = 1, /* the text of the "profiler" object */
    PROFAPI_INIT_GRAPH_OPTIONS = 2,
    PROFAPI_INIT_NO_SETTINGS = 0xff,
};

struct profapi_graph_options {
    char job[2048];
    char options[2048]; /* JSON, as PROFILING_OPTIONS */
};

enum profapi_action {
    PROFAPI_INIT = 0,
    PROFAPI_START = 1,
    PROFAPI_STOP = 2,
    PROFAPI_FINALIZE = 3,
};

#define PROFAPI_ACL_API UINT64_C(0x1)
#define PROFAPI_TASK_TIME_L1 UINT64_C(0x2)
#define PROFAPI_AI_CORE_METRICS UINT64_C(0x4)
#define PROFAPI_AI_CPU UINT64_C(0x8)
#define PROFAPI_L2_CACHE UINT64_C(0x10)
#define PROFAPI_HCCL UINT64_C(0x20)
#define PROFAPI_TRAINING_TRACE UINT64_C(0x40)
#define PROFAPI_MSPROFTX UINT64_C(0x80)
#define PROFAPI_RUNTIME_API UINT64_C(0x100)
#define PROFAPI_GE_API_L0 UINT64_C(0x200)
#define PROFAPI_TASK_TIME_L0 UINT64_C(0x800)
#define PROFAPI_TASK_MEMORY UINT64_C(0x1000)
#define PROFAPI_TASK_TIME_L2 UINT64_C(0x2000)
#define PROFAPI_OP_ATTRIBUTES UINT64_C(0x4000)
#define PROFAPI_TASK_TIME_L3 UINT64_C(0x8000)
#define PROFAPI_GE_API_L1 UINT64_C(0x1000000)
#define PROFAPI_RUNTIME_TRACE UINT64_C(0x4000000)
#define PROFAPI_TS_TIMELINE UINT64_C(0x8000000)
#define PROFAPI_VECTOR_CORE_METRICS UINT64_C(0x20000000)
#define PROFAPI_KERNEL_STAMPS (UINT64_C(1) << 32)
#define PROFAPI_MODEL_LOAD (UINT64_C(1) << 63)

#define PROFAPI_NO_MODEL UINT32_MAX

enum {
    PROFAPI_KIND_SWITCH = 1 /* a handler's first argument when it is given a profapi_command */
};

struct profapi_command {
    uint64_t switches;
    uint64_t high_switches;
    uint32_t device_count;
    uint32_t devices[DRIVER_MAX_DEVICES];
    uint32_t model;
    uint32_t action;
    uint32_t cache;
    uint32_t path_length;
    uint32_t storage_limit_mb;
    uint32_t settings_length;
    char path[1024];
    char settings[4096];
};

struct profapi_device_state {
    uint32_t chip;
    uint32_t device;
    bool open;
};

_Static_assert(sizeof(struct profapi_command) == 5424, "the runtime refuses any other length");
_Static_assert(sizeof(struct profapi_device_state) == 12, "device state hook");

typedef int32_t (*profapi_handler)(uint32_t kind, void *data, uint32_t length);

/* The id of a string. Bytes count as unsigned on every host; readers never recompute an id. */
static inline uint64_t profapi_hash(const char *text, size_t length)
{
    uint32_t high = 0;
    uint32_t low = 0;

    for (size_t i = 0; i < length; i++) {
        high = high * 29 + (unsigned char)text[i];
        low = low * 131 + (unsigned char)text[i];
    }
    return (uint64_t)high << 32 | low;
}

#pragma GCC visibility push(default)
int32_t MsprofInit(uint32_t source, void *settings, uint32_t length);
int32_t MsprofFinalize(void);
int32_t MsprofRegisterCallback(uint32_t module, profapi_handler handler);
int32_t MsprofRegisterProfileCallback(int32_t hook, void *function, uint32_t length);
int32_t MsprofNotifySetDevice(uint32_t chip, uint32_t device, bool open);
int32_t MsprofReportApi(uint32_t aging, const void *record);
int32_t MsprofReportEvent(uint32_t aging, const void *record);
int32_t MsprofReportCompactInfo(uint32_t aging, const void *record, uint32_t length);
int32_t MsprofReportAdditionalInfo(uint32_t aging, const void *record, uint32_t length);
int32_t MsprofReportBatchAdditionalInfo(uint32_t aging, const void *records, uint32_t length);
int32_t MsprofReportData(uint32_t module, uint32_t type, void *data, uint32_t length);
int32_t MsprofRegTypeInfo(uint16_t level, uint32_t type, const char *name);
uint64_t MsprofGetHashId(const char *text, size_t length);
uint64_t MsprofStr2Id(const char *text, size_t length);
uint64_t MsprofSysCycleTime(void);
int32_t profSetProfCommand(void *command, uint32_t length);
#pragma GCC visibility pop
