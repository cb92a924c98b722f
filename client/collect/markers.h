/* Turns the probe's markers into the vendor's records, pairing the ends of each range. */
#pragma once

#include "client/base/map.h"

struct recording;

/* All zeros at first. */
struct markers {
    struct slices *stream;
    void *waiting;         /* a tsearch tree of the ends whose partner has not come */
    struct map domains;    /* the ids of those that had a marker */
    struct byte_list text; /* the message being written */
    uint64_t unmatched_ends;
    uint64_t cut;
    uint64_t off_stream;
    int32_t stream_error; /* the latest */
};

/* False for a payload that makes no sense. It need not be aligned. */
bool markers_take(struct recording *recording, const uint8_t *payload, size_t size);

/* The process has nothing more to give: writes the ranges that are still open, and the notes. */
void markers_settle(struct recording *recording);
