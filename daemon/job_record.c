#include "daemon/job_record.h"

#include "common/clock.h"
#include "common/text.h"
#include "daemon/policy.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const outcome_names[] = {
    [JOB_OUTCOME_OPEN] = "running",
    [JOB_OUTCOME_FINISHED] = "finished",
    [JOB_OUTCOME_FAILED] = "failed",
    [JOB_OUTCOME_CANCELLED] = "cancelled",
    [JOB_OUTCOME_EXPIRED] = "expired",
    [JOB_OUTCOME_ABANDONED] = "abandoned",
    [JOB_OUTCOME_INTERRUPTED] = "interrupted",
    [JOB_OUTCOME_REFUSED] = "refused",
};

const char *job_outcome_name(enum job_outcome outcome)
{
    return outcome_names[outcome];
}

enum job_outcome job_outcome_from_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(outcome_names); i++) {
        if (text_equal(name, outcome_names[i]))
            return (enum job_outcome)i;
    }
    return JOB_OUTCOME_FAILED;
}

void job_record_describe(const struct job_record *record, const struct identity *reader,
                         Profd__JobInfo *info)
{
    bool waiting = record->outcome == JOB_OUTCOME_OPEN && !record->started;

    profd__job_info__init(info);
    info->id = record->id;
    info->uid = record->uid;
    info->user = (char *)record->user;
    info->pid = (uint32_t)record->pid;
    info->state = (char *)(waiting ? "waiting" : job_outcome_name(record->outcome));
    info->devices = record->devices;
    info->submitted = record->submitted;
    info->started = record->started;
    info->ended = record->ended;
    info->has_status = record->has_status;
    info->status = record->status;
    info->bytes = record->bytes;
    info->dropped_records = record->dropped_records;
    info->dropped_bytes = record->dropped_bytes;
    info->disclosed = reader->uid == record->uid || policy_is_administrator(reader);
    if (info->disclosed) {
        info->command = (char *)record->command;
        info->output = (char *)record->output;
    }
}

void job_record_name_holder(const struct job_record *record, char *text, size_t size)
{
    char since[CLOCK_DATE_SIZE];

    clock_format_date(record->started ? record->started : record->submitted, since);
    snprintf(text, size, "job %" PRIu64 " of user %s (pid %d) since %s", record->id, record->user,
             record->pid, since);
}
