/* The faults that simctl sets on one device. All zeros is a healthy device. */
#pragma once

#include "common/ascend/driver_abi.h"

#include <stdint.h>

/* The driver calls that can be made to hang or fail. */
#define FAULT_CALLS(X)                                                                             \
    X(GET_CHANNELS, prof_drv_get_channels)                                                         \
    X(START, prof_drv_start)                                                                       \
    X(POLL, prof_channel_poll)                                                                     \
    X(READ, prof_channel_read)                                                                     \
    X(FLUSH, halProfDataFlush)                                                                     \
    X(STOP, prof_stop)                                                                             \
    X(DEVICE_COUNT, drvGetDevNum)                                                                  \
    X(DEVICE_IDS, drvGetDevIDs)                                                                    \
    X(PHYSICAL_ID, drvDeviceGetPhyIdByIndex)                                                       \
    X(LOGICAL_ID, drvDeviceGetIndexByPhyId)                                                        \
    X(INFO, halGetDeviceInfo)                                                                      \
    X(INFO_BUFFER, halGetDeviceInfoByBuff)                                                         \
    X(SOC_VERSION, halGetSocVersion)                                                               \
    X(CHIP_INFO, halGetChipInfo)

enum fault_call {
#define X(id, function) CALL_##id,
    FAULT_CALLS(X)
#undef X
    CALL_COUNT
};

struct faults {
    uint32_t own_tasks_only; /* a channel shows only the tasks of the process that started it */
    uint32_t vanished;
    uint32_t stall_reads; /* the host ring fills but nothing can be read */
    uint32_t slow_stop_ms;
    uint32_t ring_bytes; /* 0: the real driver's size */
    struct {
        uint32_t hangs;
        int32_t result; /* returned instead of doing the call, unless 0 */
    } calls[CALL_COUNT];
    uint8_t muted[DRIVER_MAX_CHANNELS];
    uint8_t withheld[DRIVER_MAX_CHANNELS]; /* not offered */
    uint64_t seal;
};
