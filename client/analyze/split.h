/* How a device's time divides, from its first task to its last. Times are nanoseconds. */
#pragma once

#include "client/parse/capture.h"
#include "common/json_writer.h"

/* computing + exposed + idle = span */
struct split {
    int device;
    int64_t start;
    int64_t span;
    int64_t computing;
    int64_t communication;
    int64_t exposed; /* communication that no computing hides */
    int64_t idle;
};

struct split split_of(const struct device *device);

/* From its first operator to its last: what lies outside is setting up and shutting down. */
struct split split_at_work(const struct device *device);
struct split split_between(const struct device *device, int64_t from, int64_t to);

/* Adds members to an open object. */
void split_put_json(struct json_writer *json, const struct split *split);
