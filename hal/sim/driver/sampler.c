#include "hal/sim/driver/sampler.h"

#include "common/ascend/device_layouts.h"
#include "common/ascend/device_records.h"
#include "common/ascend/sample_layouts.h"
#include "common/clock.h"
#include "hal/sim/core/model.h"
#include "hal/sim/driver/driver.h"
#include "hal/sim/driver/records.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    MEMORY_UNITS = 4,
    MODULE_APPLICATION = 33,
    PORT_MEGABITS = 200000,
    PACKET_BYTES = 4096,
    LINE_SIZE = 256,
    SAMPLE_MODE = 1,
};

struct sampler {
    int64_t first_ns; /* 0 until there has been a sample */
    int64_t last_ns;
    int64_t due_ns;
    uint64_t total[ACTIVITY_COUNT];
    uint64_t total_at_last[ACTIVITY_COUNT];
    uint64_t cores[CORE_KIND_COUNT][SIM_MAX_CORES][ACTIVITY_COUNT]; /* since the last sample */
};

struct sample {
    struct channel *channel;
    const struct sampler *sampler;
    int64_t host_ns;
    uint64_t device_ns;
    uint64_t since_start_us;
    uint64_t interval_ns; /* at least 1 */
    bool is_first;
};

struct sampler *sampler_create(void)
{
    return calloc(1, sizeof(struct sampler));
}

int64_t sampler_due_ns(const struct sampler *sampler)
{
    return sampler->due_ns;
}

/* Deals `count` out to `parts`, so that the shares add up to it. */
static uint64_t share_of(uint64_t count, unsigned part, unsigned parts)
{
    return count / parts + (part < count % parts);
}

static unsigned cores_of(enum core_kind kind)
{
    return kind == CORE_CUBE ? driver_chip()->cube_cores : driver_chip()->vector_cores;
}

void sampler_count(struct sampler *sampler, const struct task_report *report)
{
    enum core_kind kind = report_core_kind(report);
    unsigned cores = report_ran_on_cores(report) ? MIN_OF(report->block, cores_of(kind)) : 0;

    if (report_is_of_block(report))
        return;
    for (unsigned activity = 0; activity < ACTIVITY_COUNT; activity++) {
        sampler->total[activity] += report->activity[activity];
        for (unsigned core = 0; core < cores && report->activity[activity]; core++)
            sampler->cores[kind][core][activity] +=
                share_of(report->activity[activity], core, cores);
    }
}

/* Whole steps since the last sample; what is left over counts towards the next. */
static uint64_t steps_of(const struct sample *sample, enum activity activity, uint64_t step)
{
    return sample->sampler->total[activity] / step -
           sample->sampler->total_at_last[activity] / step;
}

static uint64_t rate_of(const struct sample *sample, uint64_t count, uint64_t per_ns)
{
    return (uint64_t)((unsigned __int128)count * per_ns / sample->interval_ns);
}

static bool has_hbm(void)
{
    return channel_exists_on(CHANNEL_HBM, driver_facts());
}

/* Where a chip has both, tasks use only HBM. */
static void write_memory_events(const struct sample *sample, enum channel_bandwidth_event event,
                                enum activity activity)
{
    struct channel *channel = sample->channel;
    bool hwts = driver_facts()->family == CHIP_FAMILY_HWTS;
    uint64_t hbm = steps_of(sample, activity, HBM_BYTES_PER_EVENT);
    uint64_t ddr = has_hbm() ? 0
                             : steps_of(sample, activity,
                                        hwts ? DDR_BYTES_PER_EVENT_HWTS : DDR_BYTES_PER_EVENT);

    for (unsigned unit = 0; unit < MEMORY_UNITS; unit++) {
        struct unit_count_record on_hbm = {sample->since_start_us,
                                           share_of(hbm, unit, MEMORY_UNITS), event, unit};
        struct ddr_record on_ddr = {sample->since_start_us, share_of(ddr, unit, MEMORY_UNITS),
                                    event, unit, CHANNEL_ANY_MASTER};

        if (channel->setup.id == CHANNEL_HBM)
            channel_write(channel, &on_hbm, sizeof(on_hbm));
        else
            channel_write(channel, &on_ddr, sizeof(on_ddr));
    }
}

static void write_bandwidth(const struct sample *sample)
{
    if (sample->channel->setup.samples_reads)
        write_memory_events(sample, CHANNEL_BANDWIDTH_READ, ACTIVITY_MEMORY_READ_BYTES);
    if (sample->channel->setup.samples_writes)
        write_memory_events(sample, CHANNEL_BANDWIDTH_WRITE, ACTIVITY_MEMORY_WRITE_BYTES);
}

/* The model has one cache, which this channel shows too. */
static void write_llc(const struct sample *sample)
{
    static const uint8_t events[][CACHE_COUNTERS] = {
        {0x00, 0x01, 0x02, 0x13, 0x20, 0x22, 0x34, 0x36},
        {0x00, 0x01, 0x03, 0x14, 0x21, 0x23, 0x35, 0x37},
    };
    const uint64_t lines_per_event = LLC_BYTES_PER_EVENT / MODEL_CACHE_LINE_BYTES;
    bool writes = sample->channel->setup.samples_writes;
    enum activity hits = writes ? ACTIVITY_CACHE_WRITE_HITS : ACTIVITY_CACHE_READ_HITS;
    enum activity misses = writes ? ACTIVITY_CACHE_WRITE_MISSES : ACTIVITY_CACHE_READ_MISSES;
    /* The first two slots add up to the traffic, the fifth has the accesses, the sixth the hits. */
    const uint64_t counts[CACHE_COUNTERS] = {
        steps_of(sample, hits, lines_per_event),
        steps_of(sample, misses, lines_per_event),
        [4] = steps_of(sample, hits, 1) + steps_of(sample, misses, 1),
        steps_of(sample, hits, 1),
    };
    unsigned units = driver_chip()->llc_units;

    for (unsigned unit = 0; unit < units; unit++) {
        for (size_t slot = 0; slot < CACHE_COUNTERS; slot++) {
            struct unit_count_record record = {sample->since_start_us,
                                               share_of(counts[slot], unit, units),
                                               events[writes][slot], unit};

            channel_write(sample->channel, &record, sizeof(record));
        }
    }
}

static struct pcie_figures pcie_figures_of(const struct sample *sample, enum activity activity)
{
    uint64_t bytes = steps_of(sample, activity, 1);
    uint32_t average = (uint32_t)MIN_OF(rate_of(sample, bytes, NS_PER_US), UINT32_MAX);
    uint32_t link = MODEL_PCIE_BYTES_PER_NS * NS_PER_US;

    return (struct pcie_figures){0, bytes ? MAX_OF(link, average) : 0, average};
}

/* The device writes to the host with posted requests, and what it reads comes as completions. */
static void write_pcie(const struct sample *sample)
{
    struct pcie_record record = {
        sample->device_ns,
        sample->channel->physical,
        .tx_posted = pcie_figures_of(sample, ACTIVITY_TO_HOST_BYTES),
        .rx_completion = pcie_figures_of(sample, ACTIVITY_FROM_HOST_BYTES),
    };

    channel_write(sample->channel, &record, sizeof(record));
}

static void write_line(const struct sample *sample, const char *header, const char *fields)
{
    char line[2 * LINE_SIZE];
    int length = snprintf(line, sizeof(line), "%s%" PRIu64 ": %s\n", sample->is_first ? header : "",
                          sample->device_ns, fields);

    channel_write(sample->channel, line, (size_t)length);
}

static void write_hccs(const struct sample *sample)
{
    uint64_t bytes = sample->sampler->total[ACTIVITY_HCCS_BYTES];
    char fields[LINE_SIZE];

    snprintf(fields, sizeof(fields), "%" PRIu64 " %" PRIu64, bytes, bytes);
    write_line(sample, "timestamp tx rx\n", fields);
}

/* The port carries nothing but RoCE, so both channels say the same. */
static void write_port(const struct sample *sample)
{
    uint64_t bytes = steps_of(sample, ACTIVITY_ROCE_BYTES, 1);
    uint64_t packets = howmany(bytes, PACKET_BYTES);
    char side[LINE_SIZE / 2 - sizeof("200000 ")];
    char fields[LINE_SIZE];

    snprintf(side, sizeof(side), "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " 0 0",
             rate_of(sample, packets, NS_PER_S), rate_of(sample, bytes, NS_PER_S), packets, bytes);
    snprintf(fields, sizeof(fields), "%d %s %s 0", PORT_MEGABITS, side, side);
    write_line(sample,
               "timestamp bandwidth rxPacket/s rxBytes/s rxPackets rxBytes rxErrors rxDropped "
               "txPacket/s txBytes/s txPackets txBytes txErrors txDropped funcId\n",
               fields);
}

static void write_memory(const struct sample *sample)
{
    struct driver_use use = driver_use_of(sample->channel->physical);
    bool whole_device = sample->channel->setup.id == CHANNEL_DEVICE_MEMORY;
    bool in_hbm = has_hbm();
    uint64_t bytes = whole_device ? use.device_bytes : use.own_bytes;
    struct memory_record record = {sample->since_start_us, whole_device, .ddr = in_hbm ? 0 : bytes,
                                   .hbm = in_hbm ? bytes : 0};

    channel_write(sample->channel, &record, sizeof(record));
}

static void write_module_memory(const struct sample *sample)
{
    struct module_record record = {
        .module = MODULE_APPLICATION,
        .host_ticks =
            sample->channel->setup.host_time_in_ticks ? clock_ticks() : (uint64_t)sample->host_ns,
        .bytes = driver_use_of(sample->channel->physical).own_bytes,
    };

    channel_write(sample->channel, &record, sizeof(record));
}

static void write_frequency(const struct sample *sample)
{
    struct level_record record = {
        .count = 1,
        .steps = {{driver_ticks(sample->channel->physical, sample->host_ns),
                   driver_chip()->core_mhz, 0}},
    };

    if (sample->is_first)
        channel_write(sample->channel, &record, sizeof(record));
}

static void write_core(const struct sample *sample, enum core_kind kind, unsigned core)
{
    const struct chip *chip = driver_facts();
    const struct counter_setup *counters = &sample->channel->setup.cores[kind];
    const uint64_t *activity = sample->sampler->cores[kind][core];
    uint64_t mode_and_counters[1 + CHANNEL_ACC_EVENTS] = {SAMPLE_MODE};
    struct core_sample_tail tail = {
        .cycles = activity[ACTIVITY_TOTAL_CYCLES],
        .time = chip->family == CHIP_FAMILY_V6
                    ? driver_ticks(sample->channel->physical, sample->host_ns)
                    : sample->device_ns,
        .counter_count = counters->count,
        .core = core + (kind == CORE_VECTOR ? chip->first_vector_core : 0),
    };

    records_fill_counters(mode_and_counters + 1, counters, activity);
    host_ring_write(&sample->channel->ring, mode_and_counters,
                    device_core_sample_size(chip) - sizeof(tail));
    channel_write(sample->channel, &tail, sizeof(tail));
}

static void write_cores(const struct sample *sample)
{
    for (enum core_kind kind = 0; kind < CORE_KIND_COUNT; kind++) {
        for (unsigned core = 0; core < cores_of(kind) && sample->channel->setup.cores[kind].scope;
             core++)
            write_core(sample, kind, core);
    }
}

static void (*const writers[DRIVER_MAX_CHANNELS])(const struct sample *) = {
    [CHANNEL_HBM] = write_bandwidth,
    [CHANNEL_PCIE] = write_pcie,
    [CHANNEL_NIC] = write_port,
    [CHANNEL_DDR] = write_bandwidth,
    [CHANNEL_LLC] = write_llc,
    [CHANNEL_HCCS] = write_hccs,
    [CHANNEL_AI_CORE] = write_cores,
    [CHANNEL_FFTS_SAMPLED_PMU] = write_cores,
    [CHANNEL_ROCE] = write_port,
    [CHANNEL_PROCESS_MEMORY] = write_memory,
    [CHANNEL_DEVICE_MEMORY] = write_memory,
    [CHANNEL_FREQUENCY] = write_frequency,
    [CHANNEL_MODULE_MEMORY] = write_module_memory,
};

void sampler_write(struct channel *channel, int64_t now_ns)
{
    struct sampler *sampler = channel->sampler;
    bool is_first = sampler->first_ns == 0;

    if (is_first)
        sampler->first_ns = sampler->last_ns = now_ns;
    /* Two samples in one microsecond would leave readers no interval to divide by. */
    now_ns = MAX_OF(now_ns, sampler->last_ns + NS_PER_US);
    writers[channel->setup.id](&(struct sample){
        .channel = channel,
        .sampler = sampler,
        .host_ns = now_ns,
        .device_ns = sim_device_ns(channel->physical, now_ns),
        .since_start_us = (now_ns - sampler->first_ns) / NS_PER_US,
        .interval_ns = now_ns - sampler->last_ns,
        .is_first = is_first,
    });

    int64_t period_ns = channel->setup.period_ms * NS_PER_MS;
    sampler->last_ns = now_ns;
    sampler->due_ns = now_ns + period_ns - (now_ns - sampler->first_ns) % period_ns;
    memcpy(sampler->total_at_last, sampler->total, sizeof(sampler->total));
    memset(sampler->cores, 0, sizeof(sampler->cores));
}
