/* The devices that the application has open, and which of them are being profiled. */
#pragma once

#include "hal/hal.h"
#include "proto/protocol.h"

/* Recursive. Announcements and the components' commands come under it. */
void devices_lock(void);
void devices_unlock(void);
bool devices_lock_is_mine(void);

/* Under that lock: a bit for each open device, by the driver's ids. */
uint64_t devices_open(void);

/* Asks profd for the device. The reply is a DeviceGranted. */
Profd__Reply *devices_lease(const struct hal_device *device, struct error *error);

/* CANN's announcement, which it may repeat. An open returns once the channels are armed. */
void devices_announce(uint32_t index, bool open);

/* Switches on the components that have registered since the devices were opened. */
void devices_start_late_components(void);

/* From now on no other device is leased or profiled. At first all are chosen. */
void devices_choose(uint64_t indexes);

/* Whether every chosen device that is open is being profiled. */
bool devices_are_armed(void);

/* Starts on the devices that were open before the job. */
void devices_enter_job(void);

/* Stops every device's profiling, and returns when their channels have really stopped. */
void devices_leave_job(void);

/* In a forked child, which has no device open. */
void devices_forget(void);
