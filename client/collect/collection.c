#include "client/collect/collection.h"

#include "client/collect/records.h"
#include "common/clock.h"
#include "common/io.h"
#include "common/log.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>

#define BODY(name) PROFD__REPLY__BODY_##name

static bool ask(struct collection *collection, struct error *error)
{
    Profd__StartJob *request = (Profd__StartJob *)collection->request;

    return connection_open(&collection->connection, collection->socket_path, error) &&
           connection_send(&collection->connection, PROTOCOL_REQUEST(START_JOB, start_job, request),
                           collection->results->fd, error);
}

/* The job is given back meanwhile, so that it holds no device and its time does not run. */
static bool ask_again_when_unlocked(struct collection *collection, struct error *error)
{
    uint32_t seconds = collection->request->wait_seconds;
    int64_t left = seconds - (clock_monotonic_ns() - collection->asked_ns) / NS_PER_S;

    collection->locked_out = false;
    connection_close(&collection->connection);
    if (!results_lock(collection->results, seconds ? MAX_OF(left, 1) : -1, error))
        return false;
    results_unlock(collection->results);
    return ask(collection, error);
}

struct collection *collection_open(const char *socket_path, const Profd__StartJob *request,
                                   struct results *results, struct job_facts facts,
                                   struct error *error)
{
    struct collection *collection = xmalloc(sizeof(*collection));

    *collection = (struct collection){
        .facts = facts, .results = results, .request = request, .asked_ns = clock_monotonic_ns()};
    collection->facts.results = results;
    collection->facts.settings = request->settings;
    collection->socket_path = socket_path;
    if (ask(collection, error))
        return collection;
    collection_free(collection);
    return NULL;
}

static bool take_grant(struct collection *collection, const Profd__JobGranted *grant,
                       struct error *error)
{
    struct job_facts *facts = &collection->facts;

    if (!results_lock(collection->results, 0, error)) {
        collection->locked_out = collection->request->wait;
        return collection->locked_out;
    }
    collection->granted = true;
    text_copy(collection->token, sizeof(collection->token), grant->token);
    facts->id = grant->job;
    facts->process_channels = collection->connection.welcome->process_channels;
    facts->began_raw_ns = clock_raw_ns();
    facts->wall_offset_ns = clock_wall_ns() - facts->began_raw_ns;
    return true;
}

static void fail(struct collection *collection, struct remarks *remarks, const struct error *error)
{
    struct error line = *error;

    if (collection->facts.without_command_line && text_ends_with(line.text, PROTOCOL_WAIT_ADVICE))
        line.text[strlen(line.text) - strlen(PROTOCOL_WAIT_ADVICE)] = '\0';
    if (remarks_add_problem(remarks, line.text))
        log_error("%s", line.text);
    if (!collection->failure)
        collection->failure = error->code ? error->code : ERROR_SYSTEM;
}

void collection_fail(struct collection *collection, const struct error *error)
{
    fail(collection, &collection->facts.remarks, error);
}

/* profd then stops the job's channels, and no ring is left waiting for us. */
void collection_abandon(struct collection *collection, const struct error *why)
{
    collection_fail(collection, why);
    shutdown(collection->connection.fd, SHUT_RDWR);
    collection->ended = true;
}

/* NULL for the whole job, and for a process that has left. */
static struct recording *find_recording(const struct collection *collection, uint32_t serial)
{
    struct recording *recording = serial > 0 && serial <= collection->recordings.count
                                      ? collection->recordings.items[serial - 1]
                                      : NULL;

    return recording && !recording->left ? recording : NULL;
}

static void take_notice(struct collection *collection, const Profd__Notice *notice)
{
    struct recording *recording = find_recording(collection, notice->process);
    struct remarks *remarks = recording ? &recording->remarks : &collection->facts.remarks;
    struct error error;

    error_format(&error, (enum error_code)notice->code, "%s", notice->text);
    if (notice->severity == PROFD__SEVERITY__SEVERITY_FAILURE)
        fail(collection, remarks, &error);
    else if (notice->severity == PROFD__SEVERITY__SEVERITY_NOTE)
        remarks_add_note(remarks, "%s", notice->text);
    else if (remarks_add_problem(remarks, notice->text))
        log_warning("%s", notice->text);
}

/* With no application, nobody has told profd our own numbers for the devices. */
static struct recording *take_device(struct collection *collection, Profd__DeviceOpened *opened)
{
    struct recording *recording = find_recording(collection, opened->process);

    if (collection->facts.sampled && opened->device < DRIVER_MAX_DEVICES)
        opened->logical_id = collection->facts.sampled->own[opened->device];
    if (recording)
        recording_add_device(recording, opened);
    return recording;
}

struct recording *collection_expect(struct collection *collection, pid_t pid, const char *name)
{
    Profd__ProcessJoined process = PROFD__PROCESS_JOINED__INIT;

    process.pid = (uint32_t)pid;
    process.name = (char *)name;
    array_each (known, &collection->recordings) {
        if ((*known)->pid == process.pid && !(*known)->left) {
            recording_rename(*known, name);
            return *known;
        }
    }
    return collection->expected = recording_create(&collection->facts, &process);
}

static void list_expected(struct collection *collection)
{
    if (collection->expected)
        *array_push(&collection->recordings) = collection->expected;
    collection->expected = NULL;
}

/* With no application, profd announces a process that stands for the one that is sampled. */
static void take_process(struct collection *collection, const Profd__ProcessJoined *announced)
{
    Profd__ProcessJoined process = *announced;

    if (collection->facts.sampled) {
        process.pid = (uint32_t)collection->facts.sampled_pid;
        process.name =
            collection->expected ? collection->expected->name : program_invocation_short_name;
    }
    if (collection->expected && collection->expected->pid == process.pid) {
        recording_join(collection->expected, &process);
        list_expected(collection);
    } else {
        *array_push(&collection->recordings) = recording_create(&collection->facts, &process);
    }
}

/* Returns the recording that the reply wrote to, if any. */
static struct recording *take_reply(struct collection *collection, const Profd__Reply *reply)
{
    struct recording *recording = NULL;
    struct error error;

    if (reply->body_case == BODY(QUEUED)) {
        log_info("Waiting at place %u in the queue. %s", reply->queued->place,
                 reply->queued->obstacle);
    } else if (reply->body_case == BODY(JOB_GRANTED)) {
        if (!take_grant(collection, reply->job_granted, &error))
            collection_abandon(collection, &error);
    } else if (reply->body_case == BODY(PROCESS_JOINED)) {
        if (!collection->request->settings->own_channels) /* which leave nothing to record */
            take_process(collection, reply->process_joined);
    } else if (reply->body_case == BODY(DEVICE_OPENED)) {
        recording = take_device(collection, reply->device_opened);
    } else if (reply->body_case == BODY(PROCESS_LEFT)) {
        if ((recording = find_recording(collection, reply->process_left->process))) {
            recording_add_losses(recording, reply->process_left);
            recording_end(recording);
        }
    } else if (reply->body_case == BODY(NOTICE)) {
        take_notice(collection, reply->notice);
    } else if (reply->body_case == BODY(JOB_ENDED)) {
        collection->ended = true;
    }
    return recording;
}

static bool take_frame(struct collection *collection, struct frame *frame, struct error *error)
{
    struct recording *recording;
    struct cursor records;
    uint32_t process;

    io_close(&frame->fd);
    if (frame_open_batch(frame, &process, &records)) {
        if ((recording = find_recording(collection, process)))
            records_take(recording, records.at, records.left);
    } else {
        Profd__Reply *reply = connection_decode(frame, error);

        if (!reply)
            return false;
        recording = take_reply(collection, reply);
        connection_free_reply(reply);
    }
    return !recording || !recording_take_failure(recording, error);
}

static bool take_frames(struct collection *collection, struct error *error)
{
    enum frame_result result = FRAME_AGAIN;
    struct frame frame;

    while (!collection->ended && !collection->locked_out &&
           (result = frame_reader_next(&collection->connection.reader, &frame, error)) ==
               FRAME_READY) {
        if (!take_frame(collection, &frame, error))
            return false;
    }
    return result != FRAME_FAILED;
}

void collection_receive(struct collection *collection)
{
    struct connection *connection = &collection->connection;
    struct error error;
    struct error frame_error;
    enum frame_result result = frame_reader_fill(&connection->reader, connection->fd, &error);

    if (result == FRAME_CLOSED)
        error_format(&error, ERROR_PROTOCOL,
                     "profd went away, so collection ended early. Ask its administrator.");
    if (!take_frames(collection, &frame_error) ||
        (collection->locked_out && !ask_again_when_unlocked(collection, &frame_error)))
        collection_abandon(collection, &frame_error);
    else if (!collection->ended && (result == FRAME_CLOSED || result == FRAME_FAILED))
        collection_abandon(collection, &error);
}

/* If profd has gone, the next receive finds out, after what it had sent. */
void collection_finish(struct collection *collection, struct ending ending)
{
    Profd__FinishJob request = PROFD__FINISH_JOB__INIT;

    if (collection->finishing)
        return;
    collection->finishing = true;
    collection->ended |= !collection->granted;
    collection->facts.ending = ending;
    request.status = ending.status;
    request.still_running = !ending.known;
    connection_send(&collection->connection, PROTOCOL_REQUEST(FINISH_JOB, finish_job, &request), -1,
                    &(struct error){0});
}

static void tell_failure(struct collection *collection, struct recording *recording)
{
    struct error error;

    if (recording_take_failure(recording, &error))
        fail(collection, &recording->remarks, &error);
}

void collection_conclude(struct collection *collection, struct text_list *captures)
{
    list_expected(collection);
    array_each (each, &collection->recordings) {
        struct recording *recording = *each;
        struct error deleted;

        recording_end(recording);
        if (recording->path && collection->facts.storage_limit &&
            storage_limit_explain(collection->facts.storage_limit, recording->path, &deleted))
            remarks_add_problem(&recording->remarks, deleted.text);
        /* Before collection.json, which must hold it, and after, since writing that can fail. */
        tell_failure(collection, recording);
        recording_conclude(recording);
        tell_failure(collection, recording);
        if (recording->path)
            *array_push(captures) = xstrdup(recording->path);
    }
}

void collection_free(struct collection *collection)
{
    list_expected(collection);
    array_each (recording, &collection->recordings)
        recording_free(*recording);
    array_free(&collection->recordings);
    remarks_free(&collection->facts.remarks);
    results_unlock(collection->results);
    connection_close(&collection->connection);
    free(collection);
}
