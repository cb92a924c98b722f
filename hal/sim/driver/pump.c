#include "hal/sim/driver/pump.h"

#include "common/clock.h"
#include "common/service_thread.h"
#include "hal/sim/driver/driver.h"
#include "hal/sim/driver/records.h"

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
};

static void offer(const struct transfer *transfer, struct channel *channel,
                  const struct task_report *report)
{
    bool is_own = report->process == transfer->driver->process;
    struct records records;

    if (is_own && report->type == HOST_TASK_PROFILING_ENABLE)
        channel->setup.delayed = false;
    if (channel->setup.delayed || channel->stopping || transfer->faults.muted[channel->setup.id] ||
        (transfer->faults.own_tasks_only && !is_own))
        return;
    records_encode(&channel->setup, transfer->physical, channel->totals.records, report, &records);
    if (records.count == 0)
        return;
    host_ring_write(&channel->ring, records.bytes, records.size);
    channel->totals.records += records.count;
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
    machine_read_faults(&driver->machine, transfer->physical, &transfer->faults);
    for (unsigned id = 0; id < DRIVER_MAX_CHANNELS; id++) {
        struct channel *channel = pumps.devices[device].channels[id];

        if (channel) {
            host_ring_limit(&channel->ring, transfer->faults.ring_bytes);
            transfer->channels[transfer->channel_count++] = channel;
        }
    }
}

static void end_transfer(const struct transfer *transfer, struct channel *channel, bool had_news,
                         size_t held_back)
{
    bool vanished = transfer->faults.vanished != 0;
    bool delivered = !transfer->faults.stall_reads && host_ring_deliver(&channel->ring, held_back);

    if (had_news)
        (void)machine_write_totals(&transfer->driver->machine, transfer->physical,
                                   channel->setup.id, &channel->totals);
    /* A vanished device is announced too: its reader learns of it from the read. */
    if (delivered || (vanished && !channel->vanished)) {
        channel->announced = true;
        pthread_cond_broadcast(&pumps.changed);
    }
    channel->vanished = vanished;
}

/* Returns whether any lane had news. */
static bool transfer_once(unsigned device, size_t held_back)
{
    struct pump *pump = &pumps.devices[device];
    struct lane_head heads[MACHINE_LANES];
    struct transfer transfer;
    bool had_news = false;

    begin_transfer(&transfer, device);
    machine_read_lane_heads(&transfer.driver->machine, transfer.physical, heads);
    for (unsigned lane = 0; lane < MACHINE_LANES; lane++) {
        /* A head of 0 is damaged or caught in a write: to follow it would repeat old reports. */
        if (heads[lane].reports == 0)
            continue;
        if (heads[lane].reports > pump->next_report[lane]) {
            drain_lane(&transfer, lane, pump->next_report[lane], heads[lane].reports);
            had_news = true;
        }
        pump->next_report[lane] = heads[lane].reports;
    }
    for (unsigned c = 0; c < transfer.channel_count; c++)
        end_transfer(&transfer, transfer.channels[c], had_news, had_news ? held_back : 0);
    return had_news;
}

void pump_catch_up(unsigned device)
{
    transfer_once(device, 0);
}

static void *run_pump(void *argument)
{
    const struct driver *driver = driver_get();
    struct pump *pump = argument;
    unsigned device = (unsigned)(pump - pumps.devices);

    pthread_mutex_lock(&pumps.lock);
    while (pump->channel_count > 0) {
        uint32_t bell = machine_bell_value(&driver->machine, driver->physical[device]);
        bool had_news = transfer_once(device, HELD_BACK_BYTES);

        pthread_mutex_unlock(&pumps.lock);
        if (had_news)
            clock_sleep_ns(TRANSFER_INTERVAL_NS);
        else
            machine_wait_for_bell(&driver->machine, driver->physical[device], bell);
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
        pthread_t thread;

        /* This also makes the file long enough for the bell to be waited on. */
        machine_ring_bell(&driver->machine, driver->physical[device]);
        if (!service_thread_start(&thread, "sim-driver", run_pump, pump))
            return false;
        pthread_detach(thread);
        pump->has_thread = true;
    }
    if (pump->channel_count > 0)
        pump_catch_up(device);
    else
        skip_old_reports(device);
    pump->channels[channel->setup.id] = channel;
    pump->channel_count++;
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
