/*
 * Who is subscribed and which kinds are enabled. The library is attached to the devices while there
 * is a subscriber, or from an msptiActivityEnable without one until no kind is enabled.
 */
#include "client/mspti/buffers.h"
#include "client/mspti/epoch.h"
#include "client/mspti/host.h"
#include "client/mspti/markers.h"
#include "client/mspti/memory.h"
#include "client/mspti/points.h"
#include "client/mspti/reports.h"
#include "client/mspti/tasks.h"
#include "client/mspti/texts.h"
#include "common/log.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool attached;
static _Atomic uint32_t enabled;
static _Atomic msptiResult trouble; /* with a device, since we were last attached */
static msptiSubscriberHandle newest_subscriber;

static msptiResult result_of(const struct error *error)
{
    return error->code == ERROR_BUSY     ? MSPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED
           : error->code == ERROR_DEVICE ? MSPTI_ERROR_DEVICE_OFFLINE
                                         : MSPTI_ERROR_INNER;
}

static void note_trouble(const struct error *error)
{
    trouble = result_of(error);
    log_error("msPTI goes on without a device's records. %s", error->text);
}

static const struct tap tap = {
    .take_call = reports_take_call,
    .take_compact = reports_take_compact,
    .device_armed = reports_device_armed,
    .device_stopped = reports_device_stopped,
    .take_channel = reports_take_channel,
    .fail = note_trouble,
    .mark = markers_mark,
    .start_range = markers_start_range,
    .end_range = markers_end_range,
};

/* Many programs ignore a refusal and go on to the next call, which would repeat it. */
static msptiResult attach(void)
{
    static uint64_t last_refusal;
    struct error error;

    if (attached)
        return MSPTI_SUCCESS;
    quick_clock_trust_if_steady();
    epoch_adjust();
    trouble = MSPTI_SUCCESS;
    attached = host_attach(&tap, &error);
    if (attached)
        epoch_meet_components();
    uint64_t refusal = attached ? 0 : profapi_hash(error.text, strlen(error.text));
    if (!attached && refusal != last_refusal)
        log_error("msPTI cannot start. %s", error.text);
    last_refusal = refusal;
    return attached ? MSPTI_SUCCESS : result_of(&error);
}

static void detach(void)
{
    host_get()->detach();
    points_give_up();
    activity_recorded = 0;
    attached = false;
    markers_give_up();
    memory_give_up();
}

static void record_enabled_kinds(void)
{
    uint64_t switches = 0;

    for (uint32_t kind = 0; kind < MSPTI_ACTIVITY_KIND_COUNT; kind++) {
        if (enabled >> kind & 1)
            switches |= activity_kind_find(kind)->switches;
    }
    activity_recorded = enabled;
    host_get()->set_switches(switches);
}

static void read_devices(void)
{
    if (attached) {
        host_get()->flush();
        tasks_settle();
    }
}

static msptiResult subscribe(msptiSubscriberHandle *handle, msptiCallbackFunc callback,
                             void *userdata)
{
    if (calls_subscriber) {
        log_error("msPTI has a subscriber in this process already.");
        return MSPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    }
    msptiSubscriberHandle fresh = malloc(sizeof(*fresh));
    msptiResult result = fresh ? attach() : MSPTI_ERROR_INNER;

    if (result != MSPTI_SUCCESS) {
        free(fresh);
        return result;
    }
    *fresh = (struct msptiSubscriber_st){callback, userdata, .earlier = newest_subscriber};
    calls_subscriber = newest_subscriber = *handle = fresh;
    record_enabled_kinds();
    return MSPTI_SUCCESS;
}

msptiResult msptiSubscribe(msptiSubscriberHandle *subscriber, msptiCallbackFunc callback,
                           void *userdata)
{
    if (!subscriber)
        return MSPTI_ERROR_INVALID_PARAMETER;
    pthread_mutex_lock(&lock);
    msptiResult result = subscribe(subscriber, callback, userdata);
    pthread_mutex_unlock(&lock);
    return result;
}

msptiResult msptiUnsubscribe(msptiSubscriberHandle subscriber)
{
    pthread_mutex_lock(&lock);
    bool is_foreign = calls_subscriber && calls_subscriber != subscriber;
    if (calls_subscriber && !is_foreign) {
        calls_subscriber = NULL;
        detach();
    }
    pthread_mutex_unlock(&lock);
    return is_foreign ? MSPTI_ERROR_INVALID_PARAMETER : MSPTI_SUCCESS;
}

msptiResult msptiActivityEnable(msptiActivityKind kind)
{
    const struct activity_kind *facts = activity_kind_find(kind);

    if (!facts)
        return MSPTI_ERROR_INVALID_PARAMETER;
    if (facts->needs_interposing && !host_is_interposed()) {
        log_error("msPTI's activity kind %d needs libmspti.so in LD_PRELOAD.", kind);
        return MSPTI_ERROR_WITHOUT_LD_PRELOAD;
    }
    pthread_mutex_lock(&lock);
    msptiResult result = attach();
    if (result == MSPTI_SUCCESS && facts->from_device)
        result = trouble;
    if (result == MSPTI_SUCCESS) {
        enabled |= 1U << kind;
        record_enabled_kinds();
    }
    pthread_mutex_unlock(&lock);
    return result;
}

msptiResult msptiActivityDisable(msptiActivityKind kind)
{
    const struct activity_kind *facts = activity_kind_find(kind);

    if (!facts)
        return MSPTI_ERROR_INVALID_PARAMETER;
    pthread_mutex_lock(&lock);
    if (facts->from_device)
        read_devices();
    enabled &= ~(1U << kind);
    if (attached)
        record_enabled_kinds();
    if (attached && !enabled && !calls_subscriber)
        detach();
    pthread_mutex_unlock(&lock);
    return MSPTI_SUCCESS;
}

bool msptiActivityIsEnabled(msptiActivityKind kind)
{
    return activity_kind_find(kind) && enabled >> kind & 1;
}

/* A request callback may run inside CANN, under a lock that whoever has the devices waits for. */
static void flush(void)
{
    if (!buffers_in_callback)
        read_devices();
    buffers_flush();
    epoch_adjust();
}

msptiResult msptiActivityFlushAll(uint32_t flag UNUSED)
{
    flush();
    return trouble;
}

msptiResult msptiActivityFlushPeriod(uint32_t time)
{
    buffers_set_period(time, flush);
    return MSPTI_SUCCESS;
}

/* The devices, the lease and the records so far are the parent's. */
static void start_child_afresh(void)
{
    pthread_mutex_init(&lock, NULL);
    attached = false;
    enabled = 0;
    trouble = MSPTI_SUCCESS;
    calls_subscriber = NULL;
    activity_forget();
    buffers_forget();
    markers_forget();
    memory_forget();
    points_forget();
    reports_forget();
    tasks_forget();
    texts_forget();
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, start_child_afresh);
}
