/* Narrows a parsed capture to a window of time or to one iteration. */
#include "client/parse/stages.h"

#include <inttypes.h>

/* A row must reach into the span or, with `wholly`, lie inside it. */
struct choice {
    struct interval span;
    bool wholly;
};

static bool is_chosen(struct choice choice, int64_t start, int64_t end)
{
    return choice.wholly ? start >= choice.span.start && end <= choice.span.end
                         : interval_touches(choice.span, start, end);
}

/* A collective stays whole, with all its transfers, or goes. */
static void keep_collectives(struct device *device, struct choice choice)
{
    uint32_t kept = 0;

    array_keep(collective, &device->collectives,
               is_chosen(choice, collective->start, collective->end));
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
                           struct choice choice)
{
    array_keep(task, &device->tasks, is_chosen(choice, task->start, task->end));
    keep_collectives(device, choice);
    array_keep(sample, &device->core_samples, is_chosen(choice, sample->time, sample->time));
    find_overlap(capture, device);
    find_core_totals(device);
}

static void keep_on_host(struct capture *capture, struct choice choice)
{
    array_keep(api, &capture->apis, is_chosen(choice, api->start, api->end));
    array_keep(op, &capture->host_operators, is_chosen(choice, op->start, op->end));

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
    const struct choice choice = {kept, false};

    array_each (device, &capture->devices) {
        keep_on_device(capture, device, choice);
        array_keep(iteration, &device->iterations,
                   is_chosen(choice, iteration->start, iteration->end));
    }
    keep_on_host(capture, choice);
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
    struct iteration_choice chosen = {true, model, number, {INT64_MAX, 0}, INT64_MAX};

    array_each (device, &capture->devices) {
        const struct iteration *iteration =
            find_iteration(device, model, number, &chosen.prepared_from);

        if (iteration)
            interval_widen(&chosen.span, iteration->start, iteration->end);
    }
    if (chosen.prepared_from > chosen.span.end)
        return refuse_iteration(capture, model, number, error);
    array_each (device, &capture->devices) {
        const struct iteration *iteration =
            find_iteration(device, model, number, &chosen.prepared_from);

        if (model != NO_MODEL)
            array_keep(task, &device->tasks,
                       task->launch == NO_ROW || task_launch(capture, task)->model == model);
        keep_on_device(capture, device,
                       iteration ? (struct choice){{iteration->start, iteration->end}, true}
                                 : (struct choice){{INT64_MAX, 0}, true});
    }
    keep_on_host(capture, (struct choice){{chosen.prepared_from, chosen.span.end}, false});
    capture->iteration = chosen;
    return true;
}
