#include "client/collect/collection_json.h"

#include "client/base/document.h"
#include "common/ascend/capture_files.h"
#include "common/ascend/channels.h"
#include "common/io.h"
#include "hal/task_channels.h"

#include <errno.h>
#include <stdlib.h>

#define FULL_RING "msprof did not keep up and a ring filled; --on-full=wait holds the application"
#define FULL_QUEUE "msprof did not keep up and profd's queue filled"

enum {
    COLLECTION_FORMAT = 1
};

static const char *const kind_names[RECORD_KIND_END] = {
    [RECORD_UNKNOWN] = "unreadable",  [RECORD_API] = "api_event",
    [RECORD_COMPACT] = "compact",     [RECORD_ADDITIONAL] = "additional",
    [RECORD_STRING] = "hash_dic",     [RECORD_TYPE_NAME] = "type_info_dic",
    [RECORD_FRAMEWORK] = "framework", [RECORD_NOTE] = "notes",
    [RECORD_PROBLEM] = "problems",    [RECORD_MARKER] = "msproftx",
};

static void put_tally(struct json_writer *json, const char *unit, bool requested,
                      struct tally tally, const char *why)
{
    json_put_string(json, "unit", unit);
    json_put_bool(json, "requested", requested);
    json_put_int(json, "received", (int64_t)MIN_OF(tally.received, INT64_MAX));
    json_put_int(json, "lost", (int64_t)MIN_OF(tally.lost, INT64_MAX));
    if (tally.lost)
        json_put_string(json, "why", why);
}

static void put_host_sources(struct json_writer *json, const struct recording *recording)
{
    for (size_t kind = 0; kind < RECORD_KIND_END; kind++) {
        bool data = kind == RECORD_MARKER ? recording->job->settings->markers
                                          : kind != RECORD_UNKNOWN && kind <= RECORD_FRAMEWORK;
        struct tally tally = recording->tallies[kind];

        if (!kind_names[kind] || (!data && !tally.lost))
            continue;
        json_open(json, NULL, '{');
        json_put_string(json, "name", kind_names[kind]);
        put_tally(json, "records", kind != RECORD_FRAMEWORK || recording->job->framework, tally,
                  kind == RECORD_UNKNOWN ? "they are of no known kind or size" : FULL_RING);
        json_close(json, '}');
    }
}

static void put_host_samples(struct json_writer *json, const struct recording *recording)
{
    array_each (source, &recording->host_samples) {
        json_open(json, NULL, '{');
        json_put_string(json, "name", source->name);
        put_tally(json, source->unit, true, source->tally, source->why_lost);
        json_close(json, '}');
    }
}

static void put_channels(struct json_writer *json, const struct job_facts *job,
                         const struct recorded_device *device)
{
    array_each (channel, &device->channels) {
        const struct channel_type *type = channel_type_find(channel->id);
        bool through_ring = task_channels_run_in_process(
            channel->id, job->settings->core_period != 0, job->process_channels);

        json_open(json, NULL, '{');
        if (type)
            json_put_string(json, "name", type->name);
        else
            document_put_format(json, "name", "channel_%u", channel->id);
        json_put_int(json, "device", device->logical);
        json_put_int(json, "physical_device", device->physical);
        put_tally(json, "bytes", true, channel->tally, through_ring ? FULL_RING : FULL_QUEUE);
        json_close(json, '}');
    }
}

static void put_texts(struct json_writer *json, const char *key, const struct text_list *of_job,
                      const struct text_list *own)
{
    json_open(json, key, '[');
    array_each (text, of_job)
        json_put_string(json, NULL, *text);
    array_each (text, own)
        json_put_string(json, NULL, *text);
    json_close(json, ']');
}

static void put_processes(struct json_writer *json, const struct recording *recording)
{
    const struct ending *ending = &recording->job->ending;

    json_open(json, "process", '{');
    json_put_int(json, "pid", recording->pid);
    json_put_string(json, "name", recording->name);
    json_close(json, '}');
    if (!ending->known)
        return;
    json_open(json, "application", '{');
    json_put_int(json, "status", ending->status);
    if (ending->signal)
        json_put_int(json, "signal", ending->signal);
    json_close(json, '}');
}

bool collection_json_write(const struct recording *recording, bool finished)
{
    const struct job_facts *job = recording->job;
    struct document document;
    struct json_writer *json = document_begin(&document, true);

    json_put_int(json, "format", COLLECTION_FORMAT);
    json_put_string(json, "msprof", MSPROF_VERSION);
    json_put_int(json, "job", (int64_t)job->id);
    json_put_bool(json, "finished", finished);
    json_put_bool(json, "simulated", recording->simulated);
    json_put_string(json, "task_channels", job->process_channels ? "process" : "daemon");
    if (finished && !job->ending.known)
        json_put_bool(json, "window", true);
    put_processes(json, recording);
    json_open(json, "sources", '[');
    if (finished) {
        put_host_sources(json, recording);
        put_host_samples(json, recording);
        array_each (device, &recording->devices)
            put_channels(json, job, device);
    }
    json_close(json, ']');
    put_texts(json, "problems", &job->remarks.problems, &recording->remarks.problems);
    put_texts(json, "notes", &job->remarks.notes, &recording->remarks.notes);

    char *text = document_end(&document);
    bool written =
        io_replace_file(recording->fd, COLLECTION_FILE, text, strlen(text), &(struct error){0});
    int cause = errno;
    free(text);
    errno = cause;
    return written;
}
