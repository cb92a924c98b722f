/* The driver's functions, resolved by hal_load. */
#pragma once

#include "common/ascend/driver_abi.h"
#include "common/error.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration */
#define DRIVER_FUNCTION(name) __typeof__(name) *name

struct driver {
    DRIVER_FUNCTION(prof_drv_get_channels);
    DRIVER_FUNCTION(prof_drv_start);
    DRIVER_FUNCTION(prof_channel_poll);
    DRIVER_FUNCTION(prof_channel_read);
    DRIVER_FUNCTION(prof_stop);
    DRIVER_FUNCTION(drvGetDevNum);
    DRIVER_FUNCTION(drvGetDevIDs);
    DRIVER_FUNCTION(drvDeviceGetPhyIdByIndex);
    DRIVER_FUNCTION(halGetDeviceInfo);

    /* NULL in drivers that lack them. */
    DRIVER_FUNCTION(halProfDataFlush);
    DRIVER_FUNCTION(halGetAPIVersion);
    DRIVER_FUNCTION(halGetSocVersion);
    DRIVER_FUNCTION(halGetChipInfo);
    DRIVER_FUNCTION(halGetDeviceInfoByBuff);
};

extern struct driver driver;

/* Sets `error` to "<what>: <the meaning of result>". */
void driver_explain(struct error *error, int result, const char *format, ...) PRINTF_LIKE(3);
#define driver_error(...) (driver_explain(__VA_ARGS__), (bool)false)
