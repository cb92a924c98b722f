#include "client/probe/embedded/config.h"

#include "client/probe/aclprof_codes.h"
#include "client/probe/symbols.h"
#include "common/log.h"
#include "hal/hal.h"
#include "proto/protocol.h"

#include <stdlib.h>

/* The runtime renumbers devices by ASCEND_RT_VISIBLE_DEVICES; one that cannot say so does not. */
static bool find_device(uint32_t number, uint32_t *id, struct error *error)
{
    int32_t (*translate)(int32_t, uint32_t *) =
        symbols_find_runtime("rtGetVisibleDeviceIdByLogicDeviceId");
    uint32_t present[HAL_MAX_DEVICES];
    uint32_t count;

    *id = number;
    if (!hal_load(NULL, error) || !hal_list(present, &count, error))
        return false;
    if (number < HAL_MAX_DEVICES && (!translate || translate((int32_t)number, id) == 0)) {
        for (uint32_t i = 0; i < count; i++) {
            if (present[i] == *id && *id < HAL_MAX_DEVICES)
                return true;
        }
    }
    return error_set(error, ERROR_INVALID,
                     "There is no device %u here. Name devices as for aclrtSetDevice.", number);
}

static bool read_devices(const uint32_t *list, uint32_t count, uint64_t *devices,
                         struct error *error)
{
    if (count > 0 && !list)
        return error_set(error, ERROR_INVALID, "The list of devices is NULL.");
    if (count > HAL_MAX_DEVICES)
        return error_set(error, ERROR_INVALID, "A list has at most %d devices.", HAL_MAX_DEVICES);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t id;

        if (!find_device(list[i], &id, error))
            return false;
        if (*devices & device_bit(id))
            return error_set(error, ERROR_INVALID, "Device %u is named twice.", list[i]);
        *devices |= device_bit(id);
    }
    return true;
}

/* The vendor's prototype does not make the list const. */
// NOLINTNEXTLINE(readability-non-const-parameter)
aclprofConfig *aclprofCreateConfig(uint32_t *devices, uint32_t count, aclprofAicoreMetrics metrics,
                                   const aclprofAicoreEvents *events, uint64_t data_types)
{
    struct aclprofConfig config = {.bits = data_types, .metrics = metrics};
    struct aclprofConfig *made = NULL;
    struct error error = {ERROR_SYSTEM, "No memory is left."};

    if (events)
        error_format(&error, ERROR_INVALID, "The events must be NULL.");
    else if (count == 0 && !(data_types & ACL_PROF_MSPROFTX))
        error_format(&error, ERROR_INVALID, "Name a device, or ask for ACL_PROF_MSPROFTX.");
    else if (read_devices(devices, count, &config.devices, &error))
        made = malloc(sizeof(*made));
    if (made)
        *made = config;
    else
        log_error("%s: %s", __func__, error.text);
    return made;
}

aclError aclprofDestroyConfig(const aclprofConfig *config)
{
    aclError result = config ? ACLPROF_OK : ACLPROF_INVALID_PARAM;

    free((void *)config);
    return result;
}
