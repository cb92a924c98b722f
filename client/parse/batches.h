/*
 * Task ids have 16 bits on most chips. Each wrap, and each destroyed stream, is logged as a flip on
 * the host and on the device, and a task's batch is the number of flips before it on its stream.
 */
#pragma once

#include "client/base/map.h"

struct flip {
    int64_t time;
    uint64_t stream; /* any key that tells streams apart */
    uint32_t task;   /* the flip's own id; 0 for a destroyed stream */
};

struct flip_list ARRAY_OF(struct flip);

struct batch_stream {
    uint32_t batch;
    uint32_t late_below;
};

struct batches {
    const struct flip *flips;
    size_t left;
    struct map rows;
    struct ARRAY_OF(struct batch_stream) streams;
};

/* Sorts the flips, which must outlive the result. */
struct batches batches_begin(struct flip_list *flips);

/* The batch of a task. Ask for the tasks from the latest to the earliest. */
uint32_t batches_of(struct batches *batches, uint64_t stream, uint32_t task, int64_t time);

void batches_end(struct batches *batches);
