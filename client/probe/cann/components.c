#include "client/probe/cann/components.h"

#include "client/probe/recorder.h"
#include "client/probe/symbols.h"
#include "client/probe/tap.h"
#include "proto/protocol.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    MAX_COMPONENTS = 64
};

/* Commands come under the devices' lock; only `count` guards against a registration. */
struct component {
    uint32_t module;
    profapi_handler handler;
    bool initialised;
    uint64_t started; /* devices */
};

static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;
static struct component components[MAX_COMPONENTS];
static _Atomic size_t count;

static const uint32_t start_order[] = {PROFAPI_MODULE_RUNTIME, PROFAPI_MODULE_ACL,
                                       PROFAPI_MODULE_GE};

bool components_add(uint32_t module, profapi_handler handler)
{
    bool added = handler != NULL;

    pthread_mutex_lock(&adding);
    for (size_t i = 0; i < count; i++)
        added &= components[i].module != module || components[i].handler != handler;
    if (added && count == MAX_COMPONENTS) {
        recorder_note("CANN module %u is not profiled: over %d handlers are registered.", module,
                      MAX_COMPONENTS);
        added = false;
    }
    if (added) {
        components[count] = (struct component){.module = module, .handler = handler};
        count++;
    }
    pthread_mutex_unlock(&adding);
    return added;
}

bool components_exist(void)
{
    return count > 0;
}

/* libprofapi passes a command on only where the vendor's collector loads. */
static int32_t command_by_name(uint32_t kind UNUSED, void *data, uint32_t length)
{
    __typeof__(profSetProfCommand) *all = symbols_find_profapi("profSetProfCommand");
    __typeof__(profSetProfCommand) *runtime = symbols_find_runtime("rtProfSetProSwitch");

    if (all && all(data, length) == 0)
        return 0;
    return runtime ? runtime(data, length) : -1;
}

void components_reach_missed(void)
{
    for (size_t i = 0; i < count; i++) {
        if (components[i].module == PROFAPI_MODULE_RUNTIME)
            return;
    }
    components_add(PROFAPI_MODULE_RUNTIME, command_by_name);
}

static int32_t command(const struct component *component, enum profapi_action action,
                       uint32_t device, uint64_t switches)
{
    struct profapi_command message = {.switches = switches,
                                      .device_count = action != PROFAPI_INIT,
                                      .devices = {device},
                                      .model = PROFAPI_NO_MODEL,
                                      .action = action,
                                      .settings_length = sizeof("{}") - 1,
                                      .settings = "{}"};

    return component->handler(PROFAPI_KIND_SWITCH, &message, sizeof(message));
}

/*
 * The switch that times tasks also has every operator timed and named. A tap that wants no calls
 * has all that it needs from the runtime.
 */
static bool is_needless(const struct component *component, uint64_t switches)
{
    return tap_get() && component->module == PROFAPI_MODULE_GE && !(switches & PROFAPI_ACL_API);
}

static void start(struct component *component, uint32_t device, uint64_t switches)
{
    if (component->started & device_bit(device) || is_needless(component, switches))
        return;
    component->started |= device_bit(device);
    if (!component->initialised) {
        component->initialised = true;
        command(component, PROFAPI_INIT, 0, 0);
    }
    int32_t result = command(component, PROFAPI_START, device, switches);
    if (result != 0)
        recorder_note("CANN module %u refused to start profiling device %u (code %d).",
                      component->module, device, result);
}

static void stop(struct component *component, uint32_t device, uint64_t switches)
{
    if (component->started & device_bit(device))
        command(component, PROFAPI_STOP, device, switches);
    component->started &= ~device_bit(device);
}

void components_start_late(uint32_t device, uint64_t switches)
{
    for (size_t i = 0; i < count; i++)
        start(&components[i], device, switches);
}

void components_start(uint32_t device, uint64_t switches)
{
    for (size_t turn = 0; turn < COUNT_OF(start_order); turn++) {
        for (size_t i = 0; i < count; i++) {
            if (components[i].module == start_order[turn])
                start(&components[i], device, switches);
        }
    }
    components_start_late(device, switches);
}

void components_start_again(uint32_t device, uint64_t switches)
{
    for (size_t i = 0; i < count; i++)
        components[i].started &= ~device_bit(device);
    components_start(device, switches);
}

void components_stop(uint32_t device, uint64_t switches)
{
    for (size_t turn = COUNT_OF(start_order); turn-- > 0;) {
        for (size_t i = 0; i < count; i++) {
            if (components[i].module == start_order[turn])
                stop(&components[i], device, switches);
        }
    }
    for (size_t i = 0; i < count; i++)
        stop(&components[i], device, switches);
}
