/*
 * What one process gives to a job, and the PROF directory that it is written to. The directory is
 * made when the first data comes, so a process that only named things leaves none.
 */
#pragma once

#include "client/base/map.h"
#include "client/collect/application.h"
#include "client/collect/device_numbers.h"
#include "client/collect/markers.h"
#include "client/collect/remarks.h"
#include "client/collect/results.h"
#include "client/collect/silence.h"
#include "client/collect/slices.h"
#include "proto/protocol.h"

/* What all recordings of a job share. */
struct job_facts {
    const struct results *results;
    const Profd__Settings *settings;
    const struct device_numbers *sampled; /* NULL with an application */
    struct storage_limit *storage_limit;  /* NULL without one */
    bool framework;
    bool without_command_line;
    bool samples_network;
    pid_t sampled_pid; /* whose the capture is, with no application */
    bool process_channels;
    uint64_t id;
    unsigned window; /* counts the jobs of one msprof from 1 */
    int64_t began_raw_ns;
    int64_t wall_offset_ns; /* from CLOCK_MONOTONIC_RAW; one for the job, so that clocks agree */
    struct ending ending;
    struct remarks remarks;
};

/* Records, or a channel's bytes. */
struct tally {
    uint64_t received;
    uint64_t lost;
};

struct sampled_source {
    const char *name;
    const char *unit;
    const char *why_lost;
    struct tally tally;
};

struct recorded_channel {
    uint32_t id;
    struct slices *slices;
    struct tally tally;
};

struct recorded_device {
    uint32_t physical;
    uint32_t logical;
    struct ARRAY_OF(struct recorded_channel) channels;
};

struct recording {
    const struct job_facts *job;
    uint32_t pid;
    char *name;
    int64_t rank; /* -1 for none */
    bool left;
    bool simulated;

    char *path; /* NULL until there is data */
    int fd;
    struct error failure; /* the first; nothing is written after it */
    bool failure_taken;

    struct ARRAY_OF(struct recorded_device) devices;
    struct tally tallies[RECORD_KIND_END];
    bool heard[HOST_SOURCE_COUNT];
    struct ARRAY_OF(struct sampled_source) host_samples;
    struct remarks remarks;

    struct ARRAY_OF(struct slices *) streams;
    struct map routes; /* a host record's kind, level and type to its stream */
    struct markers markers;
    struct map type_rows;
    struct text_list type_names;
    struct byte_list postponed; /* records that wait for the directory or for their type's name */
};

struct recording *recording_create(const struct job_facts *job, const Profd__ProcessJoined *joined);
/* Tells a recording that was made ahead of its process what that has said on joining. */
void recording_join(struct recording *recording, const Profd__ProcessJoined *joined);
void recording_rename(struct recording *recording, const char *name);
void recording_free(struct recording *recording);

/* A write failed with this errno value. */
void recording_fail(struct recording *recording, int cause);

/* Gives the failure, if any. True only the first time: that caller must tell the user. */
bool recording_take_failure(struct recording *recording, struct error *error);

/* Makes the directory if there is none yet. False once writing has failed. */
bool recording_begin(struct recording *recording);

void recording_add_device(struct recording *recording, const Profd__DeviceOpened *opened);
void recording_add_losses(struct recording *recording, const Profd__ProcessLeft *left);

/* The stream with this path up to ".slice_<n>", as its place in `streams`. */
uint32_t recording_stream(struct recording *recording, const char *stem);

/* NULL if the process was given no such channel. */
struct recorded_channel *recording_channel(struct recording *recording, uint32_t physical,
                                           uint32_t id);

/* Puts on disk all that was taken. */
void recording_flush(struct recording *recording);

/* The process has nothing more to give: closes its files. Harmless twice. */
void recording_end(struct recording *recording);

/* Writes the final collection.json. */
void recording_conclude(struct recording *recording);
