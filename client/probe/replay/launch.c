#include "client/probe/replay/launch.h"

#include "client/probe/replay/fusion.h"
#include "client/probe/replay/markers.h"
#include "client/probe/replay/measure.h"
#include "client/probe/replay/range.h"
#include "client/probe/replay/runtime.h"

static int32_t pass_on(struct device *device, const struct launch *launch)
{
    if (device)
        pthread_rwlock_rdlock(&device->memory_lock);
    int32_t status = launch->call(launch->parameters);
    if (device)
        pthread_rwlock_unlock(&device->memory_lock);
    return status;
}

int32_t launch_take_on_cpu(const struct launch *launch, const char *name)
{
    range_close();
    fusion_note_cpu_launch(launch, name);
    return pass_on(device_current(), launch);
}

/* A launch into the application's own capture runs later, unseen, and cannot be waited for. */
static bool is_captured_by_application(const struct launch *launch)
{
    int state = 0;
    void *model;

    return !range_is_open() &&
           RUNTIME_CALL(aclmdlRICaptureGetInfo, (void *, int *, void **), launch->stream, &state,
                        &model) == 0 &&
           state != 0;
}

/* With the device's lock. False if the launch has not been made. */
static bool offer(struct device *device, const struct launch *launch, const struct kernel *kernel,
                  struct measurement *measurement, enum ticket_fusion fusion)
{
    bool in_range = markers_in_range();
    bool by_range = in_range && device->terms.method == REPLAY_RANGE;

    if (is_captured_by_application(launch)) {
        device_warn(device, "Kernels that the application captures into a graph are not measured.");
        return false;
    }
    if (by_range && fusion != TICKET_ALONE) {
        device_warn(device,
                    "%s communicates with other ranks, which a range cannot replay. Use "
                    "--replay-mode=kernel for it.",
                    kernel->name);
        return false;
    }
    struct ticket ticket = device->finished ? (struct ticket){0}
                                            : ticket_ask(device, launch, kernel, fusion, in_range);
    if (by_range && range_add(device, launch, &ticket, &measurement->status))
        return true;
    if (!ticket.id)
        return false;
    measurement->tickets = &ticket;
    measurement->ticket_count = 1;
    measure(measurement);
    measurement->tickets = NULL;
    return true;
}

static int32_t take_on_cores(struct device *device, const struct launch *launch,
                             const struct kernel *kernel)
{
    struct measurement measurement = {.device = device, .launch = launch};
    enum ticket_fusion fusion = fusion_classify(kernel, &measurement.server);

    if (fusion != TICKET_ALONE)
        range_close();
    pthread_mutex_lock(&device->lock);
    bool made = (device_prepare(device) || range_is_open()) &&
                offer(device, launch, kernel, &measurement, fusion);
    pthread_mutex_unlock(&device->lock);
    return made ? measurement.status : pass_on(device, launch);
}

int32_t launch_take(const struct launch *launch)
{
    struct device *device = device_current();

    if (!range_takes(device, launch->stream))
        range_close();
    if (!device || (device->finished && !range_is_open()))
        return pass_on(device, launch);

    struct kernel kernel = kernels_find(launch->key);
    int32_t status = kernel.on_cpu || !kernel.name ? launch_take_on_cpu(launch, kernel.name)
                                                   : take_on_cores(device, launch, &kernel);
    kernels_release(&kernel);
    return status;
}
