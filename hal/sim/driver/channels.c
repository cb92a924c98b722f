/* The driver's profiling calls. */
#include "common/clock.h"
#include "hal/sim/driver/driver.h"
#include "hal/sim/driver/pump.h"
#include "hal/sim/driver/sampler.h"

#include <stdlib.h>

#define STOP_DRAIN_NS NS_PER_S

enum {
    LONGEST_POLL_SECONDS = 5
};

static void lock(void)
{
    pthread_mutex_lock(&pumps.lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&pumps.lock);
}

/* A channel answers only to the process that started it. */
static void forget_in_child(void)
{
    pumps = (struct pumps){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_in_child);
}

/* False once the deadline has passed. */
static bool wait_for_change(int64_t deadline_ns)
{
    struct timespec deadline = clock_timespec(deadline_ns);

    return pthread_cond_clockwait(&pumps.changed, &pumps.lock, CLOCK_MONOTONIC, &deadline) == 0;
}

static struct channel *find(unsigned device, unsigned id)
{
    return id < DRIVER_MAX_CHANNELS ? pumps.devices[device].channels[id] : NULL;
}

/* The AI CPU channel exists once a process has the device open, and for that process alone. */
static bool is_offered(unsigned device, unsigned channel)
{
    unsigned physical = driver_get()->physical[device];
    struct faults faults;

    if (!channel_exists_on(channel, driver_facts()))
        return false;
    machine_read_faults(&driver_get()->machine, physical, &faults);
    return !faults.withheld[channel] &&
           (channel != CHANNEL_AI_CPU || driver_use_of(physical).is_open_here);
}

int prof_drv_get_channels(unsigned device, struct driver_channel_list *list)
{
    int result = list ? driver_enter(device, CALL_GET_CHANNELS) : DRIVER_BAD_ARGUMENT;

    if (result != DRIVER_OK)
        return result;
    list->count = 0;
    for (unsigned channel = 0; channel < DRIVER_MAX_CHANNELS; channel++) {
        if (is_offered(device, channel))
            list->channels[list->count++].id = channel;
    }
    return DRIVER_OK;
}

static void release(struct channel *channel)
{
    const struct machine *machine = &driver_get()->machine;

    machine_release(machine, channel->physical, CLAIM_BLOCK_REPORTS, channel->setup.id);
    machine_release(machine, channel->physical, CLAIM_CHANNEL, channel->setup.id);
    host_ring_free(&channel->ring);
    free(channel->sampler);
    free(channel);
}

static int arm(unsigned device, struct channel *channel)
{
    const struct machine *machine = &driver_get()->machine;
    enum channel_id id = channel->setup.id;
    bool one_for_each = channel_type_find(id)->scope == CHANNEL_OF_PROCESS;

    if (!(one_for_each ? machine_share : machine_claim)(machine, channel->physical, CLAIM_CHANNEL,
                                                        id))
        return DRIVER_CHANNEL_HELD;
    if (channel_setup_wants_blocks(&channel->setup))
        (void)machine_claim(machine, channel->physical, CLAIM_BLOCK_REPORTS, id);
    machine_read_totals(machine, channel->physical, id, &channel->totals);
    channel->totals.starts++;
    if (channel->setup.period_ms)
        channel->sampler = sampler_create();
    if ((channel->setup.period_ms && !channel->sampler) || !host_ring_init(&channel->ring) ||
        !pump_add(device, channel))
        return DRIVER_NO_MEMORY;
    (void)machine_write_totals(machine, channel->physical, id, &channel->totals);
    return DRIVER_OK;
}

static int start_channel(unsigned device, const struct channel_setup *setup)
{
    if (find(device, setup->id))
        return DRIVER_WRONG_STATE;
    struct channel *channel = malloc(sizeof(*channel));
    if (!channel)
        return DRIVER_NO_MEMORY;
    *channel = (struct channel){.setup = *setup, .physical = driver_get()->physical[device]};

    int result = arm(device, channel);
    if (result != DRIVER_OK)
        release(channel);
    return result;
}

int prof_drv_start(unsigned device, unsigned channel, struct driver_start *start)
{
    struct channel_setup setup;

    if (!start || channel >= DRIVER_MAX_CHANNELS)
        return DRIVER_BAD_ARGUMENT;
    int result = driver_enter(device, CALL_START);
    if (result == DRIVER_OK)
        result = is_offered(device, channel) ? channel_setup_read(&setup, channel, start)
                                             : DRIVER_NOT_OFFERED;
    if (result != DRIVER_OK)
        return result;
    lock();
    result = start_channel(device, &setup);
    unlock();
    return result;
}

/* Returns the number of entries, or DRIVER_STOPPED if no channel runs. */
static int take_announced(struct driver_ready *ready, int capacity)
{
    bool any_runs = false;
    int count = 0;

    for (unsigned device = 0; device < DRIVER_MAX_DEVICES; device++) {
        if (pumps.devices[device].channel_count == 0)
            continue;
        any_runs = true;
        for (unsigned id = 0; id < DRIVER_MAX_CHANNELS && count < capacity; id++) {
            struct channel *channel = find(device, id);

            if (channel && channel->announced) {
                channel->announced = false;
                ready[count++] = (struct driver_ready){device, id};
            }
        }
    }
    return any_runs ? count : DRIVER_STOPPED;
}

/* One poll serves the whole process, so it follows the faults of every device with a channel. */
static int enter_poll(void)
{
    int result = DRIVER_OK;

    for (unsigned device = 0; device < driver_get()->device_count && result == DRIVER_OK;
         device++) {
        struct faults faults;

        lock();
        bool runs = pumps.devices[device].channel_count > 0;
        unlock();
        if (runs)
            result = driver_enter_host_side(device, CALL_POLL, &faults);
    }
    return result;
}

int prof_channel_poll(struct driver_ready *ready, int capacity, int timeout_seconds)
{
    if (!ready || capacity < 1 || capacity > DRIVER_MAX_CHANNELS)
        return DRIVER_FAILED;
    if (timeout_seconds < 1 || timeout_seconds > LONGEST_POLL_SECONDS)
        timeout_seconds = LONGEST_POLL_SECONDS;
    int result = enter_poll();
    if (result != DRIVER_OK)
        return result;

    int64_t deadline_ns = clock_monotonic_ns() + timeout_seconds * NS_PER_S;
    lock();
    do
        result = take_announced(ready, capacity);
    while (result == 0 && wait_for_change(deadline_ns));
    unlock();
    return result;
}

int prof_channel_read(unsigned device, unsigned channel, char *buffer, unsigned size)
{
    struct faults faults;

    if (!buffer || device >= driver_get()->device_count)
        return DRIVER_FAILED;
    int result = driver_enter_host_side(device, CALL_READ, &faults);
    if (result != DRIVER_OK)
        return result;

    lock();
    struct channel *running = find(device, channel);
    if (!running)
        result = DRIVER_STOPPED;
    else if (faults.vanished && host_ring_readable(&running->ring) == 0)
        result = DRIVER_FAILED;
    else
        result = (int)host_ring_read(&running->ring, buffer, size);
    if (running && running->stopping)
        pthread_cond_broadcast(&pumps.changed);
    unlock();
    return result;
}

int halProfDataFlush(unsigned device, unsigned channel, unsigned *waiting)
{
    int result = waiting ? driver_enter(device, CALL_FLUSH) : DRIVER_BAD_ARGUMENT;

    if (result != DRIVER_OK)
        return result;
    lock();
    struct channel *running = find(device, channel);
    if (running) {
        pump_catch_up(device);
        *waiting = (unsigned)host_ring_readable(&running->ring);
    }
    unlock();
    return running ? DRIVER_OK : DRIVER_STOPPED;
}

/* The tail arrives now, and only another thread can read it before the ring is freed. */
static void stop_channel(unsigned device, struct channel *channel)
{
    pump_finish(device, channel);
    if (host_ring_deliver(&channel->ring, 0)) {
        channel->announced = true;
        pthread_cond_broadcast(&pumps.changed);
    }

    int64_t deadline_ns = clock_monotonic_ns() + STOP_DRAIN_NS;
    while (host_ring_readable(&channel->ring) > 0 && wait_for_change(deadline_ns))
        continue;
    pump_remove(device, channel);
    release(channel);
}

int prof_stop(unsigned device, unsigned channel)
{
    struct faults faults;
    int result = driver_enter_host_side(device, CALL_STOP, &faults);

    if (result != DRIVER_OK)
        return result;
    int64_t until_ns = clock_monotonic_ns() + faults.slow_stop_ms * NS_PER_MS;
    for (int64_t left; (left = until_ns - clock_monotonic_ns()) > 0;)
        clock_sleep_ns(left);

    lock();
    struct channel *running = find(device, channel);
    if (running && !running->stopping)
        stop_channel(device, running);
    else
        result = DRIVER_WRONG_STATE;
    unlock();
    return result;
}
