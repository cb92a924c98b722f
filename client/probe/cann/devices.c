#include "client/probe/cann/devices.h"

#include "client/probe/cann/channels.h"
#include "client/probe/cann/components.h"
#include "client/probe/link.h"
#include "client/probe/recorder.h"
#include "client/probe/rings.h"
#include "client/probe/session.h"
#include "client/probe/tap.h"
#include "common/ascend/channels.h"

#include <pthread.h>
#include <stdlib.h>

/* Recursive, because a component may open a device while it obeys a command. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static PER_THREAD unsigned lock_depth;
static uint64_t open_devices;
static uint64_t chosen = UINT64_MAX;
static uint64_t profiled;
static uint32_t left_generation;
static struct hal_device facts[HAL_MAX_DEVICES];
static uint64_t switches[HAL_MAX_DEVICES];

static void report_unprofiled(struct error *error)
{
    error_format(error, error->code, "%s The application runs on, unprofiled on that device.",
                 error->text);
    session_fail(error);
}

void devices_lock(void)
{
    pthread_mutex_lock(&lock);
    lock_depth++;
}

void devices_unlock(void)
{
    lock_depth--;
    pthread_mutex_unlock(&lock);
}

bool devices_lock_is_mine(void)
{
    return lock_depth > 0;
}

uint64_t devices_open(void)
{
    return open_devices;
}

Profd__Reply *devices_lease(const struct hal_device *device, struct error *error)
{
    Profd__OpenDevice request = PROFD__OPEN_DEVICE__INIT;

    request.device = device->physical;
    request.logical_id = device->index;
    request.simulated = device->simulated;
    return link_call(PROTOCOL_REQUEST(OPEN_DEVICE, open_device, &request), -1,
                     PROFD__REPLY__BODY_DEVICE_GRANTED,
                     link_terms.driver_timeout_ms + CONNECTION_TIMEOUT_MS, error);
}

static void stop_channels(uint32_t index)
{
    struct error error;

    profiled &= ~device_bit(index);
    if (!channels_stop(&facts[index], &error))
        session_fail(&error);
}

/* CANN announces nothing at exit. It may be half torn down by now, so it gets no command. */
static void stop_channels_at_exit(void)
{
    devices_lock();
    for (uint64_t rest = profiled; rest;)
        stop_channels(device_take(&rest));
    devices_unlock();
}

static void deliver(void *physical, uint32_t channel, const void *data, size_t size)
{
    recorder_put((struct record_header){(uint32_t)size, RECORD_CHANNEL,
                                        channel_is_vital(channel) ? RECORD_VITAL : 0,
                                        (uint8_t)(uintptr_t)physical, (uint8_t)channel},
                 data);
}

static void fail(void *context UNUSED, const struct error *error)
{
    session_fail(error);
}

/* Where the driver gives a channel to one process only, the job's others keep host records. */
static bool start_channels(const struct hal_device *device, const Profd__DeviceGranted *grant,
                           struct error *error)
{
    if (channels_start((struct hal_sink){deliver, fail, (void *)(uintptr_t)device->physical},
                       device, grant, error))
        return true;
    if (error->code != ERROR_BUSY || !grant->sibling)
        return false;
    error_format(
        error, ERROR_BUSY,
        "Process %u of this job has the channels of device %u, so this process has no device "
        "records there. With task_channels \"daemon\", processes share task channels.",
        grant->sibling, device->physical);
    link_notify(PROFD__SEVERITY__SEVERITY_NOTE, error);
    return true;
}

static void start(uint32_t index)
{
    static bool exit_watched;
    struct error error;

    if (!(chosen & device_bit(index)) || !recorder_ready() || rings_generation() == left_generation)
        return;
    if (!hal_load(NULL, &error) || !hal_describe(index, &facts[index], &error)) {
        report_unprofiled(&error);
        return;
    }
    Profd__Reply *reply = devices_lease(&facts[index], &error);
    if (!reply) {
        /* profd tells msprof of its own refusals. */
        if (error.code == ERROR_PROTOCOL)
            report_unprofiled(&error);
        return;
    }
    if (start_channels(&facts[index], reply->device_granted, &error)) {
        exit_watched = exit_watched || atexit(stop_channels_at_exit) == 0;
        profiled |= device_bit(index);
        switches[index] = reply->device_granted->switches;
        components_start(index, switches[index]);
    } else {
        report_unprofiled(&error);
    }
    connection_free_reply(reply);
}

static void stop(uint32_t index)
{
    components_stop(index, switches[index]);
    stop_channels(index);
}

void devices_announce(uint32_t index, bool open)
{
    if (index >= HAL_MAX_DEVICES)
        return;
    session_watch_forks();
    devices_lock();
    if (open != ((open_devices & device_bit(index)) != 0)) {
        open_devices ^= device_bit(index);
        if (tap_get()) {
            tap_announce(index, open);
        } else if (open) {
            start(index);
        } else if (profiled & device_bit(index)) {
            stop(index);
        }
    }
    devices_unlock();
}

void devices_start_late_components(void)
{
    devices_lock();
    for (uint64_t rest = profiled; rest;) {
        uint32_t index = device_take(&rest);

        components_start_late(index, switches[index]);
    }
    tap_start_late_components();
    devices_unlock();
}

void devices_choose(uint64_t indexes)
{
    devices_lock();
    chosen = indexes;
    devices_unlock();
}

bool devices_are_armed(void)
{
    devices_lock();
    bool armed = (open_devices & chosen & ~profiled) == 0;
    devices_unlock();
    return armed;
}

void devices_enter_job(void)
{
    devices_lock();
    for (uint64_t rest = open_devices & ~profiled; rest;)
        start(device_take(&rest));
    devices_unlock();
}

void devices_leave_job(void)
{
    devices_lock();
    left_generation = rings_generation();
    for (uint64_t rest = profiled; rest;)
        stop(device_take(&rest));
    devices_unlock();
    channels_await_idle();
}

void devices_forget(void)
{
    static const pthread_mutex_t unlocked = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

    lock = unlocked;
    open_devices = profiled = 0;
    channels_forget();
}
