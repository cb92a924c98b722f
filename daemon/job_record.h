/* What the journal keeps of a job, and what `status` and `jobs` show of it. */
#pragma once

#include "daemon/identity.h"
#include "proto/protocol.h"

enum job_outcome {
    JOB_OUTCOME_OPEN,
    JOB_OUTCOME_FINISHED,
    JOB_OUTCOME_FAILED,
    JOB_OUTCOME_CANCELLED,
    JOB_OUTCOME_EXPIRED,
    JOB_OUTCOME_ABANDONED,   /* msprof went away */
    JOB_OUTCOME_INTERRUPTED, /* profd did */
    JOB_OUTCOME_REFUSED,
};

/* Texts are printable: they were escaped on the way in. */
struct job_record {
    uint64_t id;
    uid_t uid;
    pid_t pid;
    char user[IDENTITY_NAME_SIZE];
    enum job_outcome outcome;
    uint64_t devices; /* all that it has leased */
    int64_t submitted;
    int64_t started;
    int64_t ended;
    bool has_status;
    int status;
    uint64_t bytes;
    uint64_t dropped_records;
    uint64_t dropped_bytes;
    char command[PROTOCOL_MAX_TEXT];
    char output[PROTOCOL_MAX_TEXT];
};

/* The journal stores these words; they never change. */
const char *job_outcome_name(enum job_outcome outcome);
enum job_outcome job_outcome_from_name(const char *name);

/* Borrows from `record`. Commands and paths are shown to their owner and to administrators. */
void job_record_describe(const struct job_record *record, const struct identity *reader,
                         Profd__JobInfo *info);

/* "job 7 of user ana (pid 4242) since 2026-01-02 03:04:05" */
void job_record_name_holder(const struct job_record *record, char *text, size_t size);
