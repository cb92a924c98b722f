/* What CANN's components and the devices report, taken as struct tap describes. */
#pragma once

#include "client/probe/tap.h"

int32_t reports_take_call(uint32_t aging, const void *record);
int32_t reports_take_compact(uint32_t aging, const void *record, uint32_t length);
void reports_device_armed(const struct hal_device *device);
void reports_device_stopped(uint32_t index);
void reports_take_channel(const struct tap_device *device, uint32_t channel, const void *data,
                          size_t size);

extern PER_THREAD bool reports_calls_are_ignored;

/* Around our own calls into CANN, which are not the application's. */
static inline void reports_ignore_calls(bool ignored)
{
    reports_calls_are_ignored = ignored;
}

/* In a forked child. */
void reports_forget(void);
