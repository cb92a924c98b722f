/* The settings of profd.json. */
#pragma once

#include "common/error.h"

#include <stdint.h>
#include <sys/types.h>

enum {
    CONFIG_NAME_SIZE = 64,
};

enum task_channels {
    TASK_CHANNELS_AUTO,
    TASK_CHANNELS_DAEMON,
    TASK_CHANNELS_PROCESS,
};

enum right {
    RIGHT_PROFILE,
    RIGHT_SAMPLE_DEVICE,
    RIGHT_SAMPLE_HOST,
    RIGHT_ADMINISTER,
    RIGHT_COUNT,
};

enum grantee {
    GRANTEE_EVERYONE,
    GRANTEE_USER,
    GRANTEE_GROUP,
};

struct grant {
    enum right right;
    enum grantee grantee;
    id_t id;
    uint64_t devices;
};

struct limits {
    uint64_t handshake_seconds;
    uint64_t driver_timeout_seconds;
    uint64_t frame_kib;
    uint64_t connections_per_user;
    uint64_t jobs_per_user;
    uint64_t ring_mib_per_job;
    uint64_t ring_mib_per_user;
    uint64_t ring_mib_total;
    uint64_t queue_mib_per_job;
    uint64_t queue_mib_per_user;
    uint64_t queue_mib_total;
    uint64_t journal_jobs;
};

struct config {
    char user[CONFIG_NAME_SIZE]; /* empty unless the file names one */
    char driver_group[CONFIG_NAME_SIZE];
    enum task_channels task_channels;
    uint64_t longest_job_seconds; /* 0 is without limit */
    struct limits limits;
    struct grant *grants;
    size_t grant_count;
};

struct config_source {
    const char *path; /* NULL for a private profd that was given none */
    bool optional;    /* a missing file means the defaults */
};

/* The settings in force. A job copies what it needs when it starts. */
extern struct config config;

/* What applies with no file. The caller releases `out` in every case. */
bool config_defaults(struct config *out, struct error *error);

/* Errors name the file, the line and the cause. It resolves names, so it may block. */
bool config_read(const struct config_source *source, struct config *out, struct error *error);

void config_release(struct config *settings);
