#include "client/probe/cann/channels.h"

#include "client/probe/link.h"
#include "common/ascend/chips.h"
#include "common/clock.h"
#include "common/service_thread.h"
#include "hal/task_channels.h"

#include <stdlib.h>
#include <string.h>

/* While `busy`, all but the two flags belongs to the driver's thread. */
struct device_channels {
    bool busy;
    bool given_up; /* nobody waits for the call, so what it starts must stop again */
    struct hal_device device;
    struct hal_sink sink;
    struct hal_channel *wanted;
    size_t wanted_count;
    struct hal_capture *capture;
    struct error error;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t call_returned = PTHREAD_COND_INITIALIZER;
static struct device_channels devices[HAL_MAX_DEVICES];

static void hand_back(uint32_t physical)
{
    Profd__CloseDevice request = PROFD__CLOSE_DEVICE__INIT;

    request.device = physical;
    link_send(PROTOCOL_REQUEST(CLOSE_DEVICE, close_device, &request));
}

/* Starts the channels if some are wanted, else stops them. */
static void *call_driver(void *argument)
{
    struct device_channels *channels = argument;
    bool starting = channels->wanted != NULL;

    if (starting)
        channels->capture =
            hal_capture_start(&channels->device, channels->wanted, channels->wanted_count,
                              channels->sink, &channels->error);
    free(channels->wanted);
    channels->wanted = NULL;

    pthread_mutex_lock(&lock);
    if (!starting || !channels->capture || channels->given_up) {
        pthread_mutex_unlock(&lock);
        if (channels->capture)
            hal_capture_stop(channels->capture, &channels->error);
        channels->capture = NULL;
        hand_back(channels->device.physical);
        pthread_mutex_lock(&lock);
    }
    channels->busy = false;
    pthread_cond_broadcast(&call_returned);
    pthread_mutex_unlock(&lock);
    return NULL;
}

static bool explain_hang(uint32_t physical, struct error *error)
{
    return error_set(error, ERROR_DEVICE,
                     "A driver call for device %u has not returned in %d s. The device may need a "
                     "reset.",
                     physical, link_terms.driver_timeout_ms / MS_PER_S);
}

static bool call_in_time(struct device_channels *channels, struct error *error)
{
    int64_t deadline = clock_monotonic_ns() + link_terms.driver_timeout_ms * NS_PER_MS;

    channels->error.code = ERROR_NONE;
    channels->given_up = false;
    channels->busy = true;
    if (!service_thread_start(NULL, "msprof-driver", call_driver, channels))
        call_driver(channels);

    pthread_mutex_lock(&lock);
    while (channels->busy &&
           service_thread_wait(&call_returned, &lock, MAX_OF(deadline - clock_monotonic_ns(), 0)))
        continue;
    bool hung = channels->given_up = channels->busy;
    pthread_mutex_unlock(&lock);
    if (hung)
        return explain_hang(channels->device.physical, error);
    *error = channels->error;
    return error->code == ERROR_NONE;
}

static struct hal_channel *copy_channels(const Profd__DeviceGranted *grant)
{
    struct hal_channel *copies = calloc(grant->n_channels, sizeof(*copies));

    for (size_t i = 0; copies && i < grant->n_channels; i++) {
        const Profd__Channel *channel = grant->channels[i];
        size_t size = MIN_OF(channel->user_data.len, sizeof(copies[i].user_data));

        copies[i] = (struct hal_channel){.id = channel->id,
                                         .peripheral = channel->peripheral,
                                         .period_ms = channel->period_ms,
                                         .record_size = channel->record_size,
                                         .user_data_size = (uint32_t)size};
        if (size > 0)
            memcpy(copies[i].user_data, channel->user_data.data, size);
    }
    return copies;
}

static void choose_channels(struct device_channels *channels, const Profd__DeviceGranted *grant)
{
    channels->wanted =
        grant ? copy_channels(grant) : calloc(HAL_MAX_CHANNELS, sizeof(struct hal_channel));
    if (channels->wanted)
        channels->wanted_count =
            grant ? grant->n_channels
                  : task_channels_for_times(chip_find(channels->device.chip), channels->wanted);
}

bool channels_start(struct hal_sink sink, const struct hal_device *device,
                    const Profd__DeviceGranted *grant, struct error *error)
{
    struct device_channels *channels = &devices[device->index];

    if (grant && grant->n_channels == 0)
        return true;
    pthread_mutex_lock(&lock);
    bool hung = channels->busy;
    pthread_mutex_unlock(&lock);
    if (hung)
        return explain_hang(device->physical, error);
    channels->device = *device;
    channels->sink = sink;
    choose_channels(channels, grant);
    if (channels->wanted)
        return call_in_time(channels, error);
    hand_back(device->physical);
    return error_set(error, ERROR_SYSTEM, "No memory is left for device %u.", device->physical);
}

bool channels_stop(const struct hal_device *device, struct error *error)
{
    struct device_channels *channels = &devices[device->index];

    if (channels->capture)
        return call_in_time(channels, error);
    hand_back(device->physical);
    return true;
}

void channels_flush(const struct hal_device *device)
{
    hal_capture_flush(devices[device->index].capture);
}

void channels_await_idle(void)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        while (devices[i].busy)
            pthread_cond_wait(&call_returned, &lock);
    }
    pthread_mutex_unlock(&lock);
}

void channels_forget(void)
{
    pthread_mutex_init(&lock, NULL);
    pthread_cond_init(&call_returned, NULL);
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        /* Tested first, so that a fork does not dirty every page of the table. */
        if (devices[i].busy || devices[i].capture)
            devices[i] = (struct device_channels){0};
    }
}
