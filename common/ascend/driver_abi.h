/* The part of libascend_hal.so that a profiler uses. Names of functions are the vendor's. */
#pragma once

#include <stdint.h>

#define DRIVER_LIBRARY "libascend_hal.so"
#define DRIVER_NODE "/dev/davinci_manager"

/* What the software device puts in driver_chip_info.version. */
#define DRIVER_SIMULATED_VERSION "simulated"

enum {
    DRIVER_MAX_DEVICES = 64,
    DRIVER_MAX_CHANNELS = 160,
    DRIVER_MAX_USER_DATA = 128,
    DRIVER_RING_BYTES = (4 << 20) - 4096,
    DRIVER_API_VERSION = 0x072418,
    DRIVER_API_WITH_FREQUENCIES = 0x071905,
};

enum driver_result {
    DRIVER_OK = 0,
    DRIVER_FAILED = -1,
    DRIVER_STOPPED = -4,
    DRIVER_CONFIDENTIAL = -7,
    DRIVER_CHANNEL_HELD = -10,
    DRIVER_NO_SUB_CHANNEL = -11,
    DRIVER_NO_DEVICE = 1,
    DRIVER_BAD_DEVICE = 2,
    DRIVER_BAD_ARGUMENT = 3,
    DRIVER_DEVICE_ERROR = 7,
    DRIVER_NO_ANSWER = 16,
    DRIVER_WRONG_STATE = 30, /* already started, or not started, by this process */
    DRIVER_NO_MEMORY = 40,
    DRIVER_USER_DATA_TOO_LONG = 58,
    DRIVER_NO_BOUND_PROCESS = 115,
    DRIVER_NOT_OFFERED = 0xfffe,
};

enum driver_module {
    DRIVER_MODULE_SYSTEM = 0,
    DRIVER_MODULE_AI_CPU = 1,
    DRIVER_MODULE_CONTROL_CPU = 2,
    DRIVER_MODULE_AI_CORE = 4,
    DRIVER_MODULE_TS_CPU = 5,
    DRIVER_MODULE_VECTOR_CORE = 7,
};

enum driver_info {
    DRIVER_INFO_VERSION = 1, /* the chip id is in bits 8 to 15 */
    DRIVER_INFO_CORE_COUNT = 3,
    DRIVER_INFO_RATED_MHZ = 4,
    DRIVER_INFO_OCCUPANCY = 8,
    DRIVER_INFO_ID = 9,
    DRIVER_INFO_ENDIAN = 11,
    DRIVER_INFO_SYSTEM_COUNTER = 13,
    DRIVER_INFO_MONOTONIC_RAW = 14,
    DRIVER_INFO_HOST_COUNTER_KHZ = 24,
    DRIVER_INFO_DEVICE_COUNTER_KHZ = 25,
    DRIVER_INFO_CURRENT_MHZ = 32,
};

enum driver_channel_kind {
    DRIVER_CHANNEL_TS = 0,
    DRIVER_CHANNEL_PERIPHERAL = 1,
};

struct driver_start {
    uint32_t kind;
    uint32_t period_ms;
    uint32_t real_time;
    void *user_data;
    uint32_t user_data_size;
};

struct driver_ready {
    uint32_t device;
    uint32_t channel;
};

/* The driver fills only `count` and each `id`. */
struct driver_channel_list {
    uint32_t chip;
    uint32_t count;
    struct {
        char name[32];
        uint32_t kind;
        uint32_t id;
    } channels[DRIVER_MAX_CHANNELS];
};

struct driver_chip_info {
    char type[32];
    char name[32];
    char version[32];
};

_Static_assert(sizeof(struct driver_start) == 32, "prof_start_para");
_Static_assert(sizeof(struct driver_channel_list) == 6408, "channel_list_t");
_Static_assert(sizeof(struct driver_chip_info) == 96, "halChipInfo");

#pragma GCC visibility push(default)
int prof_drv_get_channels(unsigned device, struct driver_channel_list *list);
int prof_drv_start(unsigned device, unsigned channel, struct driver_start *start);
int prof_channel_poll(struct driver_ready *ready, int capacity, int timeout_seconds);
int prof_channel_read(unsigned device, unsigned channel, char *buffer, unsigned size);
int halProfDataFlush(unsigned device, unsigned channel, unsigned *waiting);
int prof_stop(unsigned device, unsigned channel);
int drvGetDevNum(uint32_t *count);
int drvGetDevIDs(uint32_t *devices, uint32_t capacity);
int drvDeviceGetPhyIdByIndex(uint32_t device, uint32_t *physical);
int drvDeviceGetIndexByPhyId(uint32_t physical, uint32_t *device);
int halGetDeviceInfo(uint32_t device, int32_t module, int32_t info, int64_t *value);
int halGetDeviceInfoByBuff(uint32_t device, int32_t module, int32_t info, void *buffer,
                           int32_t *size);
int halGetAPIVersion(int *version);
int halGetSocVersion(uint32_t device, char *name, uint32_t size);
int halGetChipInfo(unsigned device, struct driver_chip_info *info);
#pragma GCC visibility pop
