/*
 * A consumer inside the process, which takes the records instead of a job: msPTI. libmspti holds a
 * copy of the collection code, but CANN has one slot for each hook, so where the probe is loaded
 * too, the probe's copy does the work. Both are reached through struct tap_host.
 */
#pragma once

#include "common/ascend/profapi_abi.h"
#include "common/record.h"
#include "hal/hal.h"
#include "mstx/ms_tools_ext_tool.h"

#define TAP_PROBE_LIBRARY "libmsprof_probe.so"
#define TAP_HOST_SYMBOL "msprof_tap_host"

enum {
    TAP_VERSION = 1 /* of every struct here */
};

struct tap_device {
    struct hal_device facts;
    struct hal_anchor anchor; /* renewed now and then, since the two clocks drift */
};

struct tap {
    /* libprofapi's hooks, on the components' threads. */
    int32_t (*take_call)(uint32_t aging, const void *record);
    int32_t (*take_compact)(uint32_t aging, const void *record, uint32_t length);

    /* Between these two, a thread of ours delivers the device's channels. It must never wait. */
    void (*device_armed)(const struct hal_device *device);
    void (*device_stopped)(uint32_t index);
    void (*take_channel)(const struct tap_device *device, uint32_t channel, const void *data,
                         size_t size);

    /* A device gives no records, or no more. */
    void (*fail)(const struct error *error);

    /* mstx. The name of a domain lasts as long as the process. */
    void (*mark)(const char *domain, const char *message, void *stream);
    uint64_t (*start_range)(const char *domain, const char *message, void *stream);
    void (*end_range)(uint64_t id);
};

struct tap_host {
    /* These three keep their place in every version. */
    uint32_t version;
    int32_t (*register_component)(uint32_t module, profapi_handler handler);
    int (*bind_mstx)(mstxGetModuleFuncTableFunc get_table);

    /* Begins to keep CANN's names, if CANN is loaded. */
    void (*listen)(void);
    /* As dictionary_find. */
    const char *(*find_text)(enum record_kind kind, uint64_t key);

    /*
     * Leases and arms every open device or none, and then each that is opened. ERROR_BUSY names the
     * other collector. The caller lets one thread at a time attach, detach or set switches.
     */
    bool (*attach)(const struct tap *tap, struct error *error);
    void (*detach)(void);
    /* What the components are to report. Bits are only added, until none is wanted. */
    void (*set_switches)(uint64_t switches);
    /* Delivers all that the devices have recorded so far. */
    void (*flush)(void);
    /* Whether this thread holds a lock that the calls above take. */
    bool (*is_inside)(void);
};

/* That of this copy of the code. */
extern const struct tap_host tap_own_host;

/* NULL unless one is attached. */
const struct tap *tap_get(void);

/* For devices.c, under its lock. */
void tap_announce(uint32_t index, bool open);
void tap_start_late_components(void);

/* In a forked child. */
void tap_forget(void);
