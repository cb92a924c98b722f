/*
 * A device's running channels. Its thread reads each until it is empty, because the poll is
 * edge-triggered, and keeps reading during prof_stop, which waits for another thread to do so.
 */
#include "common/ascend/channels.h"
#include "common/clock.h"
#include "common/service_thread.h"
#include "hal/ascend/driver.h"
#include "hal/ascend/poller.h"
#include "hal/hal.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define IDLE_READ_NS (50 * NS_PER_MS)
#define STOPPING_READ_NS NS_PER_MS
/* Lets a busy channel gather a batch; far less than it takes to fill the driver's ring. */
#define GATHER_NS NS_PER_MS
/* A killed owner's channels are freed a moment after its socket closes. */
#define HELD_RETRY_NS (20 * NS_PER_MS)
#define HELD_RETRIES 15

enum stream_state {
    STREAM_OFF,
    STREAM_RUNNING,
    STREAM_STOPPING,
};

struct stream {
    struct hal_channel channel;
    _Atomic enum stream_state state;
    size_t held; /* the start of a record that a read ended in */
    char buffer[HAL_MAX_DELIVERY];
};

struct hal_capture {
    struct poller_client poller;
    uint32_t physical;
    struct hal_sink sink;
    pthread_t thread;
    bool failed;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool news;
    bool stopping;
    bool quit;
    uint64_t passes;

    size_t count;
    struct stream streams[];
};

static const char *channel_name(uint32_t id)
{
    const struct channel_type *type = channel_type_find(id);

    return type ? type->file : "unknown";
}

static void deliver(struct hal_capture *capture, struct stream *stream, size_t size)
{
    if (size == 0)
        return;
    capture->sink.deliver(capture->sink.context, stream->channel.id, stream->buffer, size);
    stream->held -= size;
    memmove(stream->buffer, stream->buffer + size, stream->held);
}

static void report_failed_read(struct hal_capture *capture, const struct stream *stream, int result)
{
    struct error error;

    if (capture->failed)
        return;
    capture->failed = true;
    driver_explain(&error, result, "Device %u stopped giving channel %u (%s); it may have vanished",
                   capture->physical, stream->channel.id, channel_name(stream->channel.id));
    capture->sink.fail(capture->sink.context, &error);
}

/* Readers of text parse each file by itself, so a line must not be cut either. */
static size_t whole_records(const struct stream *stream)
{
    if (stream->channel.record_size > 0)
        return stream->held - stream->held % stream->channel.record_size;
    const char *end = memrchr(stream->buffer, '\n', stream->held);

    if (end)
        return (size_t)(end + 1 - stream->buffer);
    return stream->held == sizeof(stream->buffer) ? stream->held : 0;
}

/* One read; true if it gave bytes. */
static bool read_stream(struct hal_capture *capture, struct stream *stream)
{
    size_t room = sizeof(stream->buffer) - stream->held;

    if (stream->state == STREAM_OFF)
        return false;
    int got = driver.prof_channel_read(capture->poller.index, stream->channel.id,
                                       stream->buffer + stream->held, (unsigned)room);
    if (got < 0 && stream->state == STREAM_RUNNING)
        report_failed_read(capture, stream, got);
    if (got <= 0 || (size_t)got > room)
        return false;
    stream->held += (size_t)got;
    deliver(capture, stream, whole_records(stream));
    return true;
}

/* In turns, so that one busy channel cannot let another overflow. A pass takes a ring's worth. */
static bool read_pass(struct hal_capture *capture)
{
    bool more = true;

    for (size_t turn = 0; more && turn <= DRIVER_RING_BYTES / HAL_MAX_DELIVERY * 2; turn++) {
        more = false;
        for (size_t i = 0; i < capture->count; i++)
            more |= read_stream(capture, &capture->streams[i]);
    }
    return more;
}

static void *read_channels(void *argument)
{
    struct hal_capture *capture = argument;

    for (bool quit = false; !quit;) {
        bool more = read_pass(capture);

        pthread_mutex_lock(&capture->lock);
        capture->passes++;
        pthread_cond_broadcast(&capture->changed);
        if (!more && !capture->news && !capture->quit)
            service_thread_wait(&capture->changed, &capture->lock,
                                capture->stopping ? STOPPING_READ_NS : IDLE_READ_NS);
        bool gather = !more && capture->news && !capture->stopping;
        capture->news = false;
        quit = capture->quit;
        pthread_mutex_unlock(&capture->lock);
        if (gather)
            clock_sleep_ns(GATHER_NS);
    }
    for (size_t i = 0; i < capture->count; i++)
        deliver(capture, &capture->streams[i], capture->streams[i].held);
    return NULL;
}

static void raise_flag(struct hal_capture *capture, bool *flag)
{
    pthread_mutex_lock(&capture->lock);
    *flag = true;
    pthread_cond_broadcast(&capture->changed);
    pthread_mutex_unlock(&capture->lock);
}

static void wake(struct poller_client *client)
{
    struct hal_capture *capture = (struct hal_capture *)client;

    raise_flag(capture, &capture->news);
}

/* `offered` gets a flag for each. It is an error only for an essential one to be missing. */
static bool check_offered(const struct hal_device *device, const struct hal_channel *channels,
                          size_t count, bool offered[HAL_MAX_CHANNELS], struct error *error)
{
    struct driver_channel_list list = {0};
    int result = driver.prof_drv_get_channels(device->index, &list);

    if (result != DRIVER_OK)
        return driver_error(error, result, "Cannot list the channels of device %u",
                            device->physical);
    if (count > HAL_MAX_CHANNELS)
        return error_set(error, ERROR_LIMIT, "A capture has at most %d channels.",
                         HAL_MAX_CHANNELS);
    for (size_t i = 0; i < count; i++) {
        const struct channel_type *type = channel_type_find(channels[i].id);

        offered[i] = false;
        for (size_t j = 0; j < MIN_OF(list.count, DRIVER_MAX_CHANNELS); j++)
            offered[i] |= list.channels[j].id == channels[i].id;
        if (!offered[i] && (!type || type->essential))
            return error_set(error, ERROR_DEVICE, "Device %u does not offer channel %u (%s).",
                             device->physical, channels[i].id, channel_name(channels[i].id));
    }
    return true;
}

static bool start_stream(struct hal_capture *capture, struct stream *stream, struct error *error)
{
    struct hal_channel *channel = &stream->channel;
    struct driver_start start = {
        .kind = channel->peripheral ? DRIVER_CHANNEL_PERIPHERAL : DRIVER_CHANNEL_TS,
        .period_ms = channel->period_ms,
        .real_time = 1,
        .user_data = channel->user_data_size ? channel->user_data : NULL,
        .user_data_size = channel->user_data_size,
    };
    int result = driver.prof_drv_start(capture->poller.index, channel->id, &start);

    for (int retry = 0; result == DRIVER_CHANNEL_HELD && retry < HELD_RETRIES; retry++) {
        clock_sleep_ns(HELD_RETRY_NS);
        result = driver.prof_drv_start(capture->poller.index, channel->id, &start);
    }
    if (result != DRIVER_OK)
        return driver_error(error, result, "Cannot start channel %u (%s) of device %u", channel->id,
                            channel_name(channel->id), capture->physical);
    stream->state = STREAM_RUNNING;
    return true;
}

struct hal_capture *hal_capture_start(const struct hal_device *device,
                                      const struct hal_channel *channels, size_t count,
                                      struct hal_sink sink, struct error *error)
{
    bool offered[HAL_MAX_CHANNELS];

    if (!check_offered(device, channels, count, offered, error))
        return NULL;

    struct hal_capture *capture = calloc(1, sizeof(*capture) + count * sizeof(struct stream));
    if (capture) {
        *capture = (struct hal_capture){.poller = {.index = device->index, .wake = wake},
                                        .physical = device->physical,
                                        .sink = sink,
                                        .lock = PTHREAD_MUTEX_INITIALIZER,
                                        .changed = PTHREAD_COND_INITIALIZER,
                                        .count = count};
        for (size_t i = 0; i < count; i++)
            capture->streams[i].channel = channels[i];
    }
    if (!capture ||
        !service_thread_start(&capture->thread, "msprof-read", read_channels, capture)) {
        error_format_errno(error, "Cannot start reading device %u", device->physical);
        free(capture);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        if (offered[i] && !start_stream(capture, &capture->streams[i], error)) {
            hal_capture_stop(capture, &(struct error){0});
            return NULL;
        }
    }
    poller_add(&capture->poller);
    return capture;
}

/* Waits for a pass that began after this call. */
static void await_pass(struct hal_capture *capture)
{
    pthread_mutex_lock(&capture->lock);
    for (uint64_t enough = capture->passes + 2; capture->passes < enough;) {
        capture->news = true;
        pthread_cond_broadcast(&capture->changed);
        pthread_cond_wait(&capture->changed, &capture->lock);
    }
    pthread_mutex_unlock(&capture->lock);
}

void hal_capture_flush(struct hal_capture *capture)
{
    /* Results do not matter: many channels offer no flush, and a dead device shows in reads. */
    for (size_t i = 0; driver.halProfDataFlush && i < capture->count; i++) {
        unsigned waiting;

        if (capture->streams[i].state == STREAM_RUNNING)
            driver.halProfDataFlush(capture->poller.index, capture->streams[i].channel.id,
                                    &waiting);
    }
    await_pass(capture);
}

bool hal_capture_stop(struct hal_capture *capture, struct error *error)
{
    bool stopped = true;

    raise_flag(capture, &capture->stopping);
    /* prof_stop waits only a second for the reader, so the backlog goes first. */
    await_pass(capture);
    for (size_t i = 0; i < capture->count; i++) {
        struct stream *stream = &capture->streams[i];

        if (stream->state == STREAM_OFF)
            continue;
        stream->state = STREAM_STOPPING;
        int result = driver.prof_stop(capture->poller.index, stream->channel.id);
        if (result != DRIVER_OK && stopped)
            stopped = driver_error(error, result, "Cannot stop channel %u (%s) of device %u",
                                   stream->channel.id, channel_name(stream->channel.id),
                                   capture->physical);
        stream->state = STREAM_OFF;
    }
    poller_remove(&capture->poller);
    raise_flag(capture, &capture->quit);
    pthread_join(capture->thread, NULL);
    pthread_cond_destroy(&capture->changed);
    pthread_mutex_destroy(&capture->lock);
    free(capture);
    return stopped;
}
