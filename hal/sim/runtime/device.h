/* Opening and closing devices, by the user's ids. These take the lock themselves. */
#pragma once

#include "hal/sim/runtime/runtime.h"

aclError device_count(uint32_t *count);
aclError device_set(int32_t user_id);
aclError device_get(int32_t *user_id);
aclError device_reset(int32_t user_id);
/* Closes it, however often it was set. */
aclError device_reset_fully(int32_t user_id);
aclError device_attribute(uint32_t user_id, aclrtDevAttr attribute, int64_t *value);
aclError device_status(int32_t user_id, aclrtDeviceStatus *status);
aclError device_driver_id(int32_t user_id, int32_t *driver_id);

/* Makes an open device this thread's. */
void device_choose(int32_t user_id);

/* The device that this thread last set, which may since have been closed; NULL if none. */
struct device *device_current(void);

/* Makes it this thread's device without using it, so that a profiler's hook can ask. */
void device_adopt_thread(struct device *device);

/* Destroys a stream that the user made. */
aclError device_destroy_stream(aclrtStream handle);
