/* Locks are taken in this order: owner, devices. The state here is under the devices' lock. */
#include "client/probe/tap.h"

#include "client/probe/cann/channels.h"
#include "client/probe/cann/components.h"
#include "client/probe/cann/devices.h"
#include "client/probe/cann/hooks.h"
#include "client/probe/cann/registration.h"
#include "client/probe/dictionary.h"
#include "client/probe/embedded/owner.h"
#include "client/probe/lease.h"
#include "client/probe/markers/mstx.h"
#include "client/probe/replay/messages.h"
#include "client/probe/session.h"
#include "client/probe/symbols.h"
#include "common/ascend/chips.h"
#include "common/clock.h"
#include "proto/connection.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>

#define ANCHOR_LIFE_NS (2 * NS_PER_S)

static const struct tap *_Atomic attached;
static struct tap_device devices[HAL_MAX_DEVICES];
static uint64_t armed;
static uint64_t wanted_switches;
static uint64_t sent_switches[HAL_MAX_DEVICES];
static bool exiting;

const struct tap *tap_get(void)
{
    return atomic_load_explicit(&attached, memory_order_acquire);
}

/* A channel whose stop hung may outlive the tap. */
static void deliver(void *context, uint32_t channel, const void *data, size_t size)
{
    const struct tap *tap = tap_get();
    struct tap_device *device = context;
    struct hal_anchor fresh;

    if (clock_raw_ns() - device->anchor.host_raw_ns > ANCHOR_LIFE_NS &&
        hal_anchor(&device->facts, &fresh, &(struct error){0}))
        device->anchor = fresh;
    if (tap)
        tap->take_channel(device, channel, data, size);
}

static void fail(void *context UNUSED, const struct error *error)
{
    const struct tap *tap = tap_get();

    if (tap)
        tap->fail(error);
}

static void disarm(uint32_t index)
{
    struct error error;

    if (!(armed & device_bit(index)))
        return;
    armed &= ~device_bit(index);
    if (!channels_stop(&devices[index].facts, &error))
        fail(NULL, &error);
    tap_get()->device_stopped(index);
}

static void disarm_all(void)
{
    for (uint64_t rest = armed; rest;)
        disarm(device_take(&rest));
}

static void give_lease_back(const struct error *why)
{
    fail(NULL, why);
    disarm_all();
}

/* CANN may be half torn down by now, so it gets no more commands. */
static void disarm_at_exit(void)
{
    if (devices_lock_is_mine())
        return;
    devices_lock();
    exiting = true;
    disarm_all();
    devices_unlock();
}

static bool start_channels(struct tap_device *device, struct error *error)
{
    struct hal_sink sink = {deliver, fail, device};
    Profd__Reply *grant;

    if (!lease_take(&device->facts, give_lease_back, &grant, error))
        return false;
    tap_get()->device_armed(&device->facts);
    bool started =
        channels_start(sink, &device->facts, grant ? grant->device_granted : NULL, error);
    if (!started)
        tap_get()->device_stopped(device->facts.index);
    connection_free_reply(grant);
    return started;
}

static bool arm(uint32_t index, struct error *error)
{
    static bool exit_watched;
    struct tap_device *device = &devices[index];

    if (!hal_load(NULL, error) || !hal_describe(index, &device->facts, error) ||
        !hal_anchor(&device->facts, &device->anchor, error))
        return false;
    if (!chip_find(device->facts.chip))
        return error_set(error, ERROR_DEVICE, "Device %u is a %s, whose records are not known.",
                         device->facts.physical, device->facts.soc);
    if (!start_channels(device, error))
        return false;
    exit_watched = exit_watched || atexit(disarm_at_exit) == 0;
    armed |= device_bit(index);
    return true;
}

static void send_switches(uint32_t index, uint64_t switches)
{
    uint64_t sent = sent_switches[index];

    sent_switches[index] = switches ? sent | switches : 0;
    if (exiting || sent == sent_switches[index])
        return;
    components_reach_missed();
    if (switches)
        components_start_again(index, sent | switches);
    else
        components_stop(index, sent);
}

static void set_switches(uint64_t switches)
{
    devices_lock();
    wanted_switches = switches;
    for (uint64_t rest = devices_open(); rest;)
        send_switches(device_take(&rest), switches);
    devices_unlock();
}

/* The host's records need no lease, so they go on where the device is refused. */
void tap_announce(uint32_t index, bool open)
{
    struct error error;

    if (open && !arm(index, &error))
        fail(NULL, &error);
    send_switches(index, open ? wanted_switches : 0);
    if (!open)
        disarm(index);
}

void tap_start_late_components(void)
{
    for (uint32_t index = 0; index < HAL_MAX_DEVICES; index++) {
        if (sent_switches[index])
            components_start_late(index, sent_switches[index]);
    }
}

static void flush(void)
{
    devices_lock();
    for (uint64_t rest = armed; rest;)
        channels_flush(&devices[device_take(&rest)].facts);
    devices_unlock();
}

static void listen_to_cann(void)
{
    if (!owner_is_vendor() && symbols_find_profapi("MsprofRegisterProfileCallback"))
        hooks_install();
}

static void detach_as_owner(void)
{
    devices_lock();
    set_switches(0);
    disarm_all();
    attached = NULL;
    devices_unlock();
    listen_to_cann();
    lease_end();
}

static void detach(void)
{
    owner_lock();
    detach_as_owner();
    owner_unlock();
}

static bool attach_as_owner(const struct tap *tap, struct error *error)
{
    const char *rival = getenv(REPLAY_SOCKET_VARIABLE) ? "msprof op" : owner_describe();
    bool whole = true;

    if (rival)
        return error_set(error, ERROR_BUSY,
                         "This process is profiled by %s. Use only one of the two.", rival);
    session_watch_forks();
    /* Where CANN is loaded later, and into a scope of its own, nothing else would tell us. */
    if (!dlopen(PROFAPI_LIBRARY, RTLD_LAZY))
        dlerror();
    listen_to_cann();
    devices_lock();
    attached = tap;
    for (uint64_t rest = devices_open(); whole && rest;)
        whole = arm(device_take(&rest), error);
    devices_unlock();
    if (whole)
        listen_to_cann();
    else
        detach_as_owner();
    return whole;
}

static bool attach(const struct tap *tap, struct error *error)
{
    owner_lock();
    bool whole = attach_as_owner(tap, error);
    owner_unlock();
    return whole;
}

void tap_forget(void)
{
    if (!attached)
        return;
    attached = NULL;
    armed = wanted_switches = 0;
    for (uint32_t index = 0; index < HAL_MAX_DEVICES; index++)
        sent_switches[index] = 0;
    lease_forget();
}

const struct tap_host tap_own_host = {
    .version = TAP_VERSION,
    .register_component = registration_add,
    .bind_mstx = mstx_bind_tool,
    .listen = listen_to_cann,
    .find_text = dictionary_find,
    .attach = attach,
    .detach = detach,
    .set_switches = set_switches,
    .flush = flush,
    .is_inside = devices_lock_is_mine,
};
