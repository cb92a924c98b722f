/* The devices that the application has open, and which of them are being profiled. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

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
