/* CANN's components, switched on and off through the handlers that they registered. */
#pragma once

#include "common/ascend/profapi_abi.h"

/* False if the handler was known already, or there is no room for it. */
bool components_add(uint32_t module, profapi_handler handler);

bool components_exist(void);

/* To every component, in the vendor's order. A start is led by an init, the first time. */
void components_start(uint32_t device, uint64_t switches);
void components_stop(uint32_t device, uint64_t switches);

/* To the components that were added after components_start. */
void components_start_late(uint32_t device, uint64_t switches);

/* Also to those that are started already, which adds to their switches. */
void components_start_again(uint32_t device, uint64_t switches);

/* Once a device is open: if the runtime registered before we were loaded, finds another way. */
void components_reach_missed(void);
