#include "client/export/usage.h"

#include <math.h>
#include <stdio.h>

#define PERCENT_KEY "Usage(%)"
#define RATE_KEY "KB/s"

/* Its process is named at the first value, so that a layer without values stays away. */
struct layer {
    struct timeline *timeline;
    enum timeline_layer place;
    const char *name;
    uint32_t pid;
};

static void draw_value(struct layer *layer, const char *name, int64_t time, const char *key,
                       double value)
{
    if (isnan(value))
        return;
    if (!layer->pid)
        layer->pid = timeline_process(layer->timeline, layer->place, HOST_DEVICE, layer->name);
    timeline_value(layer->timeline, layer->pid, name, time, key, value);
}

void draw_cpu_usage(const struct export *export, struct timeline *timeline)
{
    struct layer layer = {timeline, LAYER_CPU_USAGE, "CPU Usage", 0};
    char name[sizeof("CPU 4294967295")];

    array_each (sample, &export->usage->cpu) {
        snprintf(name, sizeof(name), "CPU %u", sample->processor);
        draw_value(&layer, sample->processor == ALL_PROCESSORS ? "CPU Avg" : name, sample->time,
                   PERCENT_KEY, sample->percent);
    }
    array_each (period, &export->usage->machine_cpu)
        draw_value(&layer, "Whole Host", period->time, PERCENT_KEY, usage_busy_percent(period));
}

void draw_memory_usage(const struct export *export, struct timeline *timeline)
{
    struct layer layer = {timeline, LAYER_MEMORY_USAGE, "Memory Usage", 0};

    array_each (sample, &export->usage->memory) {
        draw_value(&layer, layer.name, sample->time, PERCENT_KEY,
                   usage_percent(sample->resident_kib, export->usage->memory_kib));
        draw_value(&layer, "Resident", sample->time, "KB", sample->resident_kib);
    }
    array_each (sample, &export->usage->machine_memory)
        draw_value(&layer, "Whole Host Free", sample->time, "KB", sample->values[MEMORY_FREE]);
}

void draw_network_usage(const struct export *export, struct timeline *timeline)
{
    struct layer layer = {timeline, LAYER_NETWORK_USAGE, "Network Usage", 0};

    array_each (sample, &export->usage->network) {
        draw_value(&layer, layer.name, sample->time, PERCENT_KEY,
                   usage_percent(sample->rate, export->usage->link_rate));
        draw_value(&layer, "Traffic", sample->time, RATE_KEY, sample->rate / BYTES_PER_KB);
        draw_value(&layer, "Loopback", sample->time, RATE_KEY,
                   sample->loopback_rate / BYTES_PER_KB);
    }
}

void draw_disk_usage(const struct export *export, struct timeline *timeline)
{
    struct layer layer = {timeline, LAYER_DISK_USAGE, "Disk Usage", 0};

    array_each (sample, &export->usage->disk) {
        draw_value(&layer, layer.name, sample->time, PERCENT_KEY, sample->wait_percent);
        draw_value(&layer, "Read", sample->time, RATE_KEY, sample->read_rate / BYTES_PER_KB);
        draw_value(&layer, "Write", sample->time, RATE_KEY, sample->write_rate / BYTES_PER_KB);
    }
}

void draw_os_calls(const struct export *export, struct timeline *timeline)
{
    if (!export->usage->calls.count)
        return;

    uint32_t pid = timeline_process(timeline, LAYER_OS_CALLS, HOST_DEVICE, "OS Runtime API");

    array_each (call, &export->usage->calls) {
        timeline_numbered_thread(timeline, pid, call->thread, "Thread");
        timeline_string_span(timeline, (struct timeline_track){pid, call->thread}, call->start,
                             call->end, "", export->capture, call->name);
        timeline_end(timeline);
    }
}
