/* A profiler's commands to the runtime, ACL, the operator layer and HCCL, and what they turn on. */
#pragma once

#include "common/ascend/profapi_abi.h"
#include "hal/sim/runtime/runtime.h"

enum record_switch {
    SWITCH_ACL_API,
    SWITCH_RUNTIME_API, /* also memcpy_info */
    SWITCH_TASK_TRACK,  /* also flips */
    SWITCH_CACHE,
    SWITCH_AI_CPU,
    SWITCH_KERNEL_STAMPS,
    SWITCH_NODE_LAUNCH,
    SWITCH_NODE_INFO,
    SWITCH_NODE_ATTRIBUTES,
    SWITCH_NODE_MEMORY,
    SWITCH_GRAPH_API,
    SWITCH_GRAPH_API_DETAIL,
    SWITCH_HCCL_API,
    SWITCH_HCCL_LAUNCH,
    SWITCH_HCCL_INFO,
    SWITCH_COUNT
};

bool switch_is_on(enum record_switch which);
/* How often it has been turned on. */
unsigned switch_starts(enum record_switch which);

/* Offers the module's handler to libprofapi, once. */
void switches_register(enum profapi_module module);
/* What that handler does with a command. */
int32_t switches_obey(enum profapi_module module, const void *data, uint32_t length);

/* A start for a device that is not open is remembered. The caller does not hold the lock. */
void switches_device_opened(struct device *device);
void switches_device_closing(struct device *device);
