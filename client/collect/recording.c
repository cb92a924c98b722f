#include "client/collect/recording.h"

#include "client/collect/collection_json.h"
#include "client/collect/metadata.h"
#include "client/collect/records.h"
#include "common/ascend/channels.h"
#include "common/clock.h"
#include "common/io.h"
#include "common/path.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    NAME_LETTERS = 8,
    NAME_LAST_LETTER = 'R', /* as the vendor's */
};

void recording_rename(struct recording *recording, const char *name)
{
    char *copy = xstrdup(name); /* it may be the present one */

    free(recording->name);
    recording->name = copy;
}

void recording_join(struct recording *recording, const Profd__ProcessJoined *joined)
{
    uint64_t rank;

    recording->pid = joined->pid;
    recording_rename(recording, joined->name);
    recording->rank = text_to_u64(joined->rank, &rank) && rank <= INT32_MAX ? (int64_t)rank : -1;
}

struct recording *recording_create(const struct job_facts *job, const Profd__ProcessJoined *joined)
{
    struct recording *recording = xcalloc(1, sizeof(*recording));

    recording->job = job;
    recording->fd = -1;
    recording_join(recording, joined);
    return recording;
}

void recording_fail(struct recording *recording, int cause)
{
    if (!recording->failure.code)
        error_format(
            &recording->failure, ERROR_SYSTEM, "Cannot write to %s: %s. Collection ended; %s.",
            recording->path ? recording->path : recording->job->results->path, strerror(cause),
            cause == EMFILE                      ? "raise ulimit -n"
            : cause == ENOSPC || cause == EDQUOT ? "free some space, or choose another --output"
                                                 : "choose another --output");
}

bool recording_take_failure(struct recording *recording, struct error *error)
{
    bool is_news = !recording->failure_taken;

    if (!recording->failure.code)
        return false;
    *error = recording->failure;
    recording->failure_taken = true;
    return is_news;
}

static void check(struct recording *recording, bool written)
{
    if (!written)
        recording_fail(recording, errno);
}

static void make_name(const struct recording *recording, char name[NAME_MAX])
{
    int64_t now = clock_wall_ns();
    char letters[NAME_LETTERS + 1];
    char stamp[CLOCK_STAMP_SIZE];

    text_random_letters(letters, sizeof(letters), NAME_LAST_LETTER);
    clock_format_stamp(now / NS_PER_S, stamp);
    snprintf(name, NAME_MAX, "PROF_%06u_%s%03d_%08u%s", recording->job->window, stamp,
             (int)(now % NS_PER_S / NS_PER_MS), recording->pid, letters);
}

bool recording_begin(struct recording *recording)
{
    const struct results *results = recording->job->results;
    char name[NAME_MAX];

    if (recording->path || recording->failure.code)
        return !recording->failure.code;
    make_name(recording, name);
    if (mkdirat(results->fd, name, IO_DIRECTORY_MODE) == 0)
        recording->fd = openat(results->fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    check(recording, recording->fd >= 0);
    if (recording->fd < 0)
        return false;
    recording->path = xasprintf("%s/%s", results->path, name);
    check(recording, collection_json_write(recording, false) && metadata_begin_host(recording));
    return !recording->failure.code;
}

uint32_t recording_stream(struct recording *recording, const char *stem)
{
    uint32_t row = 0;

    while (row < recording->streams.count && !text_equal(recording->streams.items[row]->stem, stem))
        row++;
    if (row == recording->streams.count)
        *array_push(&recording->streams) =
            slices_create(recording->fd, stem, recording->job->storage_limit, recording->path);
    return row;
}

static void add_channel(struct recording *recording, struct recorded_device *device, uint32_t id,
                        uint32_t chip)
{
    const struct channel_type *type = channel_type_find(id);
    char unknown[sizeof("channel_4294967295.data")];
    char stem[PATH_MAX];

    snprintf(unknown, sizeof(unknown), "channel_%u.data", id);
    snprintf(stem, sizeof(stem), "device_%u/data/%s.%u", device->logical,
             type ? channel_file(type, chip) : unknown, device->logical);
    uint32_t row = recording_stream(recording, stem);
    *array_push(&device->channels) =
        (struct recorded_channel){id, recording->streams.items[row], {0}};
}

void recording_add_device(struct recording *recording, const Profd__DeviceOpened *opened)
{
    if (!opened->facts || !recording_begin(recording))
        return;

    struct recorded_device *device = array_push(&recording->devices);
    *device = (struct recorded_device){.physical = opened->device, .logical = opened->logical_id};
    for (size_t i = 0; i < opened->n_channels; i++)
        add_channel(recording, device, opened->channels[i], opened->facts->chip);
    recording->simulated |= opened->facts->simulated != 0;
    check(recording,
          collection_json_write(recording, false) && metadata_begin_device(recording, opened));
}

struct recorded_channel *recording_channel(struct recording *recording, uint32_t physical,
                                           uint32_t id)
{
    array_each (device, &recording->devices) {
        array_each (channel, &device->channels) {
            if (device->physical == physical && channel->id == id)
                return channel;
        }
    }
    return NULL;
}

void recording_add_losses(struct recording *recording, const Profd__ProcessLeft *left)
{
    for (size_t i = 0; i < left->n_losses; i++) {
        const Profd__Loss *loss = left->losses[i];
        struct recorded_channel *channel =
            loss->kind == RECORD_CHANNEL ? recording_channel(recording, loss->device, loss->channel)
                                         : NULL;

        if (channel)
            channel->tally.lost += loss->count;
        else if (loss->kind == RECORD_CHANNEL || loss->kind >= RECORD_KIND_END)
            recording->tallies[RECORD_UNKNOWN].lost += loss->count;
        else
            recording->tallies[loss->kind].lost += loss->count;
        recording_begin(recording);
    }
}

static void finish_streams(struct recording *recording, void (*finish)(struct slices *))
{
    array_each (stream, &recording->streams) {
        finish(*stream);
        if ((*stream)->failure)
            recording_fail(recording, (*stream)->failure);
    }
}

void recording_flush(struct recording *recording)
{
    finish_streams(recording, slices_flush);
}

/* Thousands of processes may come and go, so each keeps only what collection.json needs. */
void recording_end(struct recording *recording)
{
    if (recording->left)
        return;
    recording->left = true;
    records_settle(recording);
    markers_settle(recording);
    finish_streams(recording, slices_finish);
    if (recording->path)
        check(recording, metadata_end(recording));
    array_each (stream, &recording->streams)
        slices_free(*stream);
    array_free(&recording->streams);
    array_free(&recording->postponed);
    map_free(&recording->routes);
    map_free(&recording->type_rows);
    text_list_free(&recording->type_names);
    io_close(&recording->fd);
}

void recording_conclude(struct recording *recording)
{
    recording_end(recording);
    if (!recording->path)
        return;
    silence_explain(recording);
    recording->fd = openat(recording->job->results->fd, path_last_name(recording->path),
                           O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    check(recording, recording->fd >= 0 && collection_json_write(recording, true));
    io_close(&recording->fd);
}

void recording_free(struct recording *recording)
{
    recording_end(recording);
    array_each (device, &recording->devices)
        array_free(&device->channels);
    array_free(&recording->devices);
    array_free(&recording->host_samples);
    remarks_free(&recording->remarks);
    free(recording->name);
    free(recording->path);
    free(recording);
}
