/* Iterations and their parts, drawn on a row for each model in the hardware layer. */
#include "client/export/tasks.h"

#include <stdio.h>

#define FIRST_MODEL_TID 70000
#define LABEL_SIZE 64
#define DATA_WAIT "Data_aug Bound"

struct step_painter {
    struct timeline *timeline;
    struct timeline_track track;
    const struct iteration *iteration;
};

static void begin_part(const struct step_painter *painter, const char *name, const char *category,
                       int64_t start, int64_t end)
{
    char label[LABEL_SIZE];
    int length = snprintf(label, sizeof label, "%s %u", name, painter->iteration->number);

    timeline_span(painter->timeline, painter->track, start, end, "", label, (size_t)length,
                  category);
    timeline_arg_uint(painter->timeline, "Iteration ID", painter->iteration->number);
}

static void add_point(struct timeline *timeline, const char *key, int64_t time)
{
    if (time)
        timeline_arg_instant(timeline, key, time);
    else
        timeline_arg_cstr(timeline, key, "N/A");
}

static void draw_whole(const struct step_painter *painter)
{
    const struct iteration *iteration = painter->iteration;
    struct timeline *timeline = painter->timeline;

    begin_part(painter, "Iteration", "Iteration Time", iteration->start, iteration->end);
    add_point(timeline, "FP Start", iteration->forward_start);
    add_point(timeline, "BP End", iteration->backward_end);
    add_point(timeline, "Iteration End", iteration->end);
    timeline_arg_micros(timeline, "Iteration Time(us)", iteration->end - iteration->start);
    timeline_end(timeline);
}

static void draw_passes(const struct step_painter *painter)
{
    const struct iteration *iteration = painter->iteration;
    struct timeline *timeline = painter->timeline;
    int64_t forward = iteration->forward_start, backward = iteration->backward_end;

    begin_part(painter, "FP_BP Time", "FP_BP Time", forward, backward);
    add_point(timeline, "FP Start", forward);
    add_point(timeline, "BP End", backward);
    timeline_arg_micros(timeline, "FP_BP Time(us)", backward - forward);
    timeline_end(timeline);

    begin_part(painter, "Iteration Refresh", "Iteration Refresh", backward, iteration->end);
    add_point(timeline, "BP End", backward);
    add_point(timeline, "Iteration End", iteration->end);
    timeline_arg_micros(timeline, "Iteration Refresh(us)", iteration->end - backward);
    timeline_end(timeline);
}

/* Ends the arrow from the iteration before, and begins the one to the next. */
static void draw_data_wait(const struct step_painter *painter)
{
    const struct iteration *iteration = painter->iteration;
    char id[LABEL_SIZE], name[LABEL_SIZE];

    snprintf(id, sizeof id, DATA_WAIT " %u_%u", painter->track.pid, painter->track.tid);
    snprintf(name, sizeof name, DATA_WAIT " %u", iteration->number - 1);
    timeline_named_flow(painter->timeline, painter->track, FLOW_STEP, iteration->forward_start,
                        DATA_WAIT, name, id);
    snprintf(name, sizeof name, DATA_WAIT " %u", iteration->number);
    timeline_named_flow(painter->timeline, painter->track, FLOW_START,
                        iteration->backward_end + iteration->data_wait / 2, DATA_WAIT, name, id);
}

static void draw_get_next(const struct step_painter *painter, const struct iteration_part *part)
{
    struct timeline *timeline = painter->timeline;

    timeline_span(timeline, painter->track, part->start, part->end, "GetNext", "", 0,
                  "GetNext Time");
    add_point(timeline, "GetNext Start", part->start);
    add_point(timeline, "GetNext End", part->end);
    timeline_arg_micros(timeline, "GetNext Time(us)", part->end - part->start);
    timeline_end(timeline);
}

static void draw_reduction(const struct step_painter *painter, const struct iteration_part *part,
                           uint32_t serial)
{
    struct timeline *timeline = painter->timeline;
    char label[LABEL_SIZE];

    snprintf(label, sizeof label, "Reduce_%u_%u", painter->iteration->number, serial);
    timeline_span(timeline, painter->track, part->start, part->end, label, "", 0, "Reduce");
    timeline_arg_uint(timeline, "Iteration ID", painter->iteration->number);
    snprintf(label, sizeof label, "Reduce Start %u", serial);
    add_point(timeline, label, part->start);
    snprintf(label, sizeof label, "Reduce End %u", serial);
    add_point(timeline, label, part->end);
    timeline_end(timeline);
}

static void draw_iteration(struct timeline *timeline, uint32_t pid, const char *row_name,
                           const struct device *device, const struct iteration *iteration)
{
    struct step_painter painter = {timeline, {pid, FIRST_MODEL_TID + iteration->model}, iteration};

    timeline_thread(timeline, pid, painter.track.tid, row_name);
    draw_whole(&painter);
    if (iteration->forward_start && iteration->backward_end) {
        draw_passes(&painter);
        draw_data_wait(&painter);
    }
    for (uint32_t i = 0, reductions = 0; i < iteration->part_count; i++) {
        const struct iteration_part *part =
            &device->iteration_parts.items[iteration->first_part + i];

        if (part->get_next)
            draw_get_next(&painter, part);
        else
            draw_reduction(&painter, part, reductions++);
    }
}

static bool is_chosen(const struct iteration_choice *choice, const struct iteration *iteration)
{
    return !choice->active ||
           (iteration->model == choice->model && iteration->number == choice->number);
}

void draw_steps(const struct export *export, struct timeline *timeline)
{
    const struct iteration_choice *choice = &export->capture->iteration;
    /* Beside the export of one iteration, the layer's own file shows where it lies among all. */
    bool overview = choice->active && timeline->one_layer;
    char name[LABEL_SIZE];

    array_each (device, &export->capture->devices) {
        array_each (iteration, &device->iterations) {
            if (!overview && !is_chosen(choice, iteration))
                continue;
            uint32_t pid =
                overview
                    ? timeline_process(timeline, LAYER_STEP_OVERVIEW, device->id, "Step Trace")
                    : timeline_process(timeline, LAYER_HARDWARE, device->id, HARDWARE_LAYER_NAME);

            snprintf(name, sizeof name, overview ? "Model ID:%u" : "Step Trace(Model ID:%u)",
                     iteration->model);
            draw_iteration(timeline, pid, name, device, iteration);
        }
    }
}
