#include "client/collect/sample_settings.h"

#include "client/collect/document.h"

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

static void put_events(struct json_writer *json, const char *key, const Profd__Counters *counters)
{
    char events[EVENTS_TEXT_SIZE] = "";
    size_t used = 0;

    for (size_t i = 0; counters && i < counters->n_events && used < sizeof(events); i++)
        used += (size_t)snprintf(events + used, sizeof(events) - used, "%s0x%x", i ? "," : "",
                                 counters->events[i]);
    json_put_string(json, key, events);
}

static void describe_cores(struct json_writer *json, const struct core_keys *keys,
                           const Profd__Counters *counters)
{
    put_switch(json, keys->enabled, counters != NULL);
    json_put_string(json, keys->mode, counters ? "task-based" : "");
    json_put_string(json, keys->group, counters ? counters->group : "");
    put_events(json, keys->events, counters);
    json_put_int(json, keys->interval, DEFAULT_INTERVAL_MS);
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
    document_put_format(json, "profLevel", level >= 0 ? "l%d" : "off", level);
    document_put_format(json, "prof_level", level >= 0 ? "level%d" : "off", level);
    describe_cores(json, &cube_keys, opened ? opened->cube : NULL);
    describe_cores(json, &vector_keys, opened ? opened->vector : NULL);
    json_put_string(json, "llc_profiling", "");
    return document_end(&document);
}
