/* Lists of devices in environment variables, such as "3,5". */
#pragma once

#include "common/ascend/driver_abi.h"

/*
 * Reads ids below `limit` into `ids`, up to the first item that is no such number, and returns how
 * many. `*rest`, unless `rest` is NULL, is left at that item, or at the end of the text.
 */
unsigned device_list_parse(const char *text, unsigned limit, unsigned ids[DRIVER_MAX_DEVICES],
                           const char **rest);
