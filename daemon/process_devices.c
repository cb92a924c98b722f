/* A process's requests for devices, and their answers. */
#include "daemon/process.h"

#include "common/clock.h"
#include "daemon/device.h"
#include "daemon/inventory.h"
#include "daemon/queue.h"

enum {
    DRAIN_RETRY_MS = 20
};

static void announce_device(struct process *process, const struct plan *plan,
                            const struct hal_anchor *anchor)
{
    Profd__DeviceOpened opened = PROFD__DEVICE_OPENED__INIT;
    Profd__DeviceFacts facts;
    uint32_t channels[HAL_MAX_CHANNELS];
    const struct metrics_events *selected[] = {&plan->counters.cube, &plan->counters.vector};
    Profd__Counters counters[] = {PROFD__COUNTERS__INIT, PROFD__COUNTERS__INIT};
    uint32_t events[COUNT_OF(counters)][METRICS_MAX_EVENTS];
    struct hal_channel ours[HAL_MAX_CHANNELS];
    const struct hal_channel *given = process->peer ? plan->channels : ours;

    opened.n_channels =
        process->peer ? plan->channel_count
                      : plan_select(plan, PLAN_IN_DAEMON, process->job->process_channels, ours);
    for (size_t i = 0; i < opened.n_channels; i++)
        channels[i] = given[i].id;
    for (size_t side = 0; side < COUNT_OF(counters); side++) {
        for (size_t i = 0; i < selected[side]->count; i++)
            events[side][i] = selected[side]->events[i];
        counters[side].group = (char *)selected[side]->group;
        counters[side].n_events = selected[side]->count;
        counters[side].events = events[side];
    }
    inventory_describe(process->asked_device, &facts);
    opened.process = process->serial;
    opened.device = process->asked_device;
    opened.logical_id = process->asked_logical_id;
    opened.facts = &facts;
    opened.host_raw_ns = anchor->host_raw_ns;
    opened.device_ticks = anchor->device_ticks;
    opened.device_raw_ns = anchor->device_raw_ns;
    opened.channels = channels;
    opened.cube = counters[0].n_events ? &counters[0] : NULL;
    opened.vector = counters[1].n_events ? &counters[1] : NULL;
    peer_send(process->job->client, PROTOCOL_REPLY(DEVICE_OPENED, device_opened, &opened));
}

static uint32_t find_sibling(const struct process *process)
{
    const struct process *other;

    LIST_FOREACH (other, &process->job->processes, link) {
        if (other != process && (other->running & process->opening))
            return other->pid;
    }
    return 0;
}

static void send_grant(struct process *process, uint64_t switches, const struct hal_channel *own,
                       size_t count)
{
    Profd__DeviceGranted granted = PROFD__DEVICE_GRANTED__INIT;
    Profd__Channel channels[HAL_MAX_CHANNELS];
    Profd__Channel *pointers[HAL_MAX_CHANNELS];

    granted.switches = switches;
    granted.sibling = find_sibling(process);
    granted.n_channels = count;
    granted.channels = pointers;
    for (size_t i = 0; i < count; i++) {
        const struct hal_channel *channel = &own[i];

        pointers[i] = &channels[i];
        profd__channel__init(&channels[i]);
        channels[i].id = channel->id;
        channels[i].peripheral = channel->peripheral;
        channels[i].period_ms = channel->period_ms;
        channels[i].record_size = channel->record_size;
        channels[i].user_data =
            (ProtobufCBinaryData){channel->user_data_size, (uint8_t *)channel->user_data};
    }
    peer_send(process->peer, PROTOCOL_REPLY(DEVICE_GRANTED, device_granted, &granted));
}

/* One after another, and from the loop, since the device that answered is still busy answering. */
static void end_request(struct process *process)
{
    process->opening = 0;
    process->asking = process->unsampled != 0;
    if (!process->asking)
        return;
    process->asked_device = process->asked_logical_id = device_take(&process->unsampled);
    loop_start_timer(process->retry, 0);
}

void process_sample_devices(struct process *process, uint64_t devices)
{
    process->unsampled = devices;
    end_request(process);
}

/* These samples count time from their channel's start, and a capture has room for one start. */
static void warn_of_misplaced_samples(struct process *process)
{
    static const struct error misplaced = {
        ERROR_INCOMPLETE,
        "The job had opened the device before, so the times of this process's HBM, "
        "DDR, LLC and memory samples are shifted. Their values hold."};
    uint64_t earlier = process->announced;
    const struct process *other;

    LIST_FOREACH (other, &process->job->processes, link)
        earlier |= other->open;
    if (process->job->settings.memory_period && (earlier & process->opening))
        job_notify(process->job, process->serial, PROFD__SEVERITY__SEVERITY_LOSS, &misplaced);
}

void process_grant_device(struct process *process, const struct plan *plan,
                          const struct hal_anchor *anchor)
{
    struct hal_channel own[HAL_MAX_CHANNELS];
    struct job *job = process->job;
    size_t own_count = plan_select(plan, PLAN_IN_PROCESS, job->process_channels, own);

    warn_of_misplaced_samples(process);
    if (job->client && !(process->announced & process->opening))
        announce_device(process, plan, anchor);
    process->announced |= process->opening;
    process->open |= process->opening;
    process->receiving |= process->opening;
    if (process->peer) {
        process->running |= own_count > 0 || job->settings.own_channels ? process->opening : 0;
        send_grant(process, plan->switches, own, own_count);
    }
    end_request(process);
}

void process_refuse_device(struct process *process, const struct error *error)
{
    struct error notice;

    end_request(process);
    error_format(&notice, error->code, "%s%s", error->text,
                 process->peer ? " The application runs on, unprofiled on that device." : "");
    job_notify(process->job, process->serial, PROFD__SEVERITY__SEVERITY_FAILURE, &notice);
    if (process->peer)
        peer_send_refusal(process->peer, error);
}

void process_try_to_lease(struct process *process)
{
    struct job *job = process->job;
    uint32_t device = process->asked_device;
    struct error error;

    if (job->state != JOB_RUNNING)
        return;
    if (device_holder(device) != job) {
        enum obstacle obstacle = queue_device_obstacle(job, device_bit(device), &error);

        if (obstacle == OBSTACLE_DRAINING && clock_monotonic_ns() < process->patience_ends) {
            loop_start_timer(process->retry, DRAIN_RETRY_MS);
            return;
        }
        if (obstacle != OBSTACLE_NONE) {
            process_refuse_device(process, &error);
            return;
        }
        device_lease(device, job);
    }
    process->opening = device_bit(device);
    device_reconcile(device);
}

static bool check_same_machine(const Profd__OpenDevice *request, struct error *error)
{
    return !request->simulated == !inventory.devices[request->device].simulated ||
           error_set(error, ERROR_INVALID,
                     "The application opened a %s device, but profd's are %s.",
                     request->simulated ? "software" : "real",
                     request->simulated ? "real; add --sim" : "software devices");
}

bool process_open_device(struct process *process, const Profd__OpenDevice *request,
                         struct error *error)
{
    if (process->asking || request->logical_id >= HAL_MAX_DEVICES ||
        request->device >= HAL_MAX_DEVICES || (process->open & device_bit(request->device)))
        return error_set(error, ERROR_PROTOCOL, "OpenDevice is out of order or out of range.");
    process->asking = true;
    process->asked_device = request->device;
    process->asked_logical_id = request->logical_id;
    process->patience_ends = clock_monotonic_ns() + QUEUE_DRAIN_PATIENCE_MS * NS_PER_MS;
    if (device_check(request->device, process->job, error) && check_same_machine(request, error))
        process_try_to_lease(process);
    else
        process_refuse_device(process, error);
    return true;
}

bool process_close_device(struct process *process, uint32_t device, struct error *error)
{
    if (device >= HAL_MAX_DEVICES || !(process->announced & device_bit(device)))
        return error_set(error, ERROR_PROTOCOL, "CloseDevice names a device that was not opened.");
    if (!((process->open | process->running) & device_bit(device)))
        return true;
    process->open &= ~device_bit(device);
    process->running &= ~device_bit(device);
    device_reconcile(device);
    job_settle_soon(process->job);
    return true;
}
