/* Iterations and their parts, from the device's step trace points. */
#include "client/parse/stages.h"

#include "client/base/sort.h"

/* The iteration that a model is in. */
struct model_state {
    struct iteration current; /* its start is 0 between iterations */
    bool implied;             /* begun by the end of the one before, not by a model start */
    uint32_t finished;
    uint32_t serial; /* tells its parts from those of all other iterations */
};

struct tracer {
    struct device *device;
    struct map rows;
    struct ARRAY_OF(struct model_state) models;
    struct map open_parts;  /* by model, stream and kind */
    struct row_list places; /* by serial: the row of a finished iteration, else NO_ROW */
};

DEFINE_SORT(sort_parts, struct iteration_part, a->iteration < b->iteration)

static void begin(struct tracer *tracer, struct model_state *model, int64_t time)
{
    model->current = (struct iteration){.model = model->current.model, .start = time};
    model->serial = (uint32_t)tracer->places.count;
    *array_push(&tracer->places) = NO_ROW;
}

static void finish(struct tracer *tracer, struct model_state *model, int64_t time, uint32_t number)
{
    struct device *device = tracer->device;
    struct iteration *iteration = &model->current;

    iteration->end = time;
    iteration->number = number;
    for (size_t i = device->iterations.count; i-- > 0 && iteration->forward_start;) {
        if (device->iterations.items[i].end < iteration->forward_start) {
            iteration->data_wait = iteration->forward_start - device->iterations.items[i].end;
            break;
        }
    }
    tracer->places.items[model->serial] = (uint32_t)device->iterations.count;
    *array_push(&device->iterations) = *iteration;
    iteration->start = 0;
}

static void add_part_edge(struct tracer *tracer, const struct model_state *model,
                          const struct trace_point *point)
{
    struct device *device = tracer->device;
    bool get_next = point->point >= DEVICE_POINT_FIRST_GET_NEXT;
    uint64_t key = map_key(point->model, point->stream << 1 | get_next);

    if (point->point % 2 == 0) {
        map_put(&tracer->open_parts, key, (uint32_t)device->iteration_parts.count);
        *array_push(&device->iteration_parts) =
            (struct iteration_part){point->time, 0, model->serial, point->stream, get_next};
        return;
    }
    uint32_t row = map_take(&tracer->open_parts, key);
    if (row != NO_ROW && device->iteration_parts.items[row].iteration == model->serial)
        device->iteration_parts.items[row].end = point->time;
}

/* One run of a model may hold many iterations, each of which begins where the last one ended. */
static void add_inner_point(struct tracer *tracer, struct model_state *model,
                            const struct trace_point *point)
{
    switch (point->point) {
    case DEVICE_POINT_MODEL_END:
        if (!model->implied)
            finish(tracer, model, point->time, ++model->finished);
        break;
    case DEVICE_POINT_ITERATION_END:
        finish(tracer, model, point->time, ++model->finished);
        begin(tracer, model, point->time);
        model->implied = true;
        break;
    case DEVICE_POINT_STEP_END:
        finish(tracer, model, point->time, (uint32_t)point->index);
        break;
    case DEVICE_POINT_FORWARD_START:
        if (!model->current.forward_start)
            model->current.forward_start = point->time;
        break;
    case DEVICE_POINT_BACKWARD_END:
        model->current.backward_end = point->time;
        break;
    default:
        if (point->point >= DEVICE_POINT_FIRST_REDUCE && point->point < DEVICE_POINT_STEP_START)
            add_part_edge(tracer, model, point);
    }
}

static void add_point(struct tracer *tracer, const struct trace_point *point)
{
    struct model_state *model =
        map_item(&tracer->rows, point->model, &tracer->models, .current.model = point->model);

    if (point->point == DEVICE_POINT_STEP_START ||
        (point->point == DEVICE_POINT_MODEL_START && (!model->current.start || model->implied))) {
        begin(tracer, model, point->time);
        model->implied = false;
    } else if (model->current.start) {
        add_inner_point(tracer, model, point);
    }
}

void device_find_iterations(struct device *device)
{
    struct tracer tracer = {.device = device};

    array_each (point, &device->trace_points)
        add_point(&tracer, point);
    array_each (part, &device->iteration_parts)
        part->iteration =
            part->iteration < tracer.places.count ? tracer.places.items[part->iteration] : NO_ROW;
    array_keep(part, &device->iteration_parts, part->iteration != NO_ROW && part->end != 0);
    sort_parts(device->iteration_parts.items, device->iteration_parts.count);
    for (size_t row = device->iteration_parts.count; row-- > 0;) {
        struct iteration *iteration =
            &device->iterations.items[device->iteration_parts.items[row].iteration];

        iteration->first_part = (uint32_t)row;
        iteration->part_count++;
    }
    map_free(&tracer.rows);
    map_free(&tracer.open_parts);
    array_free(&tracer.models);
    array_free(&tracer.places);
}
