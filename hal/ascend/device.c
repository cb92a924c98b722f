#include "common/ascend/chips.h"
#include "common/clock.h"
#include "common/text.h"
#include "hal/ascend/driver.h"
#include "hal/hal.h"

enum {
    ANCHOR_ATTEMPTS = 8
};

bool hal_list(uint32_t indexes[HAL_MAX_DEVICES], uint32_t *count, struct error *error)
{
    int result = driver.drvGetDevNum(count);

    *count = result == DRIVER_OK ? MIN_OF(*count, HAL_MAX_DEVICES) : 0;
    if (*count > 0)
        result = driver.drvGetDevIDs(indexes, HAL_MAX_DEVICES);
    return result == DRIVER_OK || driver_error(error, result, "Cannot list the devices");
}

/* 0 where the chip has no such unit, which drivers report as an error. */
static uint32_t optional_info(uint32_t index, enum driver_module module, enum driver_info info)
{
    int64_t value = 0;

    return driver.halGetDeviceInfo(index, module, info, &value) == DRIVER_OK ? (uint32_t)value : 0;
}

static void read_names(struct hal_device *device)
{
    struct driver_chip_info info = {0};
    const struct chip *chip = chip_find(device->chip);

    if (driver.halGetChipInfo && driver.halGetChipInfo(device->index, &info) == DRIVER_OK)
        device->simulated =
            strncmp(info.version, DRIVER_SIMULATED_VERSION, sizeof(info.version)) == 0;
    if (!driver.halGetSocVersion ||
        driver.halGetSocVersion(device->index, device->soc, sizeof(device->soc) - 1) != DRIVER_OK)
        text_copy(device->soc, sizeof(device->soc), chip ? chip->name : "unknown");
}

static void read_units(struct hal_device *device)
{
    uint32_t index = device->index;
    const struct chip *chip = chip_find(device->chip);

    if (device->driver_version >= DRIVER_API_WITH_FREQUENCIES)
        device->counter_khz =
            optional_info(index, DRIVER_MODULE_SYSTEM, DRIVER_INFO_DEVICE_COUNTER_KHZ);
    if (device->counter_khz == 0 && chip)
        device->counter_khz = chip->default_counter_khz;
    device->core_mhz = optional_info(index, DRIVER_MODULE_AI_CORE, DRIVER_INFO_RATED_MHZ);
    device->cube_cores = optional_info(index, DRIVER_MODULE_AI_CORE, DRIVER_INFO_CORE_COUNT);
    device->vector_cores = optional_info(index, DRIVER_MODULE_VECTOR_CORE, DRIVER_INFO_CORE_COUNT);
    device->ai_cpus = optional_info(index, DRIVER_MODULE_AI_CPU, DRIVER_INFO_CORE_COUNT);
    device->first_ai_cpu = optional_info(index, DRIVER_MODULE_AI_CPU, DRIVER_INFO_ID);
    device->ai_cpu_bitmap = optional_info(index, DRIVER_MODULE_AI_CPU, DRIVER_INFO_OCCUPANCY);
    device->control_cpus = optional_info(index, DRIVER_MODULE_CONTROL_CPU, DRIVER_INFO_CORE_COUNT);
    device->ts_cpus = optional_info(index, DRIVER_MODULE_TS_CPU, DRIVER_INFO_CORE_COUNT);
}

bool hal_describe(uint32_t index, struct hal_device *device, struct error *error)
{
    int64_t version = 0;
    int api_version = 0;

    *device = (struct hal_device){.index = index};
    int result = driver.drvDeviceGetPhyIdByIndex(index, &device->physical);
    if (result == DRIVER_OK && device->physical >= HAL_MAX_DEVICES)
        return error_set(error, ERROR_DEVICE,
                         "Device %u has the physical id %u; ids above 63, which virtual NPUs have, "
                         "cannot be leased.",
                         index, device->physical);
    if (result == DRIVER_OK)
        result =
            driver.halGetDeviceInfo(index, DRIVER_MODULE_SYSTEM, DRIVER_INFO_VERSION, &version);
    if (result != DRIVER_OK)
        return driver_error(error, result, "Cannot identify device %u", index);

    device->chip = (uint8_t)(version >> 8);
    if (driver.halGetAPIVersion && driver.halGetAPIVersion(&api_version) == DRIVER_OK)
        device->driver_version = (uint32_t)api_version;
    read_names(device);
    read_units(device);
    return true;
}

uint32_t hal_current_mhz(const struct hal_device *device)
{
    int32_t megahertz = 0;
    int32_t size = sizeof(megahertz);

    return driver.halGetDeviceInfoByBuff &&
                   driver.halGetDeviceInfoByBuff(device->index, DRIVER_MODULE_AI_CORE,
                                                 DRIVER_INFO_CURRENT_MHZ, &megahertz,
                                                 &size) == DRIVER_OK
               ? (uint32_t)MAX_OF(megahertz, 0)
               : 0;
}

/* The host time is the middle of the quickest read, which bounds the error by half of that read. */
bool hal_anchor(const struct hal_device *device, struct hal_anchor *anchor, struct error *error)
{
    int64_t quickest = INT64_MAX;

    for (int attempt = 0; attempt < ANCHOR_ATTEMPTS; attempt++) {
        int64_t ticks = 0;
        int64_t raw = 0;
        int64_t before = clock_raw_ns();
        int result = driver.halGetDeviceInfo(device->index, DRIVER_MODULE_SYSTEM,
                                             DRIVER_INFO_SYSTEM_COUNTER, &ticks);
        int64_t took = clock_raw_ns() - before;

        if (result == DRIVER_OK)
            result = driver.halGetDeviceInfo(device->index, DRIVER_MODULE_SYSTEM,
                                             DRIVER_INFO_MONOTONIC_RAW, &raw);
        if (result != DRIVER_OK)
            return driver_error(error, result, "Cannot read the clock of device %u",
                                device->physical);
        if (took < quickest) {
            quickest = took;
            /* The second read sampled about one read's time after the first. */
            *anchor = (struct hal_anchor){before + took / 2, (uint64_t)ticks,
                                          (uint64_t)MAX_OF(raw - took, 0)};
        }
    }
    return true;
}
