#include "hal/sim/driver/pump.h"

#include "common/clock.h"
#include "common/service_thread.h"
#include "hal/sim/driver/driver.h"
#include "hal/sim/driver/records.h"
#include "hal/sim/driver/sampler.h"

#define TRANSFER_INTERVAL_NS (2 * NS_PER_MS)

enum {
    REPORTS_PER_READ = 64,
    /* Each transfer ends this far short of a record's end; the next brings the rest. */
    HELD_BACK_BYTES = 24,
};

struct pumps pumps = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

/* One pass over a device's lanes. */
struct transfer {
    const struct driver *driver;
    unsigned physical;
    struct faults faults;
    struct channel *channels[DRIVER_MAX_CHANNELS];
    unsigned channel_count;
    const struct channel *finishing;
    bool had_news; /* in any lane */
    int64_t next_sample_ns;
};

static bool is_silent(const struct transfer *transfer, const struct channel *channel)
{
    return channel->setup.delayed || channel->stopping || transfer->faults.muted[channel->setup.id];
}

static void offer(const struct transfer *transfer, struct channel *channel,
                  const struct task_report *report)
{
    bool is_own = report->process == transfer->driver->process;

    if (is_own && report->type == HOST_TASK_PROFILING_ENABLE)
        channel->setup.delayed = false;
    if (is_silent(transfer, channel))
        return;
    if (channel->sampler)
        sampler_count(channel->sampler, report);
    else if (is_own || !transfer->faults.own_tasks_only)
        records_write(channel, report);
}

/* Like a device's own ring, a lane overwrites what was not fetched in time. */
static void drain_lane(const struct transfer *transfer, unsigned lane, uint64_t next, uint64_t end)
{
    struct task_report reports[REPORTS_PER_READ];

    if (end - next > MACHINE_LANE_REPORTS)
        next = end - MACHINE_LANE_REPORTS;
    while (next < end) {
        size_t count = machine_read_reports(&transfer->driver->machine, transfer->physical, lane,
                                            next, reports, MIN_OF(end - next, COUNT_OF(reports)));

        next += count;
        for (size_t i = 0; i < count; i++) {
            for (unsigned c = 0; c < transfer->channel_count && reports[i].kind != REPORT_LOST; c++)
                offer(transfer, transfer->channels[c], &reports[i]);
        }
    }
}

static void begin_transfer(struct transfer *transfer, unsigned device)
{
    const struct driver *driver = driver_get();

    transfer->driver = driver;
    transfer->physical = driver->physical[device];
    transfer->channel_count = 0;
    transfer->had_news = false;
    transfer->next_sample_ns = INT64_MAX;
    machine_read_faults(&driver->machine, transfer->physical, &transfer->faults);
    for (unsigned id = 0; id < DRIVER_MAX_CHANNELS; id++) {
        struct channel *channel = pumps.devices[device].channels[id];

        if (channel) {
            host_ring_limit(&channel->ring, transfer->faults.ring_bytes);
            transfer->channels[transfer->channel_count++] = channel;
        }
    }
}

/* Returns whether it wrote one. */
static bool sample_if_due(struct transfer *transfer, struct channel *channel)
{
    if (!channel->sampler || is_silent(transfer, channel) || transfer->faults.vanished)
        return false;
    int64_t now_ns = clock_raw_ns();
    bool is_due = channel == transfer->finishing || now_ns >= sampler_due_ns(channel->sampler);

    if (is_due)
        sampler_write(channel, now_ns);
    transfer->next_sample_ns = MIN_OF(transfer->next_sample_ns, sampler_due_ns(channel->sampler));
    return is_due;
}

static void end_transfer(struct transfer *transfer, struct channel *channel, size_t held_back)
{
    bool vanished = transfer->faults.vanished != 0;
    bool sampled = sample_if_due(transfer, channel);
    bool delivered = !transfer->faults.stall_reads &&
                     host_ring_deliver(&channel->ring, transfer->had_news ? held_back : 0);

    if (transfer->had_news || sampled)
        (void)machine_write_totals(&transfer->driver->machine, transfer->physical,
                                   channel->setup.id, &channel->totals);
    /* A vanished device is announced too: its reader learns of it from the read. */
    if (delivered || (vanished && !channel->vanished)) {
        channel->announced = true;
        pthread_cond_broadcast(&pumps.changed);
    }
    channel->vanished = vanished;
}

static void transfer_once(struct transfer *transfer, unsigned device, size_t held_back,
                          const struct channel *finishing)
{
    struct pump *pump = &pumps.devices[device];
    struct lane_head heads[MACHINE_LANES];

    begin_transfer(transfer, device);
    transfer->finishing = finishing;
    machine_read_lane_heads(&transfer->driver->machine, transfer->physical, heads);
    for (unsigned lane = 0; lane < MACHINE_LANES; lane++) {
        /* A head of 0 is damaged or caught in a write: to follow it would repeat old reports. */
        if (heads[lane].reports == 0)
            continue;
        if (heads[lane].reports > pump->next_report[lane]) {
            drain_lane(transfer, lane, pump->next_report[lane], heads[lane].reports);
            transfer->had_news = true;
        }
        pump->next_report[lane] = heads[lane].reports;
    }
    for (unsigned c = 0; c < transfer->channel_count; c++)
        end_transfer(transfer, transfer->channels[c], held_back);
}

void pump_catch_up(unsigned device)
{
    struct transfer transfer;

    transfer_once(&transfer, device, 0, NULL);
}

void pump_finish(unsigned device, struct channel *channel)
{
    struct transfer transfer;

    transfer_once(&transfer, device, 0, channel);
    channel->stopping = true;
}

static void *run_pump(void *argument)
{
    const struct driver *driver = driver_get();
    struct pump *pump = argument;
    unsigned device = (unsigned)(pump - pumps.devices);
    struct transfer transfer;

    pthread_mutex_lock(&pumps.lock);
    while (pump->channel_count > 0) {
        uint32_t bell = machine_bell_value(&driver->machine, driver->physical[device]);

        transfer_once(&transfer, device, HELD_BACK_BYTES, NULL);
        pthread_mutex_unlock(&pumps.lock);

        int64_t now_ns = clock_raw_ns();
        int64_t until_sample_ns = MAX_OF(transfer.next_sample_ns - now_ns, 0);
        if (transfer.had_news)
            clock_sleep_ns(MIN_OF(TRANSFER_INTERVAL_NS, until_sample_ns));
        else
            machine_wait_for_bell(&driver->machine, transfer.physical, bell, until_sample_ns);
        pthread_mutex_lock(&pumps.lock);
    }
    pump->has_thread = false;
    pthread_mutex_unlock(&pumps.lock);
    return NULL;
}

static void skip_old_reports(unsigned device)
{
    const struct driver *driver = driver_get();
    struct lane_head heads[MACHINE_LANES];

    machine_read_lane_heads(&driver->machine, driver->physical[device], heads);
    for (unsigned lane = 0; lane < MACHINE_LANES; lane++)
        pumps.devices[device].next_report[lane] = heads[lane].reports;
}

bool pump_add(unsigned device, struct channel *channel)
{
    const struct driver *driver = driver_get();
    struct pump *pump = &pumps.devices[device];

    if (!pump->has_thread) {
        /* This also makes the file long enough for the bell to be waited on. */
        machine_ring_bell(&driver->machine, driver->physical[device]);
        if (!service_thread_start(NULL, "sim-driver", run_pump, pump))
            return false;
        pump->has_thread = true;
    }
    if (pump->channel_count > 0)
        pump_catch_up(device);
    else
        skip_old_reports(device);
    pump->channels[channel->setup.id] = channel;
    pump->channel_count++;
    if (channel->sampler) {
        /* This takes the first sample, and the bell tells the thread when the next is due. */
        pump_catch_up(device);
        machine_ring_bell(&driver->machine, driver->physical[device]);
    }
    return true;
}

void pump_remove(unsigned device, const struct channel *channel)
{
    const struct driver *driver = driver_get();
    struct pump *pump = &pumps.devices[device];

    pump->channels[channel->setup.id] = NULL;
    if (--pump->channel_count == 0)
        machine_ring_bell(&driver->machine, driver->physical[device]);
    pthread_cond_broadcast(&pumps.changed);
}
