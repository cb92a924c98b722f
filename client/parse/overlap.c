/* When a device computes, when it communicates, and when it does neither. */
#include "client/parse/stages.h"

void find_overlap(const struct capture *capture, struct device *device)
{
    struct interval_list *rows = device->overlap;
    struct interval span = {INT64_MAX, 0};
    struct interval_list whole = {0}, idle = {0};

    for (int kind = 0; kind < OVERLAP_KIND_COUNT; kind++)
        rows[kind].count = 0;
    array_each (task, &device->tasks) {
        const struct launch *launch = task_launch(capture, task);
        const struct operator_info *op = task_operator(capture, task);

        if (op && op->computes)
            intervals_unite(&rows[OVERLAP_COMPUTING], task->start, task->end);
        if ((op && op->computes) || !launch || launch->flags & LAUNCH_IN_SPAN)
            interval_widen(&span, task->start, task->end);
    }
    array_each (collective, &device->collectives) {
        intervals_unite(&rows[OVERLAP_COMMUNICATION], collective->start, collective->end);
        interval_widen(&span, collective->start, collective->end);
    }
    intervals_subtract(&rows[OVERLAP_EXPOSED], &rows[OVERLAP_COMMUNICATION],
                       &rows[OVERLAP_COMPUTING]);
    intervals_unite(&whole, span.start, span.end);
    intervals_subtract(&idle, &whole, &rows[OVERLAP_COMMUNICATION]);
    intervals_subtract(&rows[OVERLAP_FREE], &idle, &rows[OVERLAP_COMPUTING]);
    array_free(&whole);
    array_free(&idle);
}
