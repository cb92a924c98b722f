/* The operators that ran, in order of start: kernels and collectives, or those of the host. */
#pragma once

#include "client/parse/capture.h"

struct operator_row {
    int64_t start;
    int64_t end;
    int64_t wait; /* since the end of the row before, or 0 */
    uint32_t model;
    const struct operator_info *op;
    const struct task *task;             /* NULL for a collective or a host operator */
    const struct host_operator *on_host; /* NULL on a device */
};

/* Starts as {.capture = capture, .device = device}; a NULL device stands for the host. */
struct operator_rows {
    const struct capture *capture;
    const struct device *device;
    size_t next;
    size_t next_collective;
    struct operator_info collective;
    struct operator_row row;
};

/* NULL after the last. A row lasts until the next call. */
const struct operator_row *operator_rows_next(struct operator_rows *rows);

/* The collective that the last row stands for, if that has no task and is not on the host. */
static inline const struct collective *operator_rows_collective(const struct operator_rows *rows)
{
    return &rows->device->collectives.items[rows->next_collective - 1];
}
