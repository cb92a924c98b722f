#include "daemon/request.h"

#include "daemon/admission.h"
#include "daemon/device.h"
#include "daemon/inquiry.h"
#include "daemon/inventory.h"
#include "daemon/policy.h"
#include "daemon/pump.h"
#include "daemon/trace.h"

#include <stdlib.h>

#define UNPACK_BUDGET (256 * KIB)
#define BODY(name) PROFD__REQUEST__BODY_##name

static const struct {
    unsigned phases;
    bool descriptor;
} rules[] = {
    [BODY(HELLO)] = {PEER_NEW, false},          [BODY(START_JOB)] = {PEER_GREETED, true},
    [BODY(FINISH_JOB)] = {PEER_JOB, false},     [BODY(JOIN)] = {PEER_GREETED, false},
    [BODY(ADD_RING)] = {PEER_PROBE, true},      [BODY(OPEN_DEVICE)] = {PEER_PROBE, false},
    [BODY(CLOSE_DEVICE)] = {PEER_PROBE, false}, [BODY(NOTICE)] = {PEER_PROBE, false},
    [BODY(STATUS)] = {PEER_GREETED, false},     [BODY(LIST_JOBS)] = {PEER_GREETED, false},
    [BODY(CANCEL)] = {PEER_GREETED, false},     [BODY(START_TRACE)] = {PEER_GREETED, true},
    [BODY(STOP_TRACE)] = {PEER_TRACE, false},   [BODY(LEASE)] = {PEER_GREETED, false},
};

static bool greet(struct peer *peer, const Profd__Hello *hello, struct error *error)
{
    Profd__Welcome welcome = PROFD__WELCOME__INIT;

    if (hello->version != PROTOCOL_VERSION)
        return error_set(error, ERROR_PROTOCOL,
                         "The client speaks protocol version %u and profd " MSPROF_VERSION
                         " speaks version %d. Use an msprof that matches the daemon.",
                         hello->version, PROTOCOL_VERSION);
    peer->phase = PEER_GREETED;
    welcome.version = PROTOCOL_VERSION;
    welcome.features = PROTOCOL_FEATURES;
    welcome.release = MSPROF_VERSION;
    welcome.sim_machine = inventory.sim_machine;
    welcome.driver_problem = inventory.problem.text;
    welcome.process_channels = device_channels_in_process();
    welcome.devices = inventory.present;
    welcome.may_profile = policy_devices(&peer->identity, RIGHT_PROFILE);
    welcome.may_sample = policy_devices(&peer->identity, RIGHT_SAMPLE_DEVICE);
    welcome.may_sample_host = policy_devices(&peer->identity, RIGHT_SAMPLE_HOST) != 0;
    welcome.administrator = policy_is_administrator(&peer->identity);
    peer_send(peer, PROTOCOL_REPLY(WELCOME, welcome, &welcome));
    return true;
}

static bool check_order(const struct peer *peer, const Profd__Request *request, int fd,
                        struct error *error)
{
    if (!request)
        return error_set(error, ERROR_PROTOCOL,
                         "The frame is not a request, or has too many fields.");

    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field(&profd__request__descriptor, request->body_case);
    if (!field || (size_t)request->body_case >= COUNT_OF(rules))
        return error_set(error, ERROR_PROTOCOL, "profd " MSPROF_VERSION " knows no such request.");
    if (!(rules[request->body_case].phases & peer->phase))
        return error_set(error, ERROR_PROTOCOL, "The request %s is out of order.", field->name);
    if (fd >= 0 && !account_check_closes(peer->account, error))
        return false;
    if (rules[request->body_case].descriptor != (fd >= 0))
        return error_set(error, ERROR_PROTOCOL, "The request %s takes %s descriptor.", field->name,
                         fd >= 0 ? "no" : "one");
    return true;
}

/* Takes `fd`. False expels the peer. */
static bool dispatch(struct peer *peer, const Profd__Request *request, int fd, struct error *error)
{
    switch (request->body_case) {
    case BODY(HELLO):
        return greet(peer, request->hello, error);
    case BODY(START_JOB):
        if (!admission_submit(peer, request->start_job, fd, error))
            peer_send_refusal(peer, error);
        return true;
    case BODY(LEASE):
        if (!admission_submit_lease(peer, request->lease, error))
            peer_send_refusal(peer, error);
        return true;
    case BODY(FINISH_JOB):
        job_finish(peer->owner, request->finish_job);
        return true;
    case BODY(JOIN):
        return process_join(peer, request->join, error);
    case BODY(ADD_RING):
        return process_add_ring(peer->owner, fd, error);
    case BODY(OPEN_DEVICE):
        return process_open_device(peer->owner, request->open_device, error);
    case BODY(CLOSE_DEVICE):
        return process_close_device(peer->owner, request->close_device->device, error);
    case BODY(NOTICE):
        process_relay_notice(peer->owner, request->notice);
        return true;
    case BODY(START_TRACE):
        if (!trace_start(peer, fd, error))
            peer_send_refusal(peer, error);
        return true;
    case BODY(STOP_TRACE):
        trace_stop(peer);
        return true;
    case BODY(STATUS):
        inquiry_status(peer);
        return true;
    case BODY(LIST_JOBS):
        inquiry_list_jobs(peer, request->list_jobs->limit);
        return true;
    default: /* check_order has left only this one */
        inquiry_cancel(peer, request->cancel->job);
        return true;
    }
}

static void *allocate_within(void *context, size_t size)
{
    size_t *left = context;

    if (size > *left)
        return NULL;
    *left -= size;
    return malloc(size);
}

static void release(void *context UNUSED, void *memory)
{
    free(memory);
}

/* A frame of two million empty fields would otherwise cost 200 MB and a fifth of a second. */
static Profd__Request *unpack(const struct frame *frame)
{
    size_t left = UNPACK_BUDGET;
    ProtobufCAllocator allocator = {allocate_within, release, &left};

    return profd__request__unpack(&allocator, frame->length, frame->data);
}

void request_handle(struct peer *peer, struct frame *frame)
{
    Profd__Request *request = NULL;
    struct error error;

    if (frame->type == FRAME_DOORBELL && peer->phase == PEER_PROBE && frame->fd < 0) {
        pump_job_soon(((struct process *)peer->owner)->job);
        return;
    }
    if (frame->type == FRAME_CONTROL)
        request = unpack(frame);

    bool in_order = check_order(peer, request, frame->fd, &error);
    if (!in_order && frame->fd >= 0)
        account_close(peer->account, frame->fd);
    if (!in_order || !dispatch(peer, request, frame->fd, &error))
        peer_expel(peer, &error);
    if (request)
        profd__request__free_unpacked(request, NULL);
}
