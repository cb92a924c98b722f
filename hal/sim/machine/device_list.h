/* Lists of devices in environment variables, such as "3,5". */
#pragma once

#include "common/ascend/driver_abi.h"

/*
 * Reads ids below `limit` as CANN does: until there are that many, an id is too large, or anything
 * but one comma follows the digits. Returns how many; `*rest`, unless NULL, gets what is unread.
 */
unsigned device_list_parse(const char *text, unsigned limit, unsigned ids[DRIVER_MAX_DEVICES],
                           const char **rest);
