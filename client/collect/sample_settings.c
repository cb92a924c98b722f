#include "client/collect/sample_settings.h"

#include "client/base/document.h"
#include "common/ascend/channels.h"
#include "common/clock.h"
#include "common/host_streams.h"

#include <stdio.h>

enum {
    HOST_DEVICE_ID = 64,
    DEFAULT_INTERVAL_MS = 10,
    EVENTS_TEXT_SIZE = 256,
};

struct core_keys {
    const char *enabled, *mode, *group, *events, *interval;
};

static const struct core_keys cube_keys = {"ai_core_profiling", "ai_core_profiling_mode",
                                           "ai_core_metrics", "ai_core_profiling_events",
                                           "aicore_sampling_interval"};
static const struct core_keys vector_keys = {"aiv_profiling", "aiv_profiling_mode", "aiv_metrics",
                                             "aiv_profiling_events", "aiv_sampling_interval"};

static void put_switch(struct json_writer *json, const char *key, bool on)
{
    json_put_string(json, key, on ? "on" : "off");
}

static void put_events(struct json_writer *json, const char *key, const uint32_t *ids, size_t count,
                       bool upper_case)
{
    char events[EVENTS_TEXT_SIZE] = "";
    size_t used = 0;

    for (size_t i = 0; i < count && used < sizeof(events); i++)
        used += (size_t)snprintf(events + used, sizeof(events) - used,
                                 upper_case ? "%s0x%02X" : "%s0x%x", i ? "," : "", ids[i]);
    json_put_string(json, key, events);
}

static void describe_cores(struct json_writer *json, const struct core_keys *keys,
                           const Profd__Counters *counters, uint32_t period)
{
    put_switch(json, keys->enabled, counters != NULL);
    json_put_string(json, keys->mode, !counters ? "" : period ? "sample-based" : "task-based");
    json_put_string(json, keys->group, counters ? counters->group : "");
    put_events(json, keys->events, counters ? counters->events : NULL,
               counters ? counters->n_events : 0, false);
    json_put_int(json, keys->interval, period ? period : DEFAULT_INTERVAL_MS);
}

static void describe_task_sources(struct json_writer *json, const Profd__Settings *settings,
                                  const struct chip *chip)
{
    struct channel_l2_cache cache =
        settings->l2_cache && chip ? channel_l2_events(chip) : (struct channel_l2_cache){0};

    put_switch(json, "acl", !settings->without_acl_api);
    put_switch(json, "runtimeApi", settings->runtime_api);
    document_put_format(json, "geApi", settings->graph_api_levels ? "l%u" : "off",
                        settings->graph_api_levels - 1);
    put_switch(json, "aicpuTrace", settings->ai_cpu);
    put_switch(json, "hcclTrace", settings->hccl);
    put_switch(json, "taskMemory", settings->task_memory);
    put_switch(json, "l2CacheTaskProfiling", settings->l2_cache);
    put_events(json, "l2CacheTaskProfilingEvents", cache.events, cache.event_count, true);
}

static void describe_samplers(struct json_writer *json, const Profd__Settings *settings)
{
    bool memory = settings->memory_period != 0;

    put_switch(json, "hardware_mem", memory);
    json_put_int(json, "hardware_mem_sampling_interval", settings->memory_period * US_PER_MS);
    json_put_string(json, "hbm_profiling_events", memory ? "read,write" : "");
    json_put_string(json, "ddr_profiling_events", memory ? "read,write" : "");
    json_put_int(json, "ddr_master_id", 0);
    json_put_string(json, "llc_profiling", !memory ? "" : settings->llc_writes ? "write" : "read");
    put_switch(json, "io_profiling", settings->io_period != 0);
    json_put_int(json, "io_sampling_interval", settings->io_period);
    put_switch(json, "interconnection_profiling", settings->interconnection_period != 0);
    json_put_int(json, "interconnection_sampling_interval", settings->interconnection_period);
}

char *sample_settings_describe(const Profd__Settings *settings, bool for_host,
                               const Profd__DeviceOpened *opened)
{
    struct document document;
    struct json_writer *json = document_begin(&document, false);
    int level = (int)settings->task_level - PROFD__TASK_LEVEL__TASK_LEVEL_L0;

    document_put_format(json, "devices", "%u", for_host ? HOST_DEVICE_ID : opened->logical_id);
    json_put_bool(json, "hostProfiling", for_host);
    put_switch(json, "taskTime", level >= 0);
    put_switch(json, "taskTrace", level >= 0);
    put_switch(json, "msproftx", settings->markers);
    document_put_format(json, "profLevel", level >= 0 ? "l%d" : "off", level);
    document_put_format(json, "prof_level", level >= 0 ? "level%d" : "off", level);
    describe_cores(json, &cube_keys, opened ? opened->cube : NULL, settings->core_period);
    describe_cores(json, &vector_keys, opened ? opened->vector : NULL, settings->core_period);
    describe_task_sources(json, settings, opened ? chip_find(opened->facts->chip) : NULL);
    describe_samplers(json, settings);
    json_put_int(json, "host_disk_freq", HOST_SAMPLE_HZ);
    json_put_string(json, HOST_KEY_CALL_CLOCK, HOST_RAW_CLOCK);
    return document_end(&document);
}
