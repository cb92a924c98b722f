#include "client/probe/cann/hooks.h"

#include "client/probe/cann/devices.h"
#include "client/probe/dictionary.h"
#include "client/probe/quick_clock.h"
#include "client/probe/recorder.h"
#include "client/probe/session.h"
#include "client/probe/symbols.h"
#include "client/probe/tap.h"
#include "common/ascend/host_records.h"
#include "common/ascend/profapi_abi.h"

#include <stdatomic.h>

static atomic_bool installed;
static _Atomic enum route {
    ROUTE_NOWHERE,
    ROUTE_TO_JOB,
    ROUTE_TO_TAP,
} routed;

static uint8_t aging_flag(uint32_t aging)
{
    return aging ? RECORD_AGING : 0;
}

/* Hooks answer 0 even for a dropped record, since components fail or log on anything else. */
static int32_t take_call(uint32_t aging, const void *record)
{
    recorder_append(RECORD_API, aging_flag(aging), record, HOST_API_SIZE);
    return 0;
}

static bool is_flip(const struct host_task_track *track)
{
    return track->info.header.type == HOST_RUNTIME_TASK_TRACK &&
           track->info.header.level == HOST_LEVEL_RUNTIME && track->task_type == HOST_TASK_FLIP;
}

static int32_t take_compact(uint32_t aging, const void *record, uint32_t length)
{
    bool vital = length >= HOST_COMPACT_SIZE && is_flip(record);

    recorder_append(RECORD_COMPACT, aging_flag(aging) | (vital ? RECORD_VITAL : 0), record,
                    MIN_OF(length, HOST_COMPACT_SIZE));
    return 0;
}

static int32_t take_additional(uint32_t aging, const void *record, uint32_t length)
{
    if (length <= RECORD_MAX_PAYLOAD)
        recorder_append(RECORD_ADDITIONAL, aging_flag(aging), record, length);
    else
        session_fail(&(struct error){ERROR_LIMIT, "A CANN record over 64 KiB was dropped."});
    return 0;
}

static int32_t take_type_name(uint16_t level, uint32_t type, const char *name, size_t length)
{
    dictionary_add_type(level, type, name, length);
    return 0;
}

/*
 * The counter is cheaper to read, but CANN keeps its first choice for good and jobs need
 * nanoseconds. So it is only for a tap in a process without the probe.
 */
static int8_t use_counter_ticks(void)
{
    return (int8_t)(hooks_yield_when_idle && tap_get() && quick_clock_counter_is_steady());
}

static int32_t take_device_state(void *data, uint32_t length)
{
    const struct profapi_device_state *state = data;

    if (state && length >= sizeof(*state))
        devices_announce(state->device, state->open);
    return 0;
}

/* Releases before 9.1 have no hook for devices, but a function of their own. */
static bool watch_devices(__typeof__(MsprofRegisterProfileCallback) *install)
{
    int32_t (*older)(void *) = symbols_find_profapi("profRegDeviceStateCallback");

    return install(PROFAPI_HOOK_DEVICE_STATE, take_device_state, sizeof(void *)) == 0 ||
           (older && older(take_device_state) == 0);
}

static bool route_records(__typeof__(MsprofRegisterProfileCallback) *install)
{
    const struct tap *tap = tap_get();
    const struct {
        enum profapi_hook id;
        void *function;
    } hooks[] = {
        {PROFAPI_HOOK_API, tap ? tap->take_call : take_call},
        {PROFAPI_HOOK_COMPACT, tap ? tap->take_compact : take_compact},
        {PROFAPI_HOOK_EVENT, take_call},
        {PROFAPI_HOOK_ADDITIONAL, take_additional},
    };
    bool wanted = tap || !hooks_yield_when_idle || session_is_steered();
    enum route route = tap ? ROUTE_TO_TAP : wanted ? ROUTE_TO_JOB : ROUTE_NOWHERE;
    bool whole = true;

    if (atomic_exchange(&routed, route) == route)
        return true;
    for (size_t i = 0; whole && i < COUNT_OF(hooks); i++)
        whole = install(hooks[i].id, wanted ? hooks[i].function : NULL, sizeof(void *)) == 0;
    if (whole)
        install(PROFAPI_HOOK_COUNTER_TICKS, wanted ? use_counter_ticks : NULL, sizeof(void *));
    return whole;
}

void hooks_install(void)
{
    __typeof__(MsprofRegisterProfileCallback) *install =
        symbols_find_profapi("MsprofRegisterProfileCallback");
    bool whole = install && route_records(install);

    if (atomic_exchange(&installed, true))
        return;
    whole = whole && install(PROFAPI_HOOK_HASH, recorder_intern, sizeof(void *)) == 0 &&
            install(PROFAPI_HOOK_TYPE_NAME, take_type_name, sizeof(void *)) == 0;
    if ((!whole || !watch_devices(install)) && recorder_ready())
        session_fail(&(struct error){ERROR_DEVICE, "This CANN's libprofapi lacks the hooks that "
                                                   "msprof needs. Use CANN 8.1 or later."});
}

/* Batches bypass the hooks, so they are taken by name. */
int32_t MsprofReportBatchAdditionalInfo(uint32_t aging, const void *records, uint32_t length)
{
    if (!installed || !records) {
        __typeof__(MsprofReportBatchAdditionalInfo) *original = symbols_find_profapi(__func__);

        return original ? original(aging, records, length) : -1;
    }
    for (uint32_t at = 0; at < length; at += HOST_ADDITIONAL_SIZE)
        take_additional(aging, (const char *)records + at,
                        MIN_OF(length - at, HOST_ADDITIONAL_SIZE));
    return 0;
}
