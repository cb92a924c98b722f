#include "daemon/admission.h"

#include "common/clock.h"
#include "common/text.h"
#include "daemon/counters.h"
#include "daemon/device.h"
#include "daemon/journal.h"
#include "daemon/policy.h"
#include "daemon/queue.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>

/* Until it is done, the loop leaves the fields that this writes alone. */
static void examine(struct task *task)
{
    struct job *job = CONTAINER_OF(task, struct job, examination);

    if (job->lease_only || directory_examine(job->directory_fd, &job->identity, &job->directory,
                                             &job->examination_error))
        identity_user_name(job->identity.uid, job->record.user);
}

static void examined(struct task *task)
{
    struct job *job = CONTAINER_OF(task, struct job, examination);

    job->examining = false;
    if (job->state != JOB_EXAMINING) {
        job_settle_soon(job);
    } else if (job->examination_error.code) {
        job_refuse(job, &job->examination_error);
    } else {
        /* It takes its place now, so that the list stays in the order of the ids. */
        TAILQ_REMOVE(&jobs, job, link);
        TAILQ_INSERT_TAIL(&jobs, job, link);
        job->record.id = journal_next_id();
        job->state = JOB_WAITING;
        event_del(job->deadline);
        (job->lease_only ? job_grant : queue_enter)(job);
        if (job->state == JOB_WAITING)
            journal_put(&job->record);
    }
}

static bool make_token(char token[PROTOCOL_TOKEN_LENGTH + 1])
{
    uint64_t random[2];

    if (getrandom(random, sizeof(random), 0) != sizeof(random))
        return false;
    snprintf(token, PROTOCOL_TOKEN_LENGTH + 1, "%016" PRIx64 "%016" PRIx64, random[0], random[1]);
    return true;
}

static void take_terms(struct job *job, const Profd__StartJob *request)
{
    job->record = (struct job_record){.uid = job->identity.uid,
                                      .pid = job->identity.pid,
                                      .devices = request->devices,
                                      .submitted = time(NULL)};
    text_printable(job->record.command, sizeof(job->record.command), request->command);
    text_printable(job->record.output, sizeof(job->record.output), request->output);
    job->wait_when_full = request->settings->wait_when_full;
    job->process_channels = job->lease_only || device_channels_in_process();
    job->allowed_devices = policy_devices(&job->identity, RIGHT_PROFILE);
    job->sampled_devices = policy_devices(&job->identity, RIGHT_SAMPLE_DEVICE);
    job->without_application = request->without_application;
    job->longest_seconds = config.longest_job_seconds;
    if (!job->longest_seconds || request->duration_seconds <= job->longest_seconds)
        job->duration_seconds = request->duration_seconds;
    job->driver_timeout_ms = config.limits.driver_timeout_seconds * MS_PER_S;
    job->ring_limit = config.limits.ring_mib_per_job * MIB;
    job->queue_limit = config.limits.queue_mib_per_job * MIB;
    job->named_devices = request->devices;
    job->wait = request->wait;
    job->wait_seconds = request->wait_seconds;
}

static bool admit(struct job *job, const Profd__StartJob *request, struct error *error)
{
    if (!account_has_room(job->account, RESOURCE_JOBS, 0, error) ||
        !plan_settings_from(request->settings, &job->settings, error))
        return false;
    if (!marker_terms_set(&job->markers, request->settings->markers,
                          request->settings->marker_domains, request->settings->exclude_domains))
        return error_set(error, ERROR_LIMIT, "The list of mstx domains is over %d bytes.",
                         MARKER_DOMAIN_LIST_SIZE - 1);
    take_terms(job, request);
    if (!policy_check_may_profile(&job->identity, error))
        return false;
    for (uint64_t devices = job->named_devices; devices;) {
        if (!device_check(device_take(&devices), job, error))
            return false;
    }
    job->examination = (struct task){.work = examine, .done = examined};
    job->examining = make_token(job->token) && lane_submit(&job->lane, &job->examination);
    return job->examining || error_errno(error, "profd cannot start a job");
}

bool admission_submit(struct peer *client, const Profd__StartJob *request, int directory_fd,
                      struct error *error)
{
    struct job *job = job_create(client, directory_fd, error);

    if (job && admit(job, request, error)) {
        job_take_client(job, client);
        loop_start_timer(job->deadline, config.limits.handshake_seconds * MS_PER_S);
        return true;
    }
    counters.jobs_refused++;
    if (job)
        job_destroy(job);
    return false;
}

bool admission_submit_lease(struct peer *client, const Profd__Lease *request, struct error *error)
{
    Profd__Settings settings = PROFD__SETTINGS__INIT;
    Profd__StartJob start = PROFD__START_JOB__INIT;

    settings.task_level = PROFD__TASK_LEVEL__TASK_LEVEL_L0;
    start.settings = &settings;
    start.command = request->command;
    return admission_submit(client, &start, -1, error);
}
