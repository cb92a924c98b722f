/*
 * Devices and their profiling channels, the same for profd and for the probe, and for real and
 * software devices. Any call may block in the driver for a minute. An `index` is the calling
 * process's own number for a device; in a container it differs from the physical id.
 */
#pragma once

#include "common/ascend/driver_abi.h"
#include "common/error.h"

#include <stddef.h>
#include <stdint.h>

enum {
    HAL_MAX_DEVICES = DRIVER_MAX_DEVICES,
    HAL_MAX_CHANNELS = 32, /* in one capture */
    HAL_MAX_DELIVERY = 64 << 10,
};

struct hal_device {
    uint32_t index;
    uint32_t physical;
    uint32_t chip;
    char soc[32];
    bool simulated;
    uint32_t driver_version;
    uint32_t counter_khz;
    uint32_t core_mhz;
    uint32_t cube_cores;
    uint32_t vector_cores;
    uint32_t ai_cpus;
    uint32_t first_ai_cpu;
    uint32_t ai_cpu_bitmap;
    uint32_t control_cpus;
    uint32_t ts_cpus;
};

/* One instant on the host's and the device's clocks. */
struct hal_anchor {
    int64_t host_raw_ns;
    uint64_t device_ticks;
    uint64_t device_raw_ns;
};

struct hal_channel {
    uint32_t id;
    bool peripheral;
    uint32_t period_ms;
    uint32_t record_size; /* deliveries are whole records; 0 for lines of text */
    uint32_t user_data_size;
    uint8_t user_data[DRIVER_MAX_USER_DATA];
};

/* Called on the capture's own thread, until hal_capture_stop returns. */
struct hal_sink {
    void (*deliver)(void *context, uint32_t channel, const void *data, size_t size);
    void (*fail)(void *context, const struct error *error); /* at most once */
    void *context;
};

struct hal_capture;

/*
 * Loads the driver's library, once. With a NULL path: the one that the process already has, else
 * the system's. ERROR_NOT_FOUND if there is none.
 */
bool hal_load(const char *path, struct error *error);

bool hal_list(uint32_t indexes[HAL_MAX_DEVICES], uint32_t *count, struct error *error);
bool hal_describe(uint32_t index, struct hal_device *device, struct error *error);
bool hal_anchor(const struct hal_device *device, struct hal_anchor *anchor, struct error *error);

/* Both are 0 if the driver does not say. */
uint32_t hal_current_mhz(const struct hal_device *device);
uint32_t hal_memory_maker(const struct hal_device *device);

/*
 * Returns once every channel is armed; otherwise none is. ERROR_BUSY if another process has one.
 * A channel that is neither offered nor essential is left out, and gives nothing.
 */
struct hal_capture *hal_capture_start(const struct hal_device *device,
                                      const struct hal_channel *channels, size_t count,
                                      struct hal_sink sink, struct error *error);

/* Delivers all that the device has recorded so far. */
void hal_capture_flush(struct hal_capture *capture);

/* Delivers the tail, stops the channels and frees the capture, even if it then fails. */
bool hal_capture_stop(struct hal_capture *capture, struct error *error);
