/* Narrows a parsed capture to a window of time or to one iteration. */
#include "client/parse/stages.h"

#include <inttypes.h>

struct window {
    int64_t from;
    int64_t to;
    bool wholly; /* a row must lie inside, not only reach in */
};

#define IN_WINDOW(window, row)                                                                     \
    ((window).wholly ? (row)->start >= (window).from && (row)->end <= (window).to                  \
                     : (row)->end >= (window).from && (row)->start <= (window).to)

/* A collective stays whole, with all its transfers, or goes. */
static void keep_collectives(struct device *device, struct window window)
{
    uint32_t kept = 0;

    array_keep(collective, &device->collectives, IN_WINDOW(window, collective));
    array_each (collective, &device->collectives) {
        for (uint32_t i = 0; i < collective->transfer_count; i++) {
            struct transfer *transfer = &device->transfers.items[kept + i];

            *transfer = device->transfers.items[collective->first_transfer + i];
            transfer->collective = (uint32_t)(collective - device->collectives.items);
        }
        collective->first_transfer = kept;
        kept += collective->transfer_count;
    }
    device->transfers.count = kept;
}

static void keep_on_device(const struct capture *capture, struct device *device,
                           struct window window)
{
    array_keep(task, &device->tasks, IN_WINDOW(window, task));
    keep_collectives(device, window);
    array_keep(sample, &device->core_samples,
               sample->time >= window.from && sample->time <= window.to);
    find_overlap(capture, device);
    find_core_totals(device);
}

static void keep_on_host(struct capture *capture, struct window window)
{
    array_keep(api, &capture->apis, IN_WINDOW(window, api));
    array_keep(op, &capture->host_operators, IN_WINDOW(window, op));

    array_each (launch, &capture->launches)
        launch->flags |= LAUNCH_LEFT_OUT;
    array_each (device, &capture->devices) {
        array_each (task, &device->tasks)
            if (task->launch != NO_ROW)
                capture->launches.items[task->launch].flags &= ~LAUNCH_LEFT_OUT;
    }
}

void capture_restrict(struct capture *capture, struct interval kept)
{
    const struct window window = {kept.start, kept.end, false};

    array_each (device, &capture->devices) {
        keep_on_device(capture, device, window);
        array_keep(iteration, &device->iterations, IN_WINDOW(window, iteration));
    }
    keep_on_host(capture, window);
}

static bool refuse_iteration(const struct capture *capture, uint32_t model, uint32_t number,
                             struct error *error)
{
    uint32_t first = UINT32_MAX, last = 0;
    bool any = false;

    array_each (device, &capture->devices) {
        array_each (iteration, &device->iterations) {
            any = true;
            if (iteration->model == model) {
                first = MIN_OF(first, iteration->number);
                last = MAX_OF(last, iteration->number);
            }
        }
    }
    if (!any)
        return error_set(error, ERROR_INVALID,
                         "%s has no iterations; export it without --model-id and --iteration-id",
                         capture->path);
    if (first > last)
        return error_set(error, ERROR_INVALID,
                         "%s has no model %" PRIu32 "; --query=on lists its models", capture->path,
                         model);
    return error_set(error, ERROR_INVALID,
                     "model %" PRIu32 " in %s has no iteration %" PRIu32
                     "; its iterations are %" PRIu32 " to %" PRIu32,
                     model, capture->path, number, first, last);
}

static const struct iteration *find_iteration(const struct device *device, uint32_t model,
                                              uint32_t number, int64_t *prepared_from)
{
    const struct iteration *before = NULL;

    array_each (iteration, &device->iterations) {
        if (iteration->model != model)
            continue;
        if (iteration->number == number) {
            *prepared_from = MIN_OF(*prepared_from, before ? before->end : 0);
            return iteration;
        }
        before = iteration;
    }
    return NULL;
}

bool capture_select_iteration(struct capture *capture, uint32_t model, uint32_t number,
                              struct error *error)
{
    struct iteration_choice choice = {true, model, number, {INT64_MAX, 0}, INT64_MAX};

    array_each (device, &capture->devices) {
        const struct iteration *iteration =
            find_iteration(device, model, number, &choice.prepared_from);

        if (iteration)
            interval_widen(&choice.span, iteration->start, iteration->end);
    }
    if (choice.prepared_from > choice.span.end)
        return refuse_iteration(capture, model, number, error);
    array_each (device, &capture->devices) {
        const struct iteration *iteration =
            find_iteration(device, model, number, &choice.prepared_from);

        if (model != NO_MODEL)
            array_keep(task, &device->tasks,
                       task->launch == NO_ROW || task_launch(capture, task)->model == model);
        keep_on_device(capture, device,
                       iteration ? (struct window){iteration->start, iteration->end, true}
                                 : (struct window){INT64_MAX, 0, true});
    }
    keep_on_host(capture, (struct window){choice.prepared_from, choice.span.end, false});
    capture->iteration = choice;
    return true;
}
