/*
 * libprofapi as it is on a machine where the vendor's collector, libprofimpl, does not load:
 * records go to the hooks or nowhere, and nothing here ever sends a component a command.
 */
#include "common/ascend/profapi_abi.h"
#include "common/clock.h"
#include "common/macros.h"

#include <stdatomic.h>
#include <string.h>

enum {
    FAILED = -1,
    HOOK_SLOTS = PROFAPI_HOOK_DEVICE_STATE + 1,
};

enum device_state {
    NEVER_ANNOUNCED,
    ANNOUNCED_CLOSED,
    ANNOUNCED_OPEN
};
enum host_clock {
    CLOCK_UNDECIDED,
    CLOCK_IN_NS,
    CLOCK_IN_TICKS
};

typedef int32_t record_hook(uint32_t aging, const void *record);
typedef int32_t sized_record_hook(uint32_t aging, const void *record, uint32_t length);
typedef int32_t type_name_hook(uint16_t level, uint32_t type, const char *name, size_t length);
typedef uint64_t hash_hook(const char *text, size_t length);
typedef int8_t counter_ticks_hook(void);
typedef int32_t device_state_hook(void *state, uint32_t length);

static void *_Atomic hooks[HOOK_SLOTS];
static _Atomic enum device_state device_states[DRIVER_MAX_DEVICES];

static void announce(uint32_t chip, uint32_t device, bool open)
{
    device_state_hook *hook = atomic_load(&hooks[PROFAPI_HOOK_DEVICE_STATE]);
    struct profapi_device_state state = {chip, device, open};

    if (hook)
        hook(&state, sizeof(state));
}

int32_t MsprofRegisterProfileCallback(int32_t hook, void *function, UNUSED uint32_t length)
{
    if (hook < 0 || hook >= HOOK_SLOTS)
        return FAILED;
    atomic_store(&hooks[hook], function);
    if (hook != PROFAPI_HOOK_DEVICE_STATE)
        return 0;
    for (uint32_t device = 0; device < DRIVER_MAX_DEVICES; device++) {
        enum device_state state = atomic_load(&device_states[device]);

        if (state != NEVER_ANNOUNCED)
            announce(0, device, state == ANNOUNCED_OPEN);
    }
    return 0;
}

int32_t MsprofNotifySetDevice(uint32_t chip, uint32_t device, bool open)
{
    if (device < DRIVER_MAX_DEVICES)
        atomic_store(&device_states[device], open ? ANNOUNCED_OPEN : ANNOUNCED_CLOSED);
    announce(chip, device, open);
    return 0;
}

/* These would reach libprofimpl. A profiler hears of the settings by preloading them. */
int32_t MsprofInit(UNUSED uint32_t source, UNUSED void *settings, UNUSED uint32_t length)
{
    return 0;
}

int32_t MsprofFinalize(void)
{
    return 0;
}

/* The handler would be kept for libprofimpl. A profiler gets it by preloading this symbol. */
int32_t MsprofRegisterCallback(UNUSED uint32_t module, profapi_handler handler)
{
    return handler ? 0 : FAILED;
}

int32_t profSetProfCommand(UNUSED void *command, UNUSED uint32_t length)
{
    return FAILED;
}

static int32_t report(enum profapi_hook id, uint32_t aging, const void *record)
{
    record_hook *hook = atomic_load(&hooks[id]);

    if (!record)
        return FAILED;
    return hook ? hook(aging, record) : 0;
}

static int32_t report_sized(enum profapi_hook id, uint32_t aging, const void *record,
                            uint32_t length)
{
    sized_record_hook *hook = atomic_load(&hooks[id]);

    if (!record)
        return FAILED;
    return hook ? hook(aging, record, length) : 0;
}

int32_t MsprofReportApi(uint32_t aging, const void *record)
{
    return report(PROFAPI_HOOK_API, aging, record);
}

int32_t MsprofReportEvent(uint32_t aging, const void *record)
{
    return report(PROFAPI_HOOK_EVENT, aging, record);
}

int32_t MsprofReportCompactInfo(uint32_t aging, const void *record, uint32_t length)
{
    return report_sized(PROFAPI_HOOK_COMPACT, aging, record, length);
}

int32_t MsprofReportAdditionalInfo(uint32_t aging, const void *record, uint32_t length)
{
    return report_sized(PROFAPI_HOOK_ADDITIONAL, aging, record, length);
}

/* Batches bypass the hooks. */
int32_t MsprofReportBatchAdditionalInfo(UNUSED uint32_t aging, const void *records,
                                        UNUSED uint32_t length)
{
    return records ? 0 : FAILED;
}

int32_t MsprofReportData(UNUSED uint32_t module, UNUSED uint32_t type, UNUSED void *data,
                         UNUSED uint32_t length)
{
    return 0;
}

/* Names are not kept, so a hook that is installed later never learns them. */
int32_t MsprofRegTypeInfo(uint16_t level, uint32_t type, const char *name)
{
    type_name_hook *hook = atomic_load(&hooks[PROFAPI_HOOK_TYPE_NAME]);

    if (!name)
        return FAILED;
    if (hook)
        hook(level, type, name, strlen(name));
    return 0;
}

uint64_t MsprofGetHashId(const char *text, size_t length)
{
    hash_hook *hook = atomic_load(&hooks[PROFAPI_HOOK_HASH]);

    if (!text || length == 0)
        return UINT64_MAX;
    return hook ? hook(text, length) : 0;
}

uint64_t MsprofStr2Id(const char *text, size_t length)
{
    return MsprofGetHashId(text, length);
}

/* The first call fixes the clock for the life of the process. */
uint64_t MsprofSysCycleTime(void)
{
    static _Atomic enum host_clock chosen;
    enum host_clock undecided = CLOCK_UNDECIDED;

    if (atomic_load(&chosen) == CLOCK_UNDECIDED) {
        counter_ticks_hook *hook = atomic_load(&hooks[PROFAPI_HOOK_COUNTER_TICKS]);

        atomic_compare_exchange_strong(&chosen, &undecided,
                                       hook && hook() ? CLOCK_IN_TICKS : CLOCK_IN_NS);
    }
    return atomic_load(&chosen) == CLOCK_IN_TICKS ? clock_ticks() : (uint64_t)clock_raw_ns();
}
