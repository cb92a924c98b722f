#include "client/base/sort.h"
#include "client/export/usage.h"
#include "client/parse/tallies.h"

#include <math.h>

/* The vendor's advice: enough for 98% of the busy samples to use at most 80% of it. */
#define COVERED_SHARE 0.98
#define BEST_LOAD 0.8

struct values ARRAY_OF(double);

struct process_total {
    uint32_t pid;
    string_id name; /* its latest */
    double count;
    double values[PROCESS_MEASURES];
    double rank;
};

struct process_totals ARRAY_OF(struct process_total);

DEFINE_SORT(sort_values, double, *a < *b)
DEFINE_SORT(sort_processes, struct process_total, a->rank > b->rank)

static struct summary *open_row(struct summaries *summaries, const char *name, const char *header)
{
    struct summary *summary = summary_open(summaries, name, header);

    summary_device(summary, HOST_DEVICE);
    return summary;
}

static void close_row(struct summary *summary)
{
    summary_end_row(summary);
    summary_close(summary);
}

static void put_count(struct summary *summary, double value)
{
    if (value < 0x1p62)
        summary_int(summary, llround(value));
    else
        summary_missing(summary);
}

/* Empties the list. */
static void put_peak_and_advice(struct summary *summary, struct values *values)
{
    array_keep(value, values, *value > 0);
    sort_values(values->items, values->count);

    size_t last = values->count - 1;

    summary_real(summary, values->count ? values->items[last] : 0);
    summary_real(
        summary,
        values->count ? values->items[(size_t)ceil((double)last * COVERED_SHARE)] / BEST_LOAD : 0);
    array_free(values);
}

#define PUT_PEAK_AND_ADVICE(summary, table, field, unit)                                           \
    do {                                                                                           \
        struct values values = {0};                                                                \
        array_each (row, table)                                                                    \
            *array_push(&values) = row->field / (unit);                                            \
        put_peak_and_advice(summary, &values);                                                     \
    } while (0)

static void write_cpu(const struct usage *usage, struct summaries *summaries)
{
    struct summary *summary =
        open_row(summaries, "host_cpu_usage",
                 "Device_id,Total Cpu Numbers,Occupied Cpu Numbers,Recommend Cpu Numbers");
    struct map occupied = {0}, busy = {0};

    array_each (sample, &usage->cpu) {
        if (sample->processor != ALL_PROCESSORS)
            map_put(&occupied, sample->processor, 0);
        if (sample->processor != ALL_PROCESSORS && sample->percent > 0)
            map_put(&busy, sample->processor, 0);
    }
    put_count(summary, usage->processors);
    summary_uint(summary, occupied.used);
    summary_uint(summary, busy.used);
    close_row(summary);
    map_free(&occupied);
    map_free(&busy);
}

static void write_memory(const struct usage *usage, struct summaries *summaries)
{
    struct summary *summary =
        open_row(summaries, "host_mem_usage",
                 "Device_id,Total Memory(KB),Peak Used Memory(KB),Recommend Memory(KB)");

    put_count(summary, usage->memory_kib);
    PUT_PEAK_AND_ADVICE(summary, &usage->memory, resident_kib, 1);
    close_row(summary);
}

static void write_disk(const struct usage *usage, struct summaries *summaries)
{
    struct summary *summary = open_row(summaries, "host_disk_usage",
                                       "Device_id,Peak Disk Read(KB/s),Recommend Disk Read(KB/s),"
                                       "Peak Disk Write(KB/s),Recommend Disk Write(KB/s)");

    PUT_PEAK_AND_ADVICE(summary, &usage->disk, read_rate, BYTES_PER_KB);
    PUT_PEAK_AND_ADVICE(summary, &usage->disk, write_rate, BYTES_PER_KB);
    close_row(summary);
}

static void write_network(const struct usage *usage, struct summaries *summaries)
{
    struct summary *summary =
        open_row(summaries, "host_network_usage",
                 "Device_id,Netcard Speed(KB/s),Peak Used Speed(KB/s),Recommend Speed(KB/s)");

    summary_real(summary, usage->link_rate / BYTES_PER_KB);
    PUT_PEAK_AND_ADVICE(summary, &usage->network, rate, BYTES_PER_KB);
    close_row(summary);
}

static void write_calls(const struct export *export, struct summaries *summaries)
{
    struct summary *summary = summary_open(summaries, "os_runtime_statistic",
                                           "Device_id,Process ID,Thread ID,Name,Time(%),Time(us),"
                                           "Count,Avg(us),Max(us),Min(us)");
    struct tally_list tallies = tally_os_calls(export->usage);

    array_each (tally, &tallies) {
        summary_device(summary, HOST_DEVICE);
        summary_uint(summary, export->capture->pid);
        summary_uint(summary, tally->detail);
        summary_string(summary, export->capture, tally->name);
        summary_real(summary, tally->share);
        summary_micros_short(summary, tally->total);
        summary_uint(summary, tally->count);
        summary_micros_short(summary, tally->mean);
        summary_micros_short(summary, tally->longest);
        summary_micros_short(summary, tally->shortest);
        summary_end_row(summary);
    }
    summary_close(summary);
    array_free(&tallies);
}

static void write_machine_cpu(const struct usage *usage, struct summaries *summaries)
{
    static const enum processor_state columns[] = {
        STATE_USER, STATE_SYSTEM, STATE_IO_WAIT, STATE_INTERRUPT, STATE_SOFT_INTERRUPT, STATE_IDLE};
    struct summary *summary =
        open_row(summaries, "cpu_usage",
                 "Device_id,Cpu Type,User(%),Sys(%),IoWait(%),Irq(%),Soft(%),Idle(%)");

    summary_cstr(summary, "host");
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        double ticks = 0, total = 0;

        array_each (period, &usage->machine_cpu) {
            ticks += period->ticks[columns[i]];
            total += period->total;
        }
        summary_real(summary, usage_percent(ticks, total));
    }
    close_row(summary);
}

static void write_machine_memory(const struct usage *usage, struct summaries *summaries)
{
    struct summary *summary = open_row(
        summaries, "sys_mem",
        "Device_id,Memory Total(kB),Memory Free(kB),Buffers(kB),Cached(kB),Share Memory(kB),"
        "Commit Limit(kB),Committed AS(kB),Huge Pages Total(pages),Huge Pages Free(pages)");

    for (size_t measure = 0; measure < MEMORY_MEASURES; measure++) {
        double sum = 0, count = 0;

        array_each (sample, &usage->machine_memory) {
            sum += isnan(sample->values[measure]) ? 0 : sample->values[measure];
            count += !isnan(sample->values[measure]);
        }
        put_count(summary, count ? sum / count : NAN);
    }
    close_row(summary);
}

static struct process_totals add_up(const struct process_samples *samples)
{
    struct process_totals totals = {0};
    struct map rows = {0};

    array_each (sample, samples) {
        struct process_total *total = map_item(&rows, sample->pid, &totals, .pid = sample->pid);

        total->name = sample->name;
        total->count++;
        for (size_t measure = 0; measure < PROCESS_MEASURES; measure++)
            total->values[measure] += sample->values[measure];
    }
    map_free(&rows);
    return totals;
}

static void put_process(struct summary *summary, const struct export *export,
                        const struct process_total *total)
{
    summary_device(summary, HOST_DEVICE);
    summary_uint(summary, total->pid);
    summary_string(summary, export->capture, total->name);
}

static void write_process_cpu(const struct export *export, struct summaries *summaries)
{
    struct summary *summary =
        summary_open(summaries, "process_cpu_usage", "Device_id,PID,Name,CPU(%)");
    struct process_totals totals = add_up(&export->usage->process_cpu);

    array_keep(total, &totals, total->values[PROCESS_MACHINE_TICKS] > 0);
    array_each (total, &totals)
        total->rank =
            usage_percent(total->values[PROCESS_TICKS], total->values[PROCESS_MACHINE_TICKS]);
    sort_processes(totals.items, totals.count);
    array_each (total, &totals) {
        put_process(summary, export, total);
        summary_real(summary, total->rank);
        summary_end_row(summary);
    }
    summary_close(summary);
    array_free(&totals);
}

static void write_process_memory(const struct export *export, struct summaries *summaries)
{
    struct summary *summary = summary_open(
        summaries, "process_mem", "Device_id,PID,Name,Size(pages),Resident(pages),Shared(pages)");
    struct process_totals totals = add_up(&export->usage->process_memory);

    array_each (total, &totals)
        total->rank = total->values[PROCESS_RESIDENT] / total->count;
    sort_processes(totals.items, totals.count);
    array_each (total, &totals) {
        put_process(summary, export, total);
        for (size_t measure = 0; measure < PROCESS_MEASURES; measure++)
            put_count(summary, total->values[measure] / total->count);
        summary_end_row(summary);
    }
    summary_close(summary);
    array_free(&totals);
}

void write_usage(const struct export *export, struct summaries *summaries)
{
    const struct usage *usage = export->usage;

    if (usage->cpu.count)
        write_cpu(usage, summaries);
    if (usage->memory.count)
        write_memory(usage, summaries);
    if (usage->disk.count)
        write_disk(usage, summaries);
    if (usage->network.count)
        write_network(usage, summaries);
    if (usage->machine_cpu.count)
        write_machine_cpu(usage, summaries);
    if (usage->machine_memory.count)
        write_machine_memory(usage, summaries);
    write_calls(export, summaries);
    write_process_cpu(export, summaries);
    write_process_memory(export, summaries);
}
