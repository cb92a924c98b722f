#include "daemon/device.h"

#include "common/clock.h"
#include "common/log.h"
#include "daemon/config.h"
#include "daemon/inventory.h"
#include "daemon/process.h"
#include "daemon/pump.h"

#include <inttypes.h>

enum operation {
    OPERATION_NONE,
    OPERATION_ARM, /* read the clocks, and start the channels unless they run */
    OPERATION_FLUSH,
    OPERATION_STOP,
};

struct device {
    uint32_t id;
    struct job *holder;
    struct plan plan;
    struct hal_channel ours[HAL_MAX_CHANNELS]; /* the plan's channels that profd runs */
    size_t our_count;
    struct pump_channels channels;
    struct event *watchdog;
    bool hung;

    /* While there is an operation, what follows belongs to the lane. */
    enum operation operation;
    struct lane lane;
    struct task task;
    bool start_channels;
    struct hal_capture *capture;
    struct hal_anchor anchor;
    struct error error;
};

static struct device devices[HAL_MAX_DEVICES];

bool device_channels_in_process(void)
{
    if (config.task_channels == TASK_CHANNELS_AUTO)
        return inventory.sim_machine[0] == '\0';
    return config.task_channels == TASK_CHANNELS_PROCESS;
}

bool device_check(uint32_t id, const struct job *job, struct error *error)
{
    struct plan plan;

    if (!inventory.present)
        return error_set(error, ERROR_NOT_FOUND,
                         "profd has no device %u. %s For a software device, add --sim.", id,
                         inventory.problem.text);
    if (id >= HAL_MAX_DEVICES || !(inventory.present & device_bit(id)))
        return error_set(error, ERROR_NOT_FOUND,
                         "profd has no device %u; msprof status lists its devices.", id);
    if (!(job->allowed_devices & device_bit(id)))
        return error_set(error, ERROR_DENIED,
                         "You may not profile device %u. Ask profd's administrator.", id);
    if (!plan_make(&job->settings, &inventory.devices[id], &plan, error))
        return false;
    return !(plan.samples_device || job->without_application) ||
           (job->sampled_devices & device_bit(id)) ||
           error_set(error, ERROR_DENIED,
                     "You may not sample device %u as a whole, which shows other users' work. Ask "
                     "profd's administrator for a \"sample_device\" rule.",
                     id);
}

struct job *device_holder(uint32_t id)
{
    return devices[id].holder;
}

const char *device_state_name(uint32_t id)
{
    const struct job *holder = devices[id].holder;

    return !holder ? "free" : holder->state == JOB_RUNNING ? "held" : "draining";
}

void device_lease(uint32_t id, struct job *job)
{
    struct device *device = &devices[id];

    device->holder = job;
    job->record.devices |= device_bit(id);
    plan_make(&job->settings, &inventory.devices[id], &device->plan, &(struct error){0});
    device->our_count =
        plan_select(&device->plan, PLAN_IN_DAEMON, job->process_channels, device->ours);
}

static void call_driver(struct task *task)
{
    struct device *device = CONTAINER_OF(task, struct device, task);
    const struct hal_device *facts = &inventory.devices[device->id];

    if (device->operation == OPERATION_FLUSH) {
        hal_capture_flush(device->capture);
    } else if (device->operation == OPERATION_STOP) {
        hal_capture_stop(device->capture, &device->error);
        device->capture = NULL;
    } else if (hal_anchor(facts, &device->anchor, &device->error) && device->start_channels) {
        device->capture = hal_capture_start(facts, device->ours, device->our_count,
                                            pump_channel_sink(&device->channels), &device->error);
    }
}

/* Answers the processes that the operation was for. A NULL `error` is success. */
static void conclude(struct device *device, const struct error *error)
{
    uint64_t bit = device_bit(device->id);
    struct process *process;

    if (error && device->operation != OPERATION_ARM)
        job_notify(device->holder, 0, PROFD__SEVERITY__SEVERITY_FAILURE, error);
    LIST_FOREACH (process, &device->holder->processes, link) {
        if (process->flushing & bit) {
            process->flushing &= ~bit;
            process->receiving &= process->open | process->opening | ~bit;
        }
        if (device->operation != OPERATION_ARM || !(process->opening & bit))
            continue;
        if (error)
            process_refuse_device(process, error);
        else
            process_grant_device(process, &device->plan, &device->anchor);
    }
    job_settle_soon(device->holder);
}

static void driver_returned(struct task *task)
{
    struct device *device = CONTAINER_OF(task, struct device, task);

    event_del(device->watchdog);
    pump_channel_settle(&device->channels);
    if (!device->hung)
        conclude(device, device->error.code ? &device->error : NULL);
    pump_channel_release(&device->channels);
    device->hung = false;
    device->operation = OPERATION_NONE;
    job_settle_soon(device->holder);
    device_reconcile(device->id);
}

static void explain_hang(const struct device *device, struct error *error)
{
    error_format(error, ERROR_DEVICE,
                 "A driver call for device %u has not returned in %" PRIu64
                 " s. The device may need a reset.",
                 device->id, device->holder->driver_timeout_ms / MS_PER_S);
}

/* The call cannot be taken back, so the device stays leased until it does return. */
static void on_watchdog(evutil_socket_t fd UNUSED, short what UNUSED, void *argument)
{
    struct device *device = argument;
    struct error error;

    explain_hang(device, &error);
    log_error("%s", error.text);
    device->hung = true;
    conclude(device, &error);
}

static void begin(struct device *device, enum operation operation)
{
    device->operation = operation;
    device->start_channels = !device->capture && device->our_count > 0;
    if (operation == OPERATION_ARM && device->start_channels)
        pump_channel_hold(&device->channels);
    device->error.code = ERROR_NONE;
    loop_start_timer(device->watchdog, device->holder->driver_timeout_ms);
    if (!lane_submit(&device->lane, &device->task)) {
        error_format_errno(&device->error, "profd cannot start a thread for device %u", device->id);
        loop_post(&device->task);
    }
}

/* A process that has closed the device receives on until its last records have been flushed. */
static bool mark_leavers(struct device *device)
{
    uint64_t bit = device_bit(device->id);
    struct process *process;
    bool any = false;

    LIST_FOREACH (process, &device->holder->processes, link) {
        if (process->receiving & ~process->open & bit) {
            process->flushing |= bit;
            any = true;
        }
    }
    return any;
}

void device_reconcile(uint32_t id)
{
    struct device *device = &devices[id];
    struct process *process;
    uint64_t open = 0;
    uint64_t opening = 0;
    struct error error;

    if (device->hung) {
        explain_hang(device, &error);
        mark_leavers(device);
        conclude(device, &error);
    }
    if (!device->holder || device->operation != OPERATION_NONE)
        return;
    LIST_FOREACH (process, &device->holder->processes, link) {
        open |= process->open & device_bit(id);
        opening |= process->opening & device_bit(id);
    }
    bool leavers = mark_leavers(device);
    if (device->capture && !open)
        begin(device, OPERATION_STOP);
    else if (device->capture && leavers)
        begin(device, OPERATION_FLUSH);
    else if (opening)
        begin(device, OPERATION_ARM);
    else if (leavers)
        conclude(device, NULL);
}

bool device_release_idle(const struct job *job)
{
    const struct process *process;
    uint64_t used = 0;
    bool holds = false;

    LIST_FOREACH (process, &job->processes, link)
        used |= process->open | process->opening | process->running;
    for (uint64_t rest = job->record.devices & inventory.present; rest;) {
        struct device *device = &devices[device_take(&rest)];

        if (device->holder != job)
            continue;
        if (device->operation == OPERATION_NONE && !device->capture &&
            !(used & device_bit(device->id)))
            device->holder = NULL;
        else
            holds = true;
    }
    return holds;
}

bool device_init(struct error *error)
{
    for (uint32_t id = 0; id < HAL_MAX_DEVICES; id++) {
        struct device *device = &devices[id];

        device->id = device->channels.device = id;
        device->task = (struct task){.work = call_driver, .done = driver_returned};
        device->watchdog = evtimer_new(loop, on_watchdog, device);
        if (!device->watchdog)
            return error_errno(error, "Cannot make a timer");
    }
    return true;
}
