/* The driver calls that describe devices. */
#include "common/clock.h"
#include "common/text.h"
#include "hal/sim/driver/driver.h"
#include "hal/sim/machine/chip.h"

#include <pthread.h>

#define CHIP_TYPE "Ascend"

static int enter_with(unsigned device, enum fault_call call, const void *output)
{
    return output ? driver_enter(device, call) : DRIVER_BAD_ARGUMENT;
}

/* Calls that name no device follow the faults of the first. */
static int enter_machine(enum fault_call call, const void *output)
{
    struct faults faults;

    return output ? driver_enter_host_side(0, call, &faults) : DRIVER_BAD_ARGUMENT;
}

int drvGetDevNum(uint32_t *count)
{
    int result = enter_machine(CALL_DEVICE_COUNT, count);

    if (result == DRIVER_OK)
        *count = driver_get()->device_count;
    return result;
}

int drvGetDevIDs(uint32_t *devices, uint32_t capacity)
{
    int result = enter_machine(CALL_DEVICE_IDS, devices);

    if (result != DRIVER_OK)
        return result;
    if (capacity < driver_get()->device_count)
        return DRIVER_BAD_ARGUMENT;
    for (unsigned device = 0; device < driver_get()->device_count; device++)
        devices[device] = device;
    return DRIVER_OK;
}

int drvDeviceGetPhyIdByIndex(uint32_t device, uint32_t *physical)
{
    int result = enter_with(device, CALL_PHYSICAL_ID, physical);

    if (result == DRIVER_OK)
        *physical = driver_get()->physical[device];
    return result;
}

int drvDeviceGetIndexByPhyId(uint32_t physical, uint32_t *device)
{
    const struct driver *driver = driver_get();
    unsigned found = 0;

    while (found < driver->device_count && driver->physical[found] != physical)
        found++;
    int result = enter_with(found, CALL_LOGICAL_ID, device);
    if (result == DRIVER_OK)
        *device = found;
    return result;
}

static int64_t host_counter_khz;

static void measure_host_counter(void)
{
    const int64_t span_ns = 20 * NS_PER_MS;
    int64_t start_ns = clock_raw_ns();
    uint64_t start = clock_ticks();

    while (clock_raw_ns() - start_ns < span_ns)
        clock_sleep_ns(span_ns);
    int64_t elapsed_ns = clock_raw_ns() - start_ns;
    host_counter_khz = (int64_t)((double)(clock_ticks() - start) * NS_PER_MS / elapsed_ns);
}

static int read_clock(unsigned physical, int32_t info, int64_t *value)
{
    static pthread_once_t measured = PTHREAD_ONCE_INIT;

    switch (info) {
    case DRIVER_INFO_SYSTEM_COUNTER:
        *value = (int64_t)driver_ticks(physical, clock_raw_ns());
        return DRIVER_OK;
    case DRIVER_INFO_MONOTONIC_RAW:
        *value = (int64_t)sim_device_ns(physical, clock_raw_ns());
        return DRIVER_OK;
    case DRIVER_INFO_HOST_COUNTER_KHZ:
        pthread_once(&measured, measure_host_counter);
        *value = host_counter_khz;
        return DRIVER_OK;
    default:
        return DRIVER_NOT_OFFERED;
    }
}

int halGetDeviceInfo(uint32_t device, int32_t module, int32_t info, int64_t *value)
{
    int result = enter_with(device, CALL_INFO, value);

    if (result != DRIVER_OK || sim_chip_constant(driver_chip(), module, info, value))
        return result;
    if (module != DRIVER_MODULE_SYSTEM)
        return DRIVER_NOT_OFFERED;
    return read_clock(driver_get()->physical[device], info, value);
}

int halGetDeviceInfoByBuff(uint32_t device, int32_t module, int32_t info, void *buffer,
                           int32_t *size)
{
    const int32_t mhz = (int32_t)driver_chip()->core_mhz;
    int result = enter_with(device, CALL_INFO_BUFFER, buffer);

    if (result != DRIVER_OK)
        return result;
    if (module != DRIVER_MODULE_AI_CORE || info != DRIVER_INFO_CURRENT_MHZ)
        return DRIVER_NOT_OFFERED;
    if (!size || *size < (int32_t)sizeof(mhz))
        return DRIVER_BAD_ARGUMENT;
    memcpy(buffer, &mhz, sizeof(mhz));
    *size = sizeof(mhz);
    return DRIVER_OK;
}

int halGetAPIVersion(int *version)
{
    if (!version)
        return DRIVER_BAD_ARGUMENT;
    *version = DRIVER_API_VERSION;
    return DRIVER_OK;
}

int halGetSocVersion(uint32_t device, char *name, uint32_t size)
{
    int result = enter_with(device, CALL_SOC_VERSION, name);

    if (result == DRIVER_OK && (size == 0 || !text_copy(name, size, driver_chip()->soc)))
        return DRIVER_BAD_ARGUMENT;
    return result;
}

int halGetChipInfo(unsigned device, struct driver_chip_info *info)
{
    int result = enter_with(device, CALL_CHIP_INFO, info);

    if (result == DRIVER_OK) {
        *info = (struct driver_chip_info){CHIP_TYPE, "", DRIVER_SIMULATED_VERSION};
        text_copy(info->name, sizeof(info->name), driver_chip()->soc + strlen(CHIP_TYPE));
    }
    return result;
}
