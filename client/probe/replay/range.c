#include "client/probe/replay/range.h"

#include "client/probe/replay/markers.h"
#include "client/probe/replay/measure.h"
#include "client/probe/replay/runtime.h"

#include <stdlib.h>

enum {
    CAPTURE_RELAXED = 2 /* other threads' calls stay allowed */
};

static _Thread_local struct {
    struct device *device; /* NULL without a capture */
    void *stream;
    struct ticket *tickets;
    size_t count;
    int32_t failure;
} range;

bool range_is_open(void)
{
    return range.device != NULL;
}

bool range_takes(const struct device *device, void *stream)
{
    return range.device && range.device == device && range.stream == stream && markers_in_range();
}

static bool begin(struct device *device, void *stream, bool chosen)
{
    int32_t status =
        stream ? RUNTIME_CALL(aclmdlRICaptureBegin, (void *, int), stream, CAPTURE_RELAXED)
               : RUNTIME_NOT_OFFERED;

    if (status != 0 && chosen)
        device_warn(device,
                    "The runtime cannot capture a range on %s (error %d), so its kernels are "
                    "replayed one by one.",
                    stream ? "its stream" : "the default stream", status);
    range.device = status == 0 ? device : NULL;
    range.stream = stream;
    return status == 0;
}

bool range_add(struct device *device, const struct launch *launch, struct ticket *ticket,
               int32_t *status)
{
    struct ticket *grown = reallocarray(range.tickets, range.count + 1, sizeof(*grown));

    if (grown)
        range.tickets = grown;
    if (!range.device && (!grown || !begin(device, launch->stream, ticket->id)))
        return false;
    *status = launch->call(launch->parameters);
    if (*status == 0 && grown)
        range.tickets[range.count++] = *ticket;
    else
        ticket_finish(device, ticket, 0);
    return true;
}

static int32_t execute(const void *model)
{
    return RUNTIME_CALL(aclmdlRIExecuteAsync, (const void *, void *), model, range.stream);
}

static int32_t run_capture(struct device *device)
{
    void *model = NULL;
    int32_t status = RUNTIME_CALL(aclmdlRICaptureEnd, (void *, void **), range.stream, &model);
    struct launch launch = {.stream = range.stream, .call = execute, .parameters = model};
    struct error error;

    if (!runtime_check(status, "end the capture of a range, so its kernels have not run", &error)) {
        device_fail(device, &error);
        for (size_t i = 0; i < range.count; i++)
            ticket_finish(device, &range.tickets[i], 0);
        return status;
    }
    status = measure(&(struct measurement){.device = device,
                                           .launch = &launch,
                                           .tickets = range.tickets,
                                           .ticket_count = range.count});
    int32_t waited = runtime_await(range.stream);
    RUNTIME_CALL(aclmdlRIDestroy, (void *), model);
    return status ? status : waited;
}

void range_close(void)
{
    struct device *device = range.device;

    if (!device)
        return;
    pthread_mutex_lock(&device->lock);
    int32_t status = run_capture(device);
    pthread_mutex_unlock(&device->lock);
    free(range.tickets);
    range = (__typeof__(range)){.failure = range.failure ? range.failure : status};
}

int32_t range_settle(void)
{
    range_close();
    int32_t failure = range.failure;
    range.failure = 0;
    return failure;
}
